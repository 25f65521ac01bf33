package dev.waybill.message;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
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

    private static final String ROW = "amqp:";

    public String id() {
        return requireNonNull(message.id());
    }

    public boolean isImmediate() {
        return delay.isZero() && deliverAt.equals(Instant.EPOCH);
    }

    /** As the column {@code message} of {@code waybill_outbox} has a message that the JSON of a POST cannot express. */
    public String toRow() {
        return ROW + delay.toMillis() + ":" + deliverAt.toEpochMilli() + ":"
                + Base64.getEncoder().encodeToString(MessageCodec.encode(message));
    }

    /** Empty for a row in any other form. */
    public static Optional<Submission> fromRow(String row) {
        if (!row.startsWith(ROW)) {
            return Optional.empty();
        }
        String[] parts = row.split(":", 4);
        Message message = MessageCodec.decode(Base64.getDecoder().decode(parts[3]));
        MessageIds.check("the message's id", requireNonNullElse(message.id(), ""));
        return Optional.of(new Submission(
                message,
                Duration.ofMillis(Long.parseLong(parts[1])),
                Instant.ofEpochMilli(Long.parseLong(parts[2])),
                null));
    }
}
