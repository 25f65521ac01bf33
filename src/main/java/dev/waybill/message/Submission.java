package dev.waybill.message;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message as it was asked for, once it has passed every check.
 *
 * @param delay how long after its acceptance it may be sent
 * @param deliverAt the earliest time at which it may be sent
 * @param publishedBy the name of the caller's token
 */
public record Submission(
        Message message,
        Duration delay,
        Instant deliverAt,
        @Nullable String publishedBy) {

    public String id() {
        return requireNonNull(message.id());
    }

    public boolean isImmediate() {
        return delay.isZero() && deliverAt.equals(Instant.EPOCH);
    }
}
