package dev.waybill.order;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.inbox.Delivery;
import dev.waybill.inbox.DeliveryMover.DeadLetterKeeper;
import dev.waybill.inbox.DeliverySource;
import dev.waybill.inbox.Failures;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.message.Digest;
import dev.waybill.message.Failure;
import dev.waybill.message.MessageCodec;
import dev.waybill.message.Refusal;
import dev.waybill.order.Turn.HeldTurns;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.LeaseRenewer;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.QueueSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The loop that takes an ordered queue's turns from Redis and gives them to the stages. Every instance runs it. */
final class TurnTaker {
    private static final Script TAKE = Script.named("order/take-turns");

    /** How long the turns of an instance that has died wait for another. The inbox's lease guards a running handler. */
    private static final Duration TURN_TIME = Duration.ofSeconds(6);

    /** How soon a turn is seen that another instance, an operator or the end of a retry delay has made due. */
    private static final Duration POLL = Duration.ofMillis(100);

    private static final int GROUP = 500;
    private static final long GROUP_BYTES = 2 << 20;

    private final QueueSettings queue;
    private final Store store;
    private final LeaseRenewer leases;
    private final GroupCommit renewals;
    private final HeldTurns held;
    private final TurnEnder ender;
    private final DeliverySource.Stages stages;
    private final LongSupplier share;
    private final Lock taking = new ReentrantLock();
    private volatile boolean active;
    private long polledAt = System.nanoTime();

    /** The last argument gives the bytes that it may hold. */
    TurnTaker(
            QueueSettings queue,
            Store store,
            LeaseRenewer leases,
            HeldTurns held,
            TurnEnder ender,
            DeliverySource.Stages stages,
            LongSupplier share) {
        this.queue = queue;
        this.store = store;
        this.leases = leases;
        this.renewals = store.group(Script.named("order/renew-turn"), TURN_TIME.toMillis());
        this.held = held;
        this.ender = ender;
        this.stages = stages;
        this.share = share;
    }

    void setActive(boolean active) {
        this.active = active;
    }

    /** False while turns are on their way from Redis. */
    boolean holdsNothing() {
        if (!taking.tryLock()) {
            return false;
        }
        taking.unlock();
        return held.all().isEmpty();
    }

    int held() {
        return held.unanswered();
    }

    boolean isFull() {
        return room() <= 0 || held.bytes() >= share.getAsLong();
    }

    void pass() throws InterruptedException {
        held.awaitNews(POLL);
        if (System.nanoTime() - polledAt >= POLL.toNanos()) {
            polledAt = System.nanoTime();
            IntStream.range(0, store.partitions().count()).forEach(held::mayBeDueIn);
        }
        try {
            Map<Integer, List<Turn>> finished = ender.endAllButTheFinished();
            Set<Integer> partitions = new LinkedHashSet<>(held.promising());
            partitions.addAll(finished.keySet());
            for (int partition : partitions) {
                takeFrom(partition, finished.getOrDefault(partition, List.of()));
            }
        } catch (Refusal redisIsAway) {
            MILLISECONDS.sleep(POLL.toMillis());
        }
    }

    /** Only what the handlers can start soon, so that other instances get their part. */
    private int room() {
        int most = Math.min(2 * stages.capacity().getAsInt(), queue.concurrency() * queue.prefetch());
        return Math.min(most - held.unanswered(), GROUP);
    }

    /** The same call records those that are finished. If it fails they stay held, and are written again. One that is damaged lapses. */
    private void takeFrom(int partition, List<Turn> finished) {
        taking.lock();
        try {
            long bytes = Math.min(
                    share.getAsLong()
                            - held.bytes()
                            + finished.stream().mapToLong(turn -> turn.size).sum(),
                    GROUP_BYTES);
            int room = active && bytes > 0 ? Math.max(0, room()) : 0;
            if (room == 0 && finished.isEmpty()) {
                return;
            }
            held.lookingIn(partition);
            String owner = Digest.random();
            List<Object> arguments = new ArrayList<>(List.of(queue.name(), owner, TURN_TIME.toMillis(), room, bytes));
            finished.forEach(turn -> arguments.addAll(turn.item().arguments()));
            List<Reply> rows = store.askForRows(TAKE, partition, arguments.toArray());
            finished.forEach(held::remove);
            rows.forEach(row -> deliver(row, owner, partition));
            if (rows.size() == room
                    || rows.stream().mapToLong(row -> row.get(9).bytes().length).sum() >= bytes) {
                held.mayBeDueIn(partition);
            }
        } finally {
            taking.unlock();
        }
    }

