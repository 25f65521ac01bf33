package dev.waybill.inbox;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.inbox.InboxStore.Decision;
import dev.waybill.inbox.RetryPolicy.Outcome;
import dev.waybill.message.Failure;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryPolicyTest {
    @ParameterizedTest
    @CsvSource({
        "failed, 0, 1, REQUEUE",
        "crashed, 0, 1, REQUEUE",
        "timeout, 0, 1, DELAY",
        "timeout, 2, 1, DELAY",
        "timeout, 3, 1, DEAD_LETTER",
        "timeout, 0, 0, REQUEUE",
        "rejected, 0, 1, DEAD_LETTER",
        "unreadable, 0, 1, DEAD_LETTER"
    })
    void aTimeoutWaitsWhereThereIsADelayAndARejectionIsFinal(
            String code, int failedBefore, int delays, RetryPolicy.Step step) {
        RetryPolicy policy = new RetryPolicy(2, Collections.nCopies(delays, ofSeconds(1)));

        assertThat(policy.next(Outcome.failed(SampleDeliveries.leased("m", failedBefore), new Failure(code, ""))))
                .isEqualTo(step);
    }

    @ParameterizedTest
    @CsvSource({
        "HANDLED, RUN, ACK",
        "PUT_OFF, RUN, WAIT_AGAIN",
        "KNOWN, FINISHED, ACK",
        "KNOWN, DELAYED, DELAY",
        "KNOWN, DEAD, DEAD_LETTER"
    })
    void onlyASuccessOrARepeatIsAcked(Outcome.Kind kind, Decision decision, RetryPolicy.Step step) {
        Admission admission = new Admission(SampleDeliveries.of("m"), decision, 0, 0, 0, null);

        assertThat(new RetryPolicy(2, List.of()).next(Outcome.of(admission, kind)))
                .isEqualTo(step);
    }

    @Test
    void aHandlerThatAlwaysFailsGetsItsRequeuesThenEachDelayInTurnThenADeadLetter() {
        Failure failure = new Failure(Failures.FAILED, "");
        for (int requeues = 0; requeues <= 20; requeues++) {
            for (int count = 0; count <= 20; count++) {
                List<Duration> delays = IntStream.rangeClosed(1, count)
                        .mapToObj(Duration::ofSeconds)
                        .toList();
                RetryPolicy policy = new RetryPolicy(requeues, delays);
                int failed = 1;
                for (int i = 0; i < requeues; i++) {
                    assertThat(policy.after(failed++, failure)).isEqualTo(RetryPolicy.Step.REQUEUE);
                }
                for (Duration delay : delays) {
                    assertThat(policy.delayAfter(failed)).contains(delay);
                    assertThat(policy.after(failed++, failure)).isEqualTo(RetryPolicy.Step.DELAY);
                }
                assertThat(policy.after(failed, failure)).isEqualTo(RetryPolicy.Step.DEAD_LETTER);
            }
        }
    }
}
