package dev.waybill.outbox;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.config.Troubles;
import dev.waybill.message.Digest;
import dev.waybill.message.Failure;
import dev.waybill.message.Message;
import dev.waybill.message.MessageCodec;
import dev.waybill.message.Refusal;
import dev.waybill.message.Submission;
import dev.waybill.outbox.KeptPayloads.PayloadSettings;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.LeaseRenewer;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.ConsumedQueues;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The outbox in Redis. Each move of a message is one method and one script in {@code lua/outbox}, which checks the state
 * that it starts from, so any call is safe to repeat.
 *
 * <pre>
 * accept ─► pending ─ claim ─► pending, leased ─ confirm ─► confirmed
 *              ▲                  │
 *              └── release, fail ─┴─ fail for good ─► parked
 * </pre>
 *
 * <p>A pending message has a time from which any instance may claim it. A lease is such a time in the future, so the
 * messages of an instance that has died need no special case.
 */
public final class OutboxStore {

    /**
     * A message on its way into Redis.
     *
     * @param digest of its content, which tells a repeat of its id from a conflict
     * @param stamp tells this acceptance of the id from any other, and is the owner of its first lease
     * @param leased whether it is to be stored with that lease
     * @param receipt completes when Redis has it: empty if it had it before, or with a {@link Refusal}
     */
    @SuppressWarnings("ArrayRecordComponent") // neither copied nor compared
    public record NewMessage(
            Submission submission,
            byte[] encoded,
            String digest,
            String stamp,
            boolean leased,
            CompletableFuture<Optional<Receipt>> receipt) {}

    /** What Redis says of a message that it has just stored. It has a lease if this instance is to send it now. */
    public record Receipt(
            boolean scheduled,
            Instant acceptedAt,
            Instant dueAt,
            @Nullable String blockedBy,
            @Nullable LeasedMessage lease) {}

    /**
     * A pending message that this instance may send.
     *
     * @param owner proves the lease, so that the verdict of an attempt that lost it changes nothing
     * @param attempts how many have failed before this one
     * @param stored the message as Redis has it
     * @param rebuilds how often a deleted exchange had been declared anew by then. If its own has been since, its confirm
     *     does not count, since a binding may have been missing
     * @param partition where its record is
     * @param keyed whether it has an ordering key, whose next message waits for its confirm
     */
    @SuppressWarnings("ArrayRecordComponent") // neither copied nor compared
    public record LeasedMessage(
            String id,
            String stamp,
            String owner,
            Instant acceptedAt,
            long attempts,
            byte[] stored,
            long rebuilds,
            int partition,
            boolean keyed) {

        /** The message as it is published. */
        Message message() {
            return MessageCodec.decode(stored).stamped(stamp, acceptedAt);
        }
    }

    /** Where the search for missing messages plugs in. */
    public interface Watchers {
        /** Names the queues that are to be watched for this message, as {@code missing/tokens.lua} reads them. */
        String tokensFor(Message message);

        /** Whether those tokens name this queue. */
        boolean awaits(String tokens, String queue);

        /** Whether any instance of the namespace consumes this queue. */
        boolean isConsumed(String queue);
    }

    private static final Script PROMOTE = Script.named("outbox/promote");
    private static final Script CLAIM = Script.named("outbox/claim");

    private final Store redis;
    private final OutboxSettings settings;
    private final ConsumedQueues consumed;
    private final Watchers watchers;
    private final LeaseRenewer leases;
    private final Troubles troubles;

    // Concurrent callers of each of these share one call of its script, and so one fsync.
    private final GroupCommit accepts;
    private final GroupCommit renewals;
    private final GroupCommit confirms;
    private final GroupCommit failures;
    private final GroupCommit releases;
    private final GroupCommit returns;

    OutboxStore(
            Store redis,
            OutboxSettings settings,
            PayloadSettings payloads,
            ConsumedQueues consumed,
            Watchers watchers,
            LeaseRenewer leases,
            Troubles troubles) {
        this.watchers = watchers;
        this.redis = redis;
        this.settings = settings;
        this.consumed = consumed;
        this.leases = leases;
        this.troubles = troubles;
        this.accepts = accepting("outbox/accept");
        this.renewals =
                redis.group(Script.named("outbox/renew"), settings.lease().toMillis());
        this.confirms = redis.group(
                Script.named("outbox/confirm"),
                payloads.share(redis.partitions()),
                settings.copyShare(redis.partitions()));
        this.failures = redis.group(Script.named("outbox/fail"));
        this.releases = redis.group(Script.named("outbox/release"));
        this.returns = redis.group(Script.named("outbox/returned"));
    }

    /** (nothing) to pending, or to scheduled. Each message gets its receipt. */
    void accept(List<NewMessage> messages) {
        List<GroupCommit.Item> items = new ArrayList<>();
        for (NewMessage message : messages) {
            GroupCommit.Item item =
                    itemFor(message, redis.partitions().of(message.submission().id()));
            Refusal.forward(receiptOf(message, item, false), message.receipt());
            items.add(item);
        }
        accepts.submit(items);
    }

