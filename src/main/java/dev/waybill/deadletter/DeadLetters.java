package dev.waybill.deadletter;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.inbox.DeliveryMover.DeadLetterKeeper;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.message.Digest;
import dev.waybill.message.Failure;
import dev.waybill.message.Message;
import dev.waybill.message.MessageCodec;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.Require;
import dev.waybill.message.Scope;
import dev.waybill.message.Selection;
import dev.waybill.message.Text;
import dev.waybill.rabbit.QueueCounts;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.Index;
import dev.waybill.redis.MessageHeads;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/** The dead-letter store in Redis. Reading it changes nothing, there or on the broker. */
public final class DeadLetters implements DeadLetterKeeper {

    private static final Script READ = Script.named("deadletter/read");
    private static final Script TOTALS = Script.named("deadletter/totals");

    private static final Pattern KEY = Pattern.compile("(\\d{1,3})-[\\w-]{22}");

    /**
     * The size of the store, with the dead letters of each configured queue.
     *
     * @param atLimit whether it has reached {@code dead-letters.max-bytes}
     * @param waitingInLines the dead messages of ordered queues that wait for room
     * @param missing by queue, those that RabbitMQ has lost
     */
    public record Totals(
            boolean atLimit,
            boolean redisIsFull,
            long count,
            long bytes,
            Map<String, Long> byQueue,
            long waitingInLines,
            Map<String, Long> missing) {

        public boolean hasRoom() {
            return !atLimit && !redisIsFull;
        }
    }

    private final Store store;
    private final TopologySettings topology;
    private final QueueCounts counts;
    private final long maxBytes;
    private final MessageHeads heads;
    private final GroupCommit collects;
    private final GroupCommit discards;

    DeadLetters(
            Store store,
            DeadLetterSettings settings,
            TopologySettings topology,
            QueueCounts counts,
            MessageHeads heads) {
        this.heads = heads;
        this.discards = store.group(Script.named("deadletter/discard"));
        this.store = store;
        this.topology = topology;
        this.counts = counts;
        this.maxBytes = store.partitions().share(settings.maxBytes().toBytes());
        this.collects = store.replicatedGroup(Script.named("deadletter/collect"), maxBytes);
    }

    /** The filters on id, routing key, queue and time use an index; the others look at each. */
    public Page<DeadLetter> list(Selection selection, @Nullable String cursor, int limit) {
        return indexFor(selection).pageOf(selection, cursor, limit, row -> selected(row, selection));
    }

    public DeadLetter.Opened open(String key) {
        Reply stored = store.ask(READ, partitionOf(key), key);
        if (stored.get(0).fields().isEmpty()) {
            throw unknown(key);
        }
        return new DeadLetter.Opened(
                DeadLetter.of(key, stored.get(0).fields()),
                messageOf(stored.get(0).fields(), stored.get(1).bytes()),
                stored.get(2).isNil() ? null : stored.get(2).text());
    }

    /** The letter of a missing message has the outbox's copy, which gets its marks when it is published. */
    static Message messageOf(Fields letter, byte[] stored) {
        Message message = MessageCodec.decode(stored);
        if (letter.optional("copy") == null) {
            return message;
        }
        Message published = message.stamped(letter.text("stamp"), letter.time("accepted"));
        return new DeadMessage(
                        QueuedMessage.arrived(letter.text("queue"), published), requireNonNull(letter.failure("error")))
                .toKeep();
    }

    /** Refuses a key outside the scope just as one that is unknown. */
    public void requireIn(Scope scope, String key) {
        if (scope.isLimited()) {
            String queue =
                    Refusal.await(store.read(partitionOf(key), "letter", key)).optional("queue");
            if (queue == null || !scope.hasQueue(queue)) {
                throw unknown(key);
            }
        }
    }

    /** The job is a bulk discard's id, or empty. */
    public CompletableFuture<?> discard(String key, String job) {
        return discards.submit(partitionOf(key), key, job).thenAccept(result -> check(key, result));
    }

    public Totals totals() {
        List<String> queues =
                topology.queues().stream().map(QueueSettings::name).toList();
        Object[] arguments = Stream.concat(
                        Stream.of(maxBytes), queues.stream().map(queue -> Index.term("queue", queue)))
                .toArray();
        List<Reply> partitions = store.askAll(TOTALS, arguments);
        ToLongFunction<UnaryOperator<Reply>> sum =
                part -> partitions.stream().map(part).mapToLong(Reply::number).sum();
        Map<String, Long> byQueue = new HashMap<>();
        for (String queue : queues) {
            byQueue.put(queue, sum.applyAsLong(reply -> reply.get(3).get(queues.indexOf(queue))));
        }
        Map<String, Long> missing = new HashMap<>();
        partitions.forEach(reply -> reply.get(6)
                .fields()
                .all()
                .forEach((queue, count) -> missing.merge(queue, Long.parseLong(count), Long::sum)));
        return new Totals(
                sum.applyAsLong(reply -> reply.get(0)) < partitions.size(),
                sum.applyAsLong(reply -> reply.get(4)) < partitions.size(),
                sum.applyAsLong(reply -> reply.get(1)),
                sum.applyAsLong(reply -> reply.get(2)),
                byQueue,
                sum.applyAsLong(reply -> reply.get(5)),
                missing);
    }

