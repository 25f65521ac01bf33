package dev.waybill.topology;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.topology.LossRisk.QueueSetup;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LossRiskTest {
    private static final String TO_WAYBILL =
            "queue-type=quorum dead-letter-exchange= dead-letter-routing-key=dead dead-letter-strategy=at-least-once overflow=reject-publish";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            queue-type=classic                                          |                         |
            max-length=5 overflow=reject-publish-dlx                    |                         |
            max-length=5 overflow=reject-publish-dlx queue-type=quorum  |                         | x-max-length 5
            max-length=5                                                | overflow=reject-publish |
            max-length=5 overflow=reject-publish                        | overflow=drop-head      |
            max-length=5 overflow=reject-publish queue-type=quorum      | overflow=drop-head      | x-max-length 5
            message-ttl=9 dead-letter-exchange=theirs                   |                         | x-message-ttl 9
            message-ttl=9 delivery-limit=1 TO_WAYBILL                   |                         |
            TO_WAYBILL                                                  | expires=7               | a policy with expires 7
            delivery-limit=-1                                           |                         |
            delivery-limit=10                                           |                         |
            delivery-limit=50                                           | delivery-limit=9        | delivery-limit of 9
            """)
    void aQueueOfAnotherOwnerIsJudgedByWhatIsInForce(String arguments, String policy, String cause) {
        Optional<LossRisk> risk =
                LossRisk.ofForeignQueue(setup(arguments.replace("TO_WAYBILL", TO_WAYBILL), policy), "dead");

        if (cause == null) {
            assertThat(risk).isEmpty();
        } else {
            assertThat(risk.orElseThrow().cause()).contains(cause);
        }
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
