package dev.waybill.operations;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.deadletter.DeadLetter;
import dev.waybill.deadletter.DeadLetters;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.message.Digest;
import dev.waybill.message.Mending;
import dev.waybill.message.Message;
import dev.waybill.message.MessageCodec;
import dev.waybill.message.MessageIds;
import dev.waybill.message.OrderingKey;
import dev.waybill.message.Refusal;
import dev.waybill.outbox.Correlations;
import dev.waybill.outbox.OutboxStore;
import dev.waybill.outbox.Unsent;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.ConsumedQueues;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;

/** Sends a mended copy of a failed message under a new id, and ends the original in the same step. */
public final class MendedReplays {
    private static final Script PARKED = Script.named("mend/parked");
    private static final Script DEAD_LETTER = Script.named("mend/dead-letter");

    /**
     * Who mends.
     *
     * @param name that of the token, or empty
     * @param idPrefix starts the copy's id
     */
    public record Operator(String name, String idPrefix) {}

    private final Store store;

    private final Unsent outbox;
    private final DeadLetters letters;
    private final ConsumedQueues consumed;

    private final OutboxStore.Watchers watchers;

    MendedReplays(
            Store store, Unsent outbox, DeadLetters letters, ConsumedQueues consumed, OutboxStore.Watchers watchers) {

        this.watchers = watchers;

        this.store = store;

        this.outbox = outbox;
        this.letters = letters;
        this.consumed = consumed;
    }

    /** Returns the copy's id. */
    public String ofParked(String id, Mending mending, Operator by) {
        Fields record = Refusal.await(store.record(id));
        if (record.isEmpty()) {
            throw Unsent.unknown(id);
        }
        Message original = outbox.message(id)
                .filter(stored -> record.text("state").equals("parked"))
                .orElseThrow(() -> notParked(id, record.text("state")));
        // The mended copy of a dead letter goes to its queue by the default exchange, and can be parked too.
        boolean toOneQueue = original.exchange().isEmpty();
        if (toOneQueue && mending.hasRoutingKey()) {
            throw Refusal.invalid(
                    "routingKey cannot be changed, since this is the copy of a dead letter and goes only to its queue");
        }
        int partition = Refusal.await(store.partitionOf(id));
        String copyId = newIdIn(partition, by);
        Message copy = mending.applyTo(original.stamped(record.text("stamp"), record.time("accepted")), copyId);
        Message seen = QueuedMessage.arrived(copy.routingKey(), copy).message();
        long awaited = toOneQueue ? awaitedIn(copy.routingKey()) : consumed.countFor(copy);

        Reply result = replace(
                PARKED, partition, arguments(seen, Digest.random(), id, by, awaited, copy), record.text("stamp"));
        if (result.text().equals("changed")) {
            throw notParked(id, "no longer parked");
        }
        return copyId;
    }

    /** Returns the copy's id. */
    public String ofDeadLetter(DeadLetter.Opened opened, Mending mending, Operator by) {
        DeadLetter letter = opened.letter();
        if (letter.queue().isEmpty()) {
            throw new Refusal(
                    Refusal.Reason.NOT_TAKEN,
                    "dead letter " + letter.key() + " came from no queue, so its copy has nowhere to go");
        }
        int partition = letters.partitionOf(letter.key());
        String copyId = newIdIn(partition, by);
        String stamp = Digest.random();
        Message copy = mending.applyTo(opened.message(), copyId);
        Message addressed = new QueuedMessage(letter.queue(), copy, true, 0, 0).copyFor(letter.queue(), 0, 0);
        QueuedMessage inLine = new QueuedMessage(
                letter.queue(), copy.stamped(stamp, Instant.now().truncatedTo(ChronoUnit.MILLIS)), true, 0, 0);

        Reply result = replace(
                DEAD_LETTER,
                partition,
                arguments(copy, stamp, requireNonNullElse(letter.id(), ""), by, awaitedIn(letter.queue()), addressed),
                letter.key(),
                inLine.identity().fingerprint(),
                OrderingKey.of(copy) == null ? "" : MessageCodec.encode(inLine.message()));
        DeadLetters.check(letter.key(), result);
        return copyId;
    }

    /** The arguments of {@code mend/copy.lua}, for a copy as its consumers see it and as it is published. */
    private List<Object> arguments(
            Message seen, String stamp, String replaces, Operator by, long awaited, Message published) {
        String correlationId = requireNonNullElse(seen.properties().getCorrelationId(), "");
        OrderingKey key = OrderingKey.of(seen);
        return List.of(
                requireNonNull(seen.id()),
                stamp,
                seen.contentDigest(),
                seen.exchange(),
                seen.routingKey(),
                requireNonNullElse(seen.properties().getType(), ""),
                correlationId,
                Correlations.term(correlationId),
                key == null ? "" : key.shown(),
                replaces,
                by.name(),
                awaited,
                watchers.tokensFor(published),
                MessageCodec.encode(published));
    }

    private Reply replace(Script script, int partition, List<Object> copy, Object... more) {
        Reply result = store.askReplicated(
                        script,
                        partition,
                        Stream.concat(copy.stream(), Stream.of(more)).toArray())
                .get(0);
        if (result.text().equals("full")) {
            throw new Refusal(
                    Refusal.Reason.FULL,
                    "Redis is near maxmemory and has no room for a larger copy; the original is kept");
        }
        return result;
    }

    /** One script can change only one partition. */
    private String newIdIn(int partition, Operator by) {
        return Stream.generate(() -> by.idPrefix() + MessageIds.generate())
                .filter(id -> store.partitions().of(id) == partition)
                .findFirst()
                .orElseThrow();
    }

    private long awaitedIn(String queue) {
        return consumed.contains(queue) ? 1 : 0;
    }

    private static Refusal notParked(String id, String state) {
        return new Refusal(
                Refusal.Reason.WRONG_STATE,
                "message %s is %s, and only a parked one can be replayed".formatted(id, state));
    }
}