    /** Scheduled to pending, for those whose time has come. Says how many. */
    long promote(int partition, int most) {
        return redis.ask(PROMOTE, partition, most).get(0).number();
    }

    /** Leases the pending messages that are due. */
    List<LeasedMessage> claim(int partition, int most, long mostBytes) {
        String owner = Digest.random();
        // After a failover, the old master may still offer a message that no replica got and whose caller got a 503.
        // The caller's retry is stored on the new master under another stamp, so consumers would handle both. Waiting
        // for replicas, which the old master has lost, keeps its copy from being sent.
        return redis
                .askReplicated(CLAIM, partition, owner, settings.lease().toMillis(), most, mostBytes)
                .list()
                .stream()
                .map(row -> new LeasedMessage(
                        row.get(0).text(),
                        row.get(1).text(),
                        owner,
                        Instant.ofEpochMilli(row.get(2).number()),
                        row.get(3).number(),
                        row.get(4).bytes(),
                        row.get(5).number(),
                        partition,
                        row.get(6).number() == 1))
                .toList();
    }

    /** Renews the message's lease until it is ended, since a confirm may take longer than one lease. */
    LeaseRenewer.Lease keepLease(LeasedMessage message) {
        return leases.keep(
                settings.lease(),
                System.nanoTime(),
                () -> renewals.submit(message.partition(), message.id(), message.owner()));
    }

    /** Pending to confirmed. A copy stays until the consumed queues have finished. Gives the milliseconds that it was pending, or -1. */
    CompletableFuture<Long> confirm(LeasedMessage message) {
        return confirms.submit(message.partition(), message.id(), message.stamp(), message.rebuilds())
                .thenApply(Reply::number);
    }

    /** Spends an attempt. The message is due again after the backoff, or with none it is parked. Says whether it was. */
    CompletableFuture<Boolean> fail(LeasedMessage message, Failure why, Optional<Duration> backoff) {
        return failures.submit(
                        message.partition(),
                        message.id(),
                        message.owner(),
                        Fields.stored(why),
                        backoff.map(wait -> "" + wait.toMillis()).orElse("park"))
                .thenApply(state -> state.text().equals("parked"));
    }

    /** Gives the lease back, and spends no attempt. The reason is shown in the waybill, and may be empty. */
    CompletableFuture<?> release(LeasedMessage message, Duration wait, String why) {
        return releases.submit(message.partition(), message.id(), message.owner(), wait.toMillis(), why);
    }

    /** Pending to returned, which is the end of a message that an adopted application has sent to no queue. */
    CompletableFuture<?> returned(LeasedMessage message, Failure why) {
        return returns.submit(message.partition(), message.id(), message.owner(), Fields.stored(why));
    }

    // The rest is the form of accept.lua's arguments and replies, which the script for keyed messages shares.

    /** No message is answered before the replicas have it. */
    public GroupCommit accepting(String script) {
        Partitions partitions = redis.partitions();
        return redis.replicatedGroup(
                Script.named(script),
                partitions.share(settings.maxMessages()),
                partitions.share(settings.maxBytes().toBytes()),
                settings.lease().toMillis());
    }

    public GroupCommit.Item itemFor(NewMessage stored, int partition, Object... before) {
        Submission submission = stored.submission();
        Message message = submission.message();
        String correlationId = requireNonNullElse(message.properties().getCorrelationId(), "");
        List<Object> arguments = new ArrayList<>(List.of(before));
        Collections.addAll(
                arguments,
                submission.id(),
                stored.stamp(),
                stored.digest(),
                message.exchange(),
                message.routingKey(),
                requireNonNullElse(message.properties().getType(), ""),
                correlationId,
                correlationId.isEmpty() ? "" : Correlations.term(correlationId),
                submission.delay().toMillis(),
                submission.deliverAt().toEpochMilli(),
                stored.leased() ? stored.stamp() : "",
                consumed.countFor(message),
                watchers.tokensFor(message),
                requireNonNullElse(submission.publishedBy(), ""),
                stored.encoded());
        return new GroupCommit.Item(partition, arguments, new CompletableFuture<>());
    }

    public CompletableFuture<Optional<Receipt>> receiptOf(NewMessage message, GroupCommit.Item item, boolean keyed) {
        String id = message.submission().id();
        return item.result().thenApply(reply -> {
            String[] words = reply.text().split(" ", -1);
            if (words[0].equals("known")) {
                return Optional.empty();
            }
            if (words.length == 1) {
                throw OutboxTroubles.refusal(words[0], id, troubles);
            }
            Instant acceptedAt = Instant.ofEpochMilli(Long.parseLong(words[1]));
            String blockedBy = words[4].isEmpty() ? null : words[4];
            LeasedMessage lease = message.leased() && blockedBy == null
                    ? new LeasedMessage(
                            id,
                            message.stamp(),
                            message.stamp(),
                            acceptedAt,
                            0,
                            message.encoded(),
                            Long.parseLong(words[3]),
                            item.partition(),
                            keyed)
                    : null;
            return Optional.of(new Receipt(
                    words[0].equals("scheduled"),
                    acceptedAt,
                    Instant.ofEpochMilli(Long.parseLong(words[2])),
                    blockedBy,
                    lease));
        });
    }
}
