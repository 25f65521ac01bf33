package dev.waybill.inbox;

import static dev.waybill.rig.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.waybill.rig.Rig;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An ack for a group takes from the queue the messages of that group, and no other. */
class AcknowledgerIT {
    private static final int MESSAGES = 40;

    @AutoClose
    final Rig rig = new Rig();

    private final AtomicInteger released = new AtomicInteger();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void whatIsUnfinishedOrRequeuedStaysInTheQueue(int seed) {
        Random random = new Random(seed);
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, MESSAGES).boxed().toList());
        // Handlers end in nearly the order in which they start.
        IntStream.range(0, MESSAGES - 3).forEach(i -> Collections.swap(order, i, i + random.nextInt(3)));
        List<Integer> staying = new ArrayList<>(List.of(order.remove(15 + random.nextInt(20))));
        fill();

        rig.amqp().run(channel -> {
            List<Acknowledger> deliveries = take(channel, new ConcurrentSkipListSet<>());
            List<Acknowledger> group = new ArrayList<>();
            for (int number : order) {
                if (random.nextInt(8) == 0) {
                    deliveries.get(number).requeue();
                    staying.add(number);
                }
                group.add(deliveries.get(number));
                if (random.nextInt(5) == 0) {
                    Acknowledger.ackAll(group);
                    group.clear();
                }
            }
            Acknowledger.ackAll(group);
            // The broker closes a channel that answers twice.
            channel.queueDeclarePassive("work");
        });

        assertThat(left(staying.size())).containsExactlyInAnyOrderElementsOf(staying);
        assertThat(released).hasValue(MESSAGES - 1);
    }

    @Test
    void oneThatKnowsNothingOfItsChannelAnswersOnlyForItself() {
        fill();

        rig.amqp().run(channel -> {
            take(channel, new ConcurrentSkipListSet<>());
            Acknowledger.ackAll(
                    List.of(new Acknowledger(channel, MESSAGES, new ConcurrentSkipListSet<>(Set.of(0L)), () -> {})));
        });

        assertThat(left(MESSAGES - 1)).hasSize(MESSAGES - 1).doesNotContain(MESSAGES - 1);
    }

    private void fill() {
        rig.amqp().declare("work", Map.of());
        rig.amqp().run(channel -> {
            channel.confirmSelect();
            for (int number = 0; number < MESSAGES; number++) {
                channel.basicPublish("", "work", null, new byte[] {(byte) number});
            }
            channel.waitForConfirmsOrDie();
        });
    }

    private List<Acknowledger> take(Channel channel, NavigableSet<Long> unanswered) throws IOException {
        List<Acknowledger> deliveries = new ArrayList<>();
        while (deliveries.size() < MESSAGES) {
            long tag = channel.basicGet("work", false).getEnvelope().getDeliveryTag();
            unanswered.add(tag);
            deliveries.add(new Acknowledger(channel, tag, unanswered, released::incrementAndGet));
        }
        return deliveries;
    }

    /** What a closed channel held returns to the queue a moment later. */
    private List<Integer> left(int expected) {
        await().until(() -> rig.amqp().depth("work") >= expected);
        return rig.amqp().ask(channel -> {
            List<Integer> numbers = new ArrayList<>();
            for (GetResponse got = channel.basicGet("work", true); got != null; got = channel.basicGet("work", true)) {
                numbers.add((int) got.getBody()[0]);
            }
            return numbers;
        });
    }
}
