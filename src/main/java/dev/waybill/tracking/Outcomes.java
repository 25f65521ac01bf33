package dev.waybill.tracking;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.deadletter.DeadLetter;
import dev.waybill.deadletter.DeadLetters;
import dev.waybill.message.Refusal;
import dev.waybill.message.Scope;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Store;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Follows a dead letter past its replay, mend or discard. Another publisher's message has no waybill, but it has a record too. */
public final class Outcomes {

    /** A message with no id gets a new key each time that it dies. */
    private static final int MOST_DEATHS_FOLLOWED = 20;

    /**
     * What has become of a dead letter.
     *
     * @param id the AMQP message id, which other publishers may leave out
     * @param hasWaybill whether that id leads to this message's waybill
     * @param deadLetter as it is stored now, if it still is or has died again
     * @param delivery null after a replay of which no consumer of Waybill's has a record
     * @param timeline the events at its queue
     */
    public record Outcome(
            @Nullable String id,
            boolean hasWaybill,
            String queue,
            @Nullable DeadLetter deadLetter,
            Waybill.@Nullable Delivery delivery,
            List<Waybill.Event> timeline) {}

    private final Store store;
    private final DeadLetters letters;

    Outcomes(Store store, DeadLetters letters) {
        this.store = store;
        this.letters = letters;
    }

    /** A key outside the scope is refused just as one that is unknown. */
    public Outcome of(String key, Scope scope) {
        Outcome outcome = read(key, scope);
        for (int deaths = 0; deaths < MOST_DEATHS_FOLLOWED && outcome.deadLetter() == null; deaths++) {
            String next = outcome.delivery() == null ? null : outcome.delivery().deadLetterKey();
            if (next == null) {
                break;
            }
            outcome = read(next, scope);
        }
        return outcome;
    }

    private Outcome read(String key, Scope scope) {
        int partition = letters.partitionOf(key);
        Fields letter = Refusal.await(store.read(partition, "letter", key));
        Fields trail = letter.isEmpty() ? Refusal.await(store.read(partition, "letterTrail", key)) : letter;
        if (trail.isEmpty() || !scope.hasQueue(trail.text("queue"))) {
            throw DeadLetters.unknown(key);
        }
        String queue = trail.text("queue");
        String name = trail.text("record");
        boolean isOwn = name.startsWith("m:");
        Fields record = Refusal.await(store.read(
                trail.optional("partition") == null ? partition : (int) trail.number("partition"),
                isOwn ? "record" : "foreignRecord",
                name.substring(2)));
        if (letter.isEmpty() && record.isEmpty()) {
            throw DeadLetters.unknown(key);
        }
        if (!letter.isEmpty() && letter.text("hasId").equals("0") && record.optional("of") == null) {
            // Equal messages with no id share that record, so only the letter is sure to speak of this one.
            record = new Fields(Map.of(
                    "d:" + queue,
                    "dead " + letter.number("attempts") + " 0",
                    "e:" + queue,
                    letter.text("error"),
                    "l:" + queue,
                    key));
        }
        String waybillId = isOwn ? name.substring(2) : requireNonNullElse(record.optional("of"), "");
        return new Outcome(
                trail.text("id").isEmpty() ? null : trail.text("id"),
                !waybillId.isEmpty() && Waybills.isIn(scope, Refusal.await(store.record(waybillId))),
                queue,
                letter.isEmpty() ? null : DeadLetter.of(key, letter).shownTo(scope),
                record.optional("d:" + queue) == null ? null : Records.delivery(record, queue, scope),
                Records.events(record, scope)
                        .filter(event -> queue.equals(event.queue()))
                        .toList());
    }
}
