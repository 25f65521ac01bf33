package dev.waybill.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.topology.LossRisk.QueueSetup;
import dev.waybill.topology.QueueDeclarer.OrderProblems;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** Two settings of RabbitMQ 4.3's quorum queues that change when a message comes again. */
class RedeliveryTest {

    @ParameterizedTest
    @CsvSource({
        "true, , all, true",
        "true, failed, , true",
        "true, disabled, returned, true",
        "true, all, disabled, false",
        "true, , , false",
        "false, , all, false"
    })
    void delayedRetriesHoldAnOrderedQueuesMessages(boolean ordered, String argument, String policy, boolean held) {
        QueueSettings queue = new org.springframework.boot.context.properties.bind.Binder(
                        new MapConfigurationPropertySource(Map.of("q.name", "work", "q.ordered", ordered)))
                .bind("q", QueueEntry.class)
                .get()
                .with(new QueueEntry.Defaults(0, List.of(), null, 1, 1, false, false));

        assertThat(OrderProblems.ofDelayedRetries(queue, quorum(1, "delayed-retry-type", argument, policy))
                        .isPresent())
                .isEqualTo(held);
    }

    @ParameterizedTest
    @CsvSource({
        "4.3.0, 3, , , true",
        "4.10.1+rc.2, 3, , 60000, true",
        "5.0.0, 3, , , true",
        "4.3.5, 3, 60000, 10000, false",
        "4.3.5, 3, 500, , false",
        "4.3.5, 1, , , false",
        "4.2.5, 3, , , false",
        "3.10.8, 3, , , false",
        "null, 3, , , false"
    })
    void aClusterThatKeepsALostNodesDeliveriesForLongIsNamed(
            String version, int members, String argument, String policy, boolean named) {
        assertThat(quorum(members, "consumer-disconnected-timeout", argument, policy)
                        .waitsForLostNodes(version))
                .isEqualTo(named);
    }

    private static QueueSetup quorum(int members, String setting, String argument, String policy) {
        return new QueueSetup(
                true,
                false,
                argument == null ? Map.of("queue-type", "quorum") : Map.of("queue-type", "quorum", setting, argument),
                policy == null ? Map.of() : Map.of(setting, policy),
                members);
    }
}
