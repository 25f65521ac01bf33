package dev.waybill.tracking;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.waybill.message.Failure;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.Submission;
import dev.waybill.outbox.Outbox.Acceptance;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a message is, and how it got there.
 *
 * @param state scheduled, pending, confirmed, parked, returned or discarded
 * @param attempts the attempts to publish it that have ended, since it was accepted or replayed
 * @param deliveries Waybill's own consumers, once they have started on it
 * @param blockedBy the first message of its ordering key in the outbox, while it waits for that
 * @param replaces the id of the message of which it is a mended copy
 * @param replacedBy the id of its latest mended copy
 * @param waitingFor what it waits for now, in words; null if it is finished, and in the answer to a POST
 * @param publishedBy the name of the token that it was posted with
 * @param onlyQueue for the mended copy of a dead letter, the one queue that it goes to
 * @param notWatched for a confirmed message, why Waybill would not notice if a queue lost it
 */
public record Waybill(
        String id,
        String state,
        String exchange,
        String routingKey,
        @Nullable String type,
        @Nullable String correlationId,
        Instant acceptedAt,
        long attempts,
        @Nullable Instant nextAttemptAt,
        @Nullable Failure lastError,
        List<Delivery> deliveries,
        List<Event> timeline,
        @Nullable String orderingKey,
        @Nullable String blockedBy,
        @Nullable String replaces,
        @Nullable String replacedBy,
        @Nullable String waitingFor,
        @Nullable String publishedBy,
        @Nullable String onlyQueue,
        @Nullable String notWatched) {

    public Waybill withWaitingFor(@Nullable String reason) {
        return new Waybill(
                id,
                state,
                exchange,
                routingKey,
                type,
                correlationId,
                acceptedAt,
                attempts,
                nextAttemptAt,
                lastError,
                deliveries,
                timeline,
                orderingKey,
                blockedBy,
                replaces,
                replacedBy,
                reason,
                publishedBy,
                onlyQueue,
                notWatched);
    }

    /** The waybill of a message that has just been stored, made with no read. */
    public static Waybill of(Submission submission, Acceptance.Stored stored) {
        Message message = submission.message();
        return new Waybill(
                submission.id(),
                stored.scheduled() ? "scheduled" : "pending",
                message.exchange(),
                message.routingKey(),
                message.properties().getType(),
                message.properties().getCorrelationId(),
                stored.acceptedAt(),
                0,
                stored.nextAttemptAt(),
                null,
                List.of(),
                List.of(Event.accepted(stored.acceptedAt())),
                message.header(Headers.ORDERING_KEY),
                stored.blockedBy(),
                null,
                null,
                null,
                submission.publishedBy(),
                null,
                null);
    }

    /**
     * What one queue has made of the message.
     *
     * @param state waiting, handling, retrying, handled, dead, rejected, lost or discarded
     * @param attempts the handler's runs that have ended, since the message arrived or was replayed
     * @param deadLetterKey set once the dead letter has been collected
     * @param blockedBy the first message of its ordering key at this queue, while it waits for that
     * @param nextAttemptAt while it waits out a retry delay
     * @param repeat a transactional listener had handled this id and content before, and has not run again
     * @param deadLetterExchange where a rejected message went: the own dead-letter exchange of an adopted queue
     * @param replacedBy for a discarded one, the id of the mended copy that took its place
     */
    public record Delivery(
            String queue,
            String state,
            long attempts,
            @Nullable Failure lastError,
            @Nullable String deadLetterKey,
            @Nullable String blockedBy,
            @Nullable Instant nextAttemptAt,
            boolean repeat,
            @Nullable String deadLetterExchange,
            @Nullable String replacedBy) {}

    /**
     * One step of the timeline.
     *
     * @param queue absent for a step in the outbox
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Event(
            Instant at,
            String event,
            @Nullable Long attempt,
            @Nullable String queue,
            @Nullable Failure error) {

        static Event accepted(Instant at) {
            return new Event(at, "accepted", null, null, null);
        }
    }
}
