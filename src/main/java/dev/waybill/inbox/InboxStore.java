package dev.waybill.inbox;

import static java.util.stream.Collectors.groupingBy;

import dev.waybill.message.Failure;
import dev.waybill.message.Refusal;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.LeaseRenewer;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The inbox: what Redis knows of each message at each queue. The broker delivers a message again whenever an ack is lost,
 * and counts no attempts. The inbox filters those repeats and does the counting. Each move is one method and one script
 * in {@code lua/inbox}. A message is known by its queue, id, stamp and content; one with no id is never filtered.
 */
public final class InboxStore {

    /** What is to be done with a delivery. The first three come with a lease. */
    public enum Decision {
        /** Run its handler. */
        RUN,
        /** Its last lease lapsed with no outcome, so it may be what killed an instance. Run it, apart from other suspects. */
        SUSPECT,
        /** An instance died while running it as a suspect. That counts as a failed attempt. */
        CRASHED,
        /** It has been handled or discarded already, so this delivery is a repeat. */
        FINISHED,
        /** Its failure is recorded, but its copy may never have reached the retry queue. */
        DELAYED,
        /** Its last failure is recorded, but the broker may never have got the nack. */
        DEAD,
        /** Another delivery of it has the lease, perhaps on an instance that has died. Ask again later. */
        BUSY,
        /** Redis did not answer, though it may have given the lease. Ask again for the same delivery. */
        UNANSWERED,
        /** It is another publisher's, and Redis has no room for a record of it. Ask again later. */
        NO_ROOM
    }

    /**
     * The inbox's answer about a delivery.
     *
     * @param attempts how many have failed so far
     * @param generation how often an operator has replayed the message, each time with fresh attempts
     * @param askedAt by {@link System#nanoTime}
     * @param lease is renewed until it is ended, and else lapses after {@code inbox.lease}
     */
    public record Admission(
            Delivery delivery,
            Decision decision,
            long attempts,
            long generation,
            long askedAt,
            LeaseRenewer.@Nullable Lease lease) {

        void endLease() {
            if (lease != null) {
                lease.end();
            }
        }
    }

    /** One write, which is made by {@link #write}. Each ends the delivery's lease in Redis. */
    record Change(GroupCommit script, GroupCommit.Item item) {

        /** False if the script found that it no longer applies. Throws a {@link Refusal} if Redis did not answer. */
        boolean await() {
            return Refusal.await(item.result()).number() == 1;
        }
    }

    private final Partitions partitions;
    private final LeaseRenewer renewer;
    private final Duration leaseTime;
    private final GroupCommit leases;
    private final GroupCommit renewals;
    private final GroupCommit successes;
    private final GroupCommit lateSuccesses;
    private final GroupCommit failures;
    private final GroupCommit releases;

    InboxStore(Store redis, LeaseRenewer renewer, InboxSettings settings) {
        this.partitions = redis.partitions();
        this.renewer = renewer;
        this.leaseTime = settings.lease();
        // After a failover the old master may still answer, and would lease what the new one knows to be handled. It
        // has lost its replicas by then, so waiting for them keeps its leases from being used.
        this.leases = redis.replicatedGroup(Script.named("inbox/lease"), leaseTime.toMillis());
        this.renewals = redis.group(Script.named("inbox/renew"), leaseTime.toMillis());
        // The ack follows a success. If a failover forgot the success, the waybill would say "handling" for ever.
        this.successes = redis.replicatedGroup(Script.named("inbox/handled"));
        this.lateSuccesses = redis.group(Script.named("inbox/handled-late"));
        this.failures = redis.group(Script.named("inbox/failed"));
        this.releases = redis.group(Script.named("inbox/release"));
    }

