package dev.waybill.inbox;

import static dev.waybill.rig.Amqp.withId;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.message.Message;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HeldBytesTest {
    private static final long SHARE = 16 << 20;

    private final HeldBytes held = new HeldBytes(() -> SHARE);

    @Test
    void whateverTheSizesItHoldsAtMostItsShareAndOneMessageAndTakesAnyWhenEmpty() {
        Random random = new Random(8);
        Deque<Long> sizes = new ArrayDeque<>();
        for (int i = 0; i < 20_000; i++) {
            long size = 1L << (10 + random.nextInt(16));
            long before = sizes.stream().mapToLong(Long::longValue).sum();
            if (random.nextBoolean() && !sizes.isEmpty()) {
                held.remove(sizes.remove());
            } else if (held.tryAdd(size)) {
                assertThat(before).isLessThan(SHARE);
                sizes.add(size);
            } else {
                assertThat(before).isGreaterThanOrEqualTo(SHARE);
            }
            assertThat(held.count()).isEqualTo(sizes.size());
        }
    }

    @Test
    void thePrefetchShrinksAtOnceForALargeMessageAndGrowsBackWithSmallOnes() {
        assertThat(held.fit(200)).isEqualTo(200);
        held.tryAdd(1 << 20);
        assertThat(held.fit(200)).isEqualTo(8);
        for (int i = 0; i < 200; i++) {
            held.tryAdd(2000);
        }
        assertThat(held.fit(200)).isEqualTo(200);
    }

    @Test
    void headersCountAtAnyDepth() {
        BasicProperties nested = withId("m")
                .builder()
                .headers(Map.of("a", List.of(Map.of("b", new byte[50_000]))))
                .build();

        assertThat(HeldBytes.sizeOf(new Message("", "", nested, new byte[7000])))
                .isBetween(57_000L, 60_000L);
    }
}