    /** How many still wait, on the broker or in their ordering keys' lines; null while the broker cannot be asked. */
    public @Nullable Long uncollected() {
        return topology.queues().isEmpty()
                ? Long.valueOf(0)
                : counts.of(topology.deadLetterQueue())
                        .map(onBroker -> onBroker.ready() + totals().waitingInLines())
                        .orElse(null);
    }

    /** One partition's share of {@code dead-letters.max-bytes}. */
    public long maxBytes() {
        return maxBytes;
    }

    @Override
    public CompletableFuture<Boolean> keep(QueuedMessage message, QueuedMessage.Identity identity, Failure why) {
        return collect(new DeadMessage(message, why), identity, false);
    }

    /** True once the store has it, or has no need of it; false when the store is full. */
    CompletableFuture<Boolean> collect(DeadMessage death, QueuedMessage.Identity identity, boolean fromBroker) {
        QueuedMessage queued = death.queued();
        Message message = death.toKeep();
        int partition = identity.partition(store.partitions());
        // Two messages with no id may have the same bytes, and neither may replace the other.
        String key = partition + "-" + (identity.id().isEmpty() ? Digest.of(Digest.random()) : identity.fingerprint());
        String shownId = requireNonNullElse(message.id(), "");
        return collects.submit(
                        partition,
                        identity.with(
                                queued.generation(),
                                key,
                                shownId,
                                message.routingKey(),
                                message.exchange(),
                                requireNonNullElse(message.properties().getType(), ""),
                                Index.term("queue", queued.queue()),
                                Index.term("routingKey", message.routingKey()),
                                Index.term("id", shownId),
                                Fields.stored(death.brokersError()),
                                fromBroker ? 1 : 0,
                                MessageCodec.encode(message)))
                .thenApply(result -> !result.text().equals("full"));
    }

    public int partitionOf(String key) {
        Matcher parts = KEY.matcher(key);
        if (!parts.matches()
                || Integer.parseInt(parts.group(1)) >= store.partitions().count()) {
            throw unknown(key);
        }
        return Integer.parseInt(parts.group(1));
    }

    /** Refuses the call if the script found no letter, or one that a replay has claimed. */
    public static void check(String key, Reply result) {
        if (result.text().equals("unknown")) {
            throw unknown(key);
        }
        if (result.text().equals("busy")) {
            throw new Refusal(
                    Refusal.Reason.WRONG_STATE, "dead letter " + key + " is being replayed; look again in a moment");
        }
    }

    public static Refusal unknown(String key) {
        return new Refusal(
                Refusal.Reason.NOT_FOUND,
                "no dead letter has the key " + Text.oneLine(key) + "; it may have been replayed or discarded");
    }

    private CompletableFuture<Optional<DeadLetter>> selected(Index.Row row, Selection selection) {
        DeadLetter letter = DeadLetter.of(row.name(), row.fields()).shownTo(selection.scope());
        // One that an earlier release has stored has its exchange and type only in its message.
        String exchange = row.fields().optional("exchange");
        if (!selection.matchesReplay(row.fields().optional("diedIn"))
                || !selection.matches(letter.queue(), letter.routingKey(), letter.id(), letter.error())
                || (exchange != null && !selection.matchesKind(row.fields().text("type"), exchange))) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        boolean needsHead = selection.header() != null
                || (exchange == null && (selection.type() != null || selection.exchange() != null));
        return needsHead
                ? heads.match(selection, row.partition(), "letter", row.name())
                        .thenApply(matches -> Optional.of(letter).filter(same -> matches))
                : CompletableFuture.completedFuture(Optional.of(letter));
    }

    private Index indexFor(Selection selection) {
        String term = "";
        if (selection.id() != null) {
            term = Index.term("id", selection.id());
        } else if (selection.scope().isLimited()) {
            // Only its own queues' lists, so that the time does not grow with others' dead letters. No list has "none".
            term = selection.scope().queues().stream()
                    .filter(queue -> selection.queue() == null || queue.equals(selection.queue()))
                    .map(queue -> Index.term("queue", queue))
                    .reduce((one, other) -> one + " " + other)
                    .orElse(Index.term("none", ""));
        } else if (selection.routingKey() != null) {
            term = Index.term("routingKey", selection.routingKey());
        } else if (selection.queue() != null) {
            term = Index.term("queue", selection.queue());
        }
        return new Index(store, term.isEmpty() ? "dead" : "deadBy", term, "letter");
    }

    /**
     * The size of the dead-letter store.
     *
     * @param maxBytes past this, further dead letters wait on the broker; each counts 1 KiB more than its message
     */
    @ConfigurationProperties("waybill.dead-letters")
    record DeadLetterSettings(@DefaultValue("256MB") DataSize maxBytes) {

        DeadLetterSettings {
            Require.atLeast("waybill.dead-letters.max-bytes", maxBytes.toBytes(), 1);
        }
    }
}
