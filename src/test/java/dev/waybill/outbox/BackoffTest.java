package dev.waybill.outbox;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class BackoffTest {
    @Test
    void theWaitDoublesUpToItsLimitLessAtMostAFifth() {
        Backoff backoff = new Backoff(ofSeconds(1), ofMinutes(5));
        Random random = new Random(1);
        long full = 1000;

        for (int failed = 1; failed <= 10_000; failed++) {
            assertThat(backoff.millisAfter(failed, random)).isBetween(full * 4 / 5, full);
            full = Math.min(2 * full, 300_000);
        }
    }
}
