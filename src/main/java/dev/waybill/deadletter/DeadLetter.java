package dev.waybill.deadletter;

import static java.util.Objects.requireNonNull;

import dev.waybill.message.Failure;
import dev.waybill.message.Message;
import dev.waybill.message.Scope;
import dev.waybill.redis.Reply.Fields;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A message that one queue gave up on.
 *
 * @param id the AMQP message id, which other publishers may leave out
 * @param queue empty for a message that was published straight to the dead-letter queue
 */
public record DeadLetter(
        String key,
        @Nullable String id,
        String queue,
        String routingKey,
        Failure error,
        long attempts,
        Instant deadAt) {

    public static DeadLetter of(String key, Fields fields) {
        String id = fields.text("id");
        return new DeadLetter(
                key,
                id.isEmpty() ? null : id,
                fields.text("queue"),
                fields.text("key"),
                requireNonNull(fields.failure("error")),
                fields.number("attempts"),
                fields.time("deadAt"));
    }

    public DeadLetter shownTo(Scope caller) {
        return new DeadLetter(key, id, queue, routingKey, requireNonNull(caller.view(error)), attempts, deadAt);
    }

    /** A dead letter with its message, which has the exchange and routing key that it was first published with, and the trace of its last failure. */
    public record Opened(
            DeadLetter letter, Message message, @Nullable String trace) {}
}
