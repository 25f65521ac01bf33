package dev.waybill.outbox;

import dev.waybill.message.Message;
import dev.waybill.message.MessageCodec;
import dev.waybill.message.Refusal;
import dev.waybill.message.Text;
import dev.waybill.outbox.KeptPayloads.PayloadSettings;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.Index;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.LongStream;

/** What an operator can see of the outbox and do to it, over all instances. */
public final class Unsent {

    private static final Script TOTALS = Script.named("outbox/totals");
    private static final Script MESSAGE = Script.named("outbox/message");

    /** The states in which the outbox holds a message's bytes, each of which has a list. */
    public enum Listed {
        SCHEDULED,
        PENDING,
        PARKED,
        /** Only those that are kept for {@code payload-retention}. */
        CONFIRMED
    }

    /**
     * The size of the outbox.
     *
     * @param usage the share of {@code max-messages} or {@code max-bytes} that is in use, whichever is larger
     */
    public record Totals(long pending, long scheduled, long parked, long bytes, Duration oldestPending, double usage) {}

    private final Store store;

    private final GroupCommit replays;

    private final GroupCommit discards;
    private final OutboxSettings settings;
    private final PayloadSettings payloads;

    Unsent(Store store, OutboxSettings settings, PayloadSettings payloads) {
        this.payloads = payloads;
        this.discards = store.group(Script.named("outbox/discard"));

        this.store = store;
        this.settings = settings;
        this.replays = store.group(Script.named("outbox/replay"));
    }

    public static Refusal unknown(String id) {
        return new Refusal(
                Refusal.Reason.NOT_FOUND,
                "no message has the id " + Text.oneLine(id) + ", or it is past waybill.retention");
    }

    /** Takes the same time whatever the backlog. */
    public Totals totals() {
        List<Reply> partitions = store.askAll(TOTALS);
        IntFunction<LongStream> column =
                index -> partitions.stream().mapToLong(reply -> reply.get(index).number());
        long pending = column.apply(0).sum();
        long scheduled = column.apply(1).sum();
        long parked = column.apply(2).sum();
        long bytes = column.apply(3).sum();
        double usage = Math.max(
                (double) (pending + scheduled + parked) / settings.maxMessages(),
                (double) bytes / settings.maxBytes().toBytes());
        return new Totals(
                pending,
                scheduled,
                parked,
                bytes,
                Duration.ofMillis(column.apply(4).max().orElse(0)),
                usage);
    }

    /** The records in this state, by the time when they entered it or, if scheduled, will leave it. */
    public Index list(Listed state) {
        return new Index(store, state.name().toLowerCase(Locale.ROOT), "", "record");
    }

    /** The message, until it is discarded, or confirmed and past {@code payload-retention}. */
    public Optional<Message> message(String id) {
        Reply stored =
                store.ask(MESSAGE, Refusal.await(store.partitionOf(id)), id).get(0);
        return stored.isNil() ? Optional.empty() : Optional.of(MessageCodec.decode(stored.bytes()));
    }

    public Duration payloadRetention() {
        return payloads.payloadRetention();
    }

    /** Makes a parked message pending, with a fresh budget. The job is a bulk replay's id, or empty. */
    public CompletableFuture<?> replay(String id, String job) {
        return move(replays, id, job).thenAccept(before -> check(id, before, "replayed", "parked"));
    }

    /** Discards a parked or scheduled message, and counts it for a bulk job. */
    public CompletableFuture<?> discard(String id, String job) {
        return move(discards, id, job).thenAccept(before -> check(id, before, "discarded", "parked", "scheduled"));
    }

    private CompletableFuture<Reply> move(GroupCommit script, String id, String job) {
        return store.partitionOf(id).thenCompose(partition -> script.submit(partition, id, job));
    }

    private static void check(String id, Reply before, String move, String... allowed) {
        if (before.isNil()) {
            throw unknown(id);
        }
        if (!List.of(allowed).contains(before.text())) {
            throw new Refusal(
                    Refusal.Reason.WRONG_STATE,
                    "message %s is %s, and only a %s one can be %s"
                            .formatted(id, before.text(), String.join(" or ", allowed), move));
        }
    }
}
