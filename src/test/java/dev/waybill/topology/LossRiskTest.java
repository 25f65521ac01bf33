package dev.waybill.topology;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.topology.LossRisk.QueueSetup;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LossRiskTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            queue-type=classic                                         |               | false
            queue-type=classic                                         | message-ttl=9 | false
            max-length=5 overflow=reject-publish-dlx                   |               | false
            max-length=5 overflow=reject-publish-dlx queue-type=quorum |               | true
            max-length-bytes=5                                         |               | true
            message-ttl=9 dead-letter-exchange=theirs                  |               | true
            expires=7                                                  |               | true
            """)
    void anAdoptedQueueIsMeantToDropOnlyByItsOwnArguments(String arguments, String policy, boolean meant) {
        assertThat(LossRisk.isMeantToDrop(setup(arguments, policy))).isEqualTo(meant);
    }

    @Test
    void theDeadLetterQueueBearsNoDeliveryLimitAndALengthLimitOnlyIfItRefusesWhenFull() {
        assertThat(LossRisk.ofDeadLetterQueue(
                        setup("queue-type=quorum delivery-limit=2147483647", "delivery-limit=1000")))
                .isPresent();
        assertThat(LossRisk.ofDeadLetterQueue(setup("queue-type=quorum", "max-length=9")))
                .isPresent();
        assertThat(LossRisk.ofDeadLetterQueue(setup("queue-type=quorum overflow=reject-publish", "max-length=9")))
                .isEmpty();
    }

    private static QueueSetup setup(String arguments, String policy) {
        return new QueueSetup(true, false, entries(arguments), policy == null ? Map.of() : entries(policy), 1);
    }

    private static Map<String, String> entries(String text) {
        return Stream.of(text.split(" ", -1))
                .map(entry -> entry.split("=", -1))
                .collect(toMap(entry -> entry[0], entry -> entry[1]));
    }
}
