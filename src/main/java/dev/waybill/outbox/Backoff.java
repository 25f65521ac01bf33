package dev.waybill.outbox;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** The wait before the next attempt: it doubles up to a limit, less a random fifth so that resends spread out. */
record Backoff(Duration first, Duration longest) {

    long millisAfter(long failedAttempts, RandomGenerator random) {
        double full = Math.min(first.toMillis() * Math.pow(2, failedAttempts - 1.0), (double) longest.toMillis());
        return Math.round(full * (1 - random.nextDouble(0.2)));
    }
}
