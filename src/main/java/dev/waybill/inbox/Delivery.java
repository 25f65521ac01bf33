package dev.waybill.inbox;

import dev.waybill.message.Digest;
import dev.waybill.message.Message;
import dev.waybill.topology.QueueSettings;
import java.time.Duration;

/**
 * One delivery of a message to this instance, from its arrival until the broker gets its answer.
 *
 * @param owner names this delivery in a lease
 * @param arrivedAt by {@link System#nanoTime}
 */
public record Delivery(
        QueuedMessage queued,
        QueuedMessage.Identity identity,
        boolean redelivered,
        Answerable acknowledger,
        String owner,
        long arrivedAt) {
    /** Far below RabbitMQ's ack timeout of 30 minutes, with room for the longest {@code handler-timeout}. */
    private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

    public static Delivery of(String queue, Message message, boolean redelivered, Answerable acknowledger, long now) {
        QueuedMessage queued = QueuedMessage.arrived(queue, message);
        return new Delivery(queued, queued.identity(), redelivered, acknowledger, Digest.random(), now);
    }

    static Delivery of(QueueSettings queue, Message message, boolean redelivered, Answerable acknowledger) {
        QueuedMessage arrived = QueuedMessage.arrived(queue.name(), message);
        QueuedMessage queued = queue.adopted() ? arrived.withItsTrip() : arrived;
        return new Delivery(queued, queued.identity(), redelivered, acknowledger, Digest.random(), System.nanoTime());
    }

    boolean isHeldTooLong() {
        return System.nanoTime() - arrivedAt > LONGEST_WAIT.toNanos();
    }

    /** How often a quorum queue has delivered it before, for whatever reason. At its limit, the queue drops it. */
    public long deliveryCount() {
        return queued.message().headers().get("x-delivery-count") instanceof Number count ? count.longValue() : 0;
    }

    /** Where a delivery came from and gets its one answer: the broker, or its ordering key's line in Redis. */
    public interface Answerable {
        /** The message is finished there. */
        void ack();

        /** It is to be delivered again. */
        void requeue();

        /** False once the message has been taken back. */
        boolean isOpen();

        /** One that retries and dead-letters a message where it is, with no copy through the broker. */
        interface InPlace extends Answerable {

            void retryAfter(Duration delay, long failedAttempts, long generation);

            void deadLetter(long generation);
        }
    }
}
