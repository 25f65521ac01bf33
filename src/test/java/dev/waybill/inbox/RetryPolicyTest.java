package dev.waybill.inbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.message.Failure;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetryPolicyTest {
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
