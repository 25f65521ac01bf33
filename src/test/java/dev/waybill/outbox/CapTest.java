package dev.waybill.outbox;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CapTest {
    @Test
    void theWaitDoublesUpToItsLimitLessAtMostAFifth() {
        Resender.Cap cap = new Resender.Cap(10_001, ofSeconds(1), ofMinutes(5));
        Random random = new Random(1);
        long full = 1000;

        for (int failed = 1; failed <= 10_000; failed++) {
            assertThat(cap.backoffAfter(failed, random).orElseThrow().toMillis())
                    .isBetween(full * 4 / 5, full);
            full = Math.min(2 * full, 300_000);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 10})
    void aMessageIsParkedAfterExactlyItsAttempts(int maxAttempts) {
        Resender.Cap cap = new Resender.Cap(maxAttempts, ofSeconds(1), ofMinutes(5));

        // Also past the cap, as after the setting was lowered.
        for (int failed = 1; failed <= 12; failed++) {
            assertThat(cap.backoffAfter(failed, new Random(1)).isEmpty()).isEqualTo(failed >= maxAttempts);
        }
    }
}
