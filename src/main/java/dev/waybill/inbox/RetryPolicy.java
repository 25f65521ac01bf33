package dev.waybill.inbox;

import dev.waybill.message.Failure;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What follows a failed attempt. A handler that always fails runs {@code 1 + requeues + delays} times. */
record RetryPolicy(int requeues, List<Duration> delays) {

    /** The step that the broker is owed. */
    enum Step {
        REQUEUE("requeued"),
        DELAY("delayed"),
        DEAD_LETTER("dead");

        private final String state;

        Step(String state) {
            this.state = state;
        }

        /** The delivery's state once this step is decided. */
        String state() {
            return state;
        }
    }

    Step after(long failedAttempts, Failure failure) {
        if (failure.code().equals(Failures.REJECTED) || failure.code().equals(Failures.UNREADABLE)) {
            return Step.DEAD_LETTER;
        }
        if (failedAttempts <= requeues) {
            return Step.REQUEUE;
        }
        return failedAttempts <= requeues + (long) delays.size() ? Step.DELAY : Step.DEAD_LETTER;
    }

    /** The nearest delay where the settings have changed since the failure was recorded; none if all are gone. */
    Optional<Duration> delayAfter(long failedAttempts) {
        long index = Math.max(0, Math.min(failedAttempts - requeues - 1, delays.size() - 1L));
        return delays.isEmpty() ? Optional.empty() : Optional.of(delays.get((int) index));
    }
}