    private void deliver(Reply row, String owner, int partition) {
        byte[] stored = row.get(9).bytes();
        QueuedMessage.Identity identity = new QueuedMessage.Identity(
                row.get(1).text(),
                row.get(2).text(),
                row.get(3).text(),
                row.get(0).text(),
                queue.name(),
                row.get(4).text());
        QueuedMessage queued = new QueuedMessage(
                queue.name(),
                MessageCodec.decode(stored),
                row.get(5).number() == 1,
                row.get(7).number(),
                row.get(8).number());
        var lease = leases.keep(
                TURN_TIME,
                System.nanoTime(),
                () -> renewals.submit(partition, identity.fingerprint(), owner, queue.name()));
        Turn turn = new Turn(queued, identity, owner, partition, stored.length, lease, held);
        held.add(turn);
        stages.inTurn()
                .accept(new Delivery(
                        queued, identity, row.get(6).number() == 1, turn, Digest.random(), System.nanoTime()));
    }

    /** Writes the ends of turns to Redis. One that Redis has not answered stays held, and is written again. */
    static final class TurnEnder {

        /** The inbox has the handler's own failure, and shows this only if that is gone. */
        private static final Failure UNEXPLAINED = new Failure(Failures.FAILED, "it has used up its attempts");

        private final DeadLetterKeeper deadLetters;
        private final HeldTurns held;
        private final Predicate<QueuedMessage.Identity> stillRunning;

        private final GroupCommit postponements;
        private final GroupCommit deaths;
        private final GroupCommit deathsWithNoRoom;

        TurnEnder(
                QueueSettings queue,
                Store store,
                DeadLetterKeeper deadLetters,
                HeldTurns held,
                Predicate<QueuedMessage.Identity> stillRunning) {
            this.deadLetters = deadLetters;
            this.held = held;
            this.stillRunning = stillRunning;

            this.postponements = store.group(Script.named("order/postpone-turn"));
            this.deathsWithNoRoom = store.group(Script.named("order/await-room"));
            this.deaths = store.group(Script.named(
                    queue.onDead() == QueueSettings.OnDead.SKIP ? "order/finish-turn" : "order/block-line"));
        }

        /**
         * Waits for Redis, and returns the finished turns by partition. A run that has timed out and goes on keeps its turn, so
         * that nothing of its key runs beside it.
         */
        Map<Integer, List<Turn>> endAllButTheFinished() {
            Map<Integer, List<Turn>> finished = new HashMap<>();
            Map<Turn, CompletableFuture<Reply>> writes = new LinkedHashMap<>();
            for (Turn turn : held.all()) {
                Turn.End end = turn.end();
                if (end == null || stillRunning.test(turn.identity)) {
                    continue;
                }
                if (end instanceof Turn.Postponed later) {
                    writes.put(turn, postpone(turn, later));
                } else if (end instanceof Turn.Dead dead) {
                    writes.put(turn, keep(turn, dead.generation()));
                } else {
                    finished.computeIfAbsent(turn.partition, partition -> new ArrayList<>())
                            .add(turn);
                }
            }

            writes.forEach((turn, write) -> {
                if (write.handle((reply, redisIsAway) -> reply != null).join()) {
                    held.remove(turn);
                    held.mayBeDueIn(turn.partition);
                }
            });
            return finished;
        }

        private CompletableFuture<Reply> postpone(Turn turn, Turn.Postponed later) {
            return submit(postponements, turn.item(later.delay().toMillis(), later.attempts(), later.generation()));
        }

        /** The dead letter comes first: a skipped message has no other copy. */
        private CompletableFuture<Reply> keep(Turn turn, long generation) {
            QueuedMessage queued = turn.queued;
            return deadLetters
                    .keep(
                            new QueuedMessage(queued.queue(), queued.message(), queued.isCopy(), 0, generation),
                            turn.identity,
                            UNEXPLAINED)
                    .thenCompose(kept -> submit(kept ? deaths : deathsWithNoRoom, turn.item()));
        }

        private static CompletableFuture<Reply> submit(GroupCommit script, GroupCommit.Item item) {
            script.submit(List.of(item));
            return item.result();
        }
    }
}
