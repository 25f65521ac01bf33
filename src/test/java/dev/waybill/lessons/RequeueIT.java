package dev.waybill.lessons;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Where a requeued message goes, and what ends the loop. */
class RequeueIT extends Lesson {

    private static final int FOR_EVER = 50;

    @Test
    void aClassicQueueRedeliversPoisonForEverAheadOfTheRest() throws Exception {
        String queue = queue(CLASSIC, "poison", "good");

        assertThat(deliveriesUntilGood(queue)).hasSize(FOR_EVER).containsOnly("poison");
    }

    @Test
    void aQuorumQueueWithALimitRequeuesAtTheFrontAndThenDeletes() throws Exception {
        String queue = queue(Map.of("x-queue-type", "quorum", "x-delivery-limit", 2), "poison", "good");

        assertThat(deliveriesUntilGood(queue)).containsExactly("poison", "poison", "poison", "good");
        assertStaysEmpty(queue);
    }

    @Test
    void aQuorumQueueWithoutALimitRequeuesAtTheBack() throws Exception {
        Map<String, Object> noLimit = isRabbitMq3() ? QUORUM : Map.of("x-queue-type", "quorum", "x-delivery-limit", -1);
        String queue = queue(noLimit, "poison", "good");

        channel.basicReject(tag(take(queue)), /* requeue= */ true);

        awaitReady(queue, 2);
        assertThat(drain(queue)).containsExactly("good", "poison");
    }

    @Test
    void fromRabbitMq4AQuorumQueueHasALimitByDefault() throws Exception {
        String queue = queue(QUORUM, "poison");
        int deliveries = isRabbitMq3() ? FOR_EVER : 21;

        for (int i = 0; i < deliveries; i++) {
            channel.basicReject(tag(take(queue)), /* requeue= */ true);
        }

        if (isRabbitMq3()) {
            awaitReady(queue, 1);
        } else {
            assertStaysEmpty(queue);
        }
    }

    /** Takes one message at a time and requeues it, until the good one comes. */
    private List<String> deliveriesUntilGood(String queue) throws IOException {
        List<String> bodies = new ArrayList<>();
        while (bodies.size() < FOR_EVER && !bodies.contains("good")) {
            GetResponse message = take(queue);
            bodies.add(body(message));
            if (body(message).equals("good")) {
                channel.basicAck(tag(message), false);
            } else {
                channel.basicReject(tag(message), /* requeue= */ true);
            }
        }
        return bodies;
    }
}
