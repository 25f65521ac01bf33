package dev.waybill.inbox;

import static java.util.Objects.requireNonNull;

import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.message.Failure;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What follows an attempt. A handler that always fails runs {@code 1 + requeues + delays} times, and its message then
 * becomes a dead letter. By default that is 6 times: at once, after 2 requeues, and after 5 s, 30 s and 5 minutes.
 */
public record RetryPolicy(int requeues, List<Duration> delays) {

    /** What is done with a delivery once its outcome is recorded. */
    public enum Step {
        ACK,
        /** A nack with requeue, so that it comes again at once. */
        REQUEUE,
        /** A copy goes to a retry queue, expires there and so comes back. The delivery is acked on the copy's confirm. */
        DELAY,
        /** A nack without requeue. The broker moves it to the dead-letter queue, from where it is kept in Redis for a replay. */
        DEAD_LETTER,
        /** The same nack in its place, on an adopted queue with a dead-letter exchange of its own. That gets it, and Waybill does not. */
        REJECT,
        /** The broker gets no answer yet, and the inbox is asked about it again. */
        WAIT_AGAIN
    }

    /** What came of a delivery. Only {@code FAILED} has a failure, and a trace if something was thrown. */
    record Outcome(Admission admission, Kind kind, @Nullable Failure failure, String trace) {

        enum Kind {
            HANDLED,
            /** The handler has not run, since its database has the message as handled. */
            REPEAT,
            FAILED,
            /** It was leased, and then not started, or its receiver was away. No attempt is spent. */
            PUT_OFF,
            /** It was not run, since Redis has its outcome from an earlier delivery. The decision says which. */
            KNOWN
        }

        static Outcome of(Admission admission, Kind kind) {
            return new Outcome(admission, kind, null, "");
        }

        static Outcome failed(Admission admission, Failure failure) {
            return new Outcome(admission, Kind.FAILED, failure, "");
        }

        long failedAttempts() {
            return admission.attempts() + (kind == Kind.FAILED ? 1 : 0);
        }
    }

    Step next(Outcome outcome) {
        return switch (outcome.kind()) {
            case HANDLED, REPEAT -> Step.ACK;

            case FAILED -> after(outcome.failedAttempts(), requireNonNull(outcome.failure()));
            case PUT_OFF -> Step.WAIT_AGAIN;
            case KNOWN ->
                switch (outcome.admission().decision()) {
                    case FINISHED -> Step.ACK;
                    case DELAYED -> Step.DELAY;
                    case DEAD -> Step.DEAD_LETTER;
                    default -> Step.WAIT_AGAIN;
                };
        };
    }

    public Step after(long failedAttempts, Failure failure) {
        // The listener has thrown AmqpRejectAndDontRequeueException, or the body does not fit its parameter.
        boolean hopeless =
                failure.code().equals(Failures.REJECTED) || failure.code().equals(Failures.UNREADABLE);
        if (hopeless || failedAttempts > requeues + (long) delays.size()) {
            return Step.DEAD_LETTER;
        }
        // After a timeout the receiver may still be at work, and must not get the message again at once.
        boolean needsTime = failure.code().equals(Failures.TIMEOUT) && !delays.isEmpty();
        return failedAttempts > requeues || needsTime ? Step.DELAY : Step.REQUEUE;
    }

    /** The nearest delay, also where the settings have changed since the failure; none if there are no delays. */
    Optional<Duration> delayAfter(long failedAttempts) {
        long index = Math.max(0, Math.min(failedAttempts - requeues - 1, delays.size() - 1L));
        return delays.isEmpty() ? Optional.empty() : Optional.of(delays.get((int) index));
    }
}