    /** Asks about a group of deliveries in one call, takes a lease on each that is to run, and waits for the answers. */
    List<Admission> lease(List<Delivery> group) {
        long askedAt = System.nanoTime();
        List<GroupCommit.Item> items = new ArrayList<>();
        for (Delivery delivery : group) {
            QueuedMessage queued = delivery.queued();
            int first = !delivery.redelivered() && queued.attempts() == 0 && queued.generation() == 0 ? 1 : 0;
            items.add(item(delivery, queued.generation(), queued.attempts(), first, delivery.owner()));
        }
        leases.submit(items);
        // All are read before any is kept. If reading threw, nobody would end the leases that were kept by then.
        List<Admission> answers = IntStream.range(0, group.size())
                .mapToObj(i -> admission(group.get(i), items.get(i), askedAt))
                .toList();
        return answers.stream().map(this::keepItsLease).toList();
    }

    /** To handled. It has not run if its listener's database had it as handled. */
    Change handled(Delivery delivery, boolean ran) {
        return new Change(successes, item(delivery, ran ? 1 : 0));
    }

    /** To handled, for a success that came after its timeout was recorded as a failure. */
    Change handledLate(Admission timedOut) {
        Delivery delivery = timedOut.delivery();
        return new Change(lateSuccesses, item(delivery, delivery.owner(), timedOut.attempts(), timedOut.generation()));
    }

    /** Spends an attempt, and notes the step that the broker is owed. The note is a dead letter's trace, or where a rejection goes. */
    Change failed(Delivery delivery, Failure failure, String note, RetryPolicy.Step step, Duration delay) {
        return new Change(
                failures,
                switch (step) {
                    case REQUEUE -> item(delivery, delivery.owner(), "requeued", 0, Fields.stored(failure), "");
                    case DELAY ->
                        item(delivery, delivery.owner(), "delayed", delay.toMillis(), Fields.stored(failure), "");
                    case REJECT -> item(delivery, delivery.owner(), "rejected", 0, Fields.stored(failure), note);
                    default -> item(delivery, delivery.owner(), "dead", 0, Fields.stored(failure), note);
                });
    }

    /** Gives the lease back with no attempt spent. */
    Change release(Delivery delivery) {
        return new Change(releases, item(delivery, delivery.owner()));
    }

    /** Starts the writes, with one call for all those of a kind. */
    void write(Stream<Change> changes) {
        changes.collect(groupingBy(Change::script, Collectors.mapping(Change::item, Collectors.toList())))
                .forEach(GroupCommit::submit);
    }

    /** Notes that a crash from now on is this suspect's, and says whether Redis has that. */
    boolean markRunningAlone(Delivery delivery) {
        return renew(delivery, "alone")
                .handle((reply, redisIsAway) -> reply != null && reply.number() == 1)
                .join();
    }

    private Admission admission(Delivery delivery, GroupCommit.Item item, long askedAt) {
        try {
            Reply reply = Refusal.await(item.result());
            return new Admission(
                    delivery,
                    reply.get(0).as(Decision.class),
                    reply.get(1).number(),
                    reply.get(2).number(),
                    askedAt,
                    null);
        } catch (Refusal redisIsAway) {
            return new Admission(delivery, Decision.UNANSWERED, 0, 0, askedAt, null);
        }
    }

    private Admission keepItsLease(Admission answer) {
        return switch (answer.decision()) {
            case RUN, SUSPECT, CRASHED ->
                new Admission(
                        answer.delivery(),
                        answer.decision(),
                        answer.attempts(),
                        answer.generation(),
                        answer.askedAt(),
                        renewer.keep(leaseTime, answer.askedAt(), () -> renew(answer.delivery(), "")));
            default -> answer;
        };
    }

    private CompletableFuture<Reply> renew(Delivery delivery, String mark) {
        return renewals.submit(
                delivery.identity().partition(partitions), delivery.identity().with(delivery.owner(), mark));
    }

    /** The arguments that name the delivery to a script, and then these. */
    private GroupCommit.Item item(Delivery delivery, Object... arguments) {
        return new GroupCommit.Item(
                delivery.identity().partition(partitions), delivery.identity().with(arguments));
    }
}
