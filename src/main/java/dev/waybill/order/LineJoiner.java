package dev.waybill.order;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.inbox.Acknowledger;
import dev.waybill.inbox.Delivery;
import dev.waybill.inbox.DeliverySource;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.inbox.Subscriptions;
import dev.waybill.message.Digest;
import dev.waybill.message.Message;
import dev.waybill.message.MessageCodec;
import dev.waybill.message.OrderingKey;
import dev.waybill.message.Refusal;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.QueueSettings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves an ordered queue's keyed deliveries into their lines in Redis, in the order of arrival, and then acks them. One
 * that could not join stays at the front, so what has joined of a key is always all of it up to some message. That holds
 * across instances too: the next consumer gets the unacked ones again, and finds those that had joined.
 */
final class LineJoiner implements Subscriptions.Receiver {
    /** These keep a group within one call of the script, which lets none join after one that could not. */
    private static final int GROUP = 250;

    private static final long GROUP_BYTES = 1 << 20;

    /** For how long deliveries that cannot join are held. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /** Another owner's queue may have a delivery limit, so there the time doubles with each return of the first delivery. */
    private static final int MOST_DOUBLINGS = 8;

    /** The results of {@code join.lua} after which Redis has the message. */
    private static final Set<String> IN_LINE = Set.of("joined", "behind", "known");

    private static final String AT_LIMIT =
            "the messages that wait in Redis behind others of their ordering key have reached waybill.order.max-bytes";
    private static final String NO_MEMORY =
            "Redis is at 80% of maxmemory, and has no room for messages with an ordering key";

    private final String queue;
    private final int mostDoublings;
    private final Partitions partitions;
    private final GroupCommit joins;
    private final LineRoom room;
    private final DeliverySource.Stages stages;
    private final IntConsumer joinedIn;
    private final Deque<Delivery> waiting = new ArrayDeque<>();

    private boolean active;
    private volatile boolean givenUp;
    private volatile @Nullable String obstacle;
    private long movedAt = System.nanoTime();
    private long refusedSize;

    /** The last argument is told each partition in which a message has joined that may have its turn. */
    LineJoiner(QueueSettings queue, Store store, LineRoom room, DeliverySource.Stages stages, IntConsumer joinedIn) {
        this.queue = queue.name();
        this.mostDoublings = queue.declare() ? 0 : MOST_DOUBLINGS;
        this.partitions = store.partitions();
        // The ack follows, and from then on Redis has the only copy.
        this.joins = store.replicatedGroup(Script.named("order/join"));
        this.room = room;
        this.stages = stages;
        this.joinedIn = joinedIn;
    }

    @Override
    public void receive(Message message, boolean redelivered, Acknowledger acknowledger) {
        Delivery delivery = Delivery.of(queue, message, redelivered, acknowledger, System.nanoTime());
        synchronized (this) {
            if (!active || hasKey(delivery)) {
                waiting.add(delivery);
                notifyAll();
                return;
            }
        }
        stages.keyless().accept(delivery);
    }

    /** While it is not active, whatever arrives waits here, and the broker sends no more than the prefetch. */
    synchronized void setActive(boolean active) {
        if (active && !this.active) {
            waiting.stream().filter(delivery -> !hasKey(delivery)).forEach(stages.keyless());
            waiting.removeIf(delivery -> !hasKey(delivery));
        }
        this.active = active;
    }

    /** Without those that are joining just now. */
    synchronized int waiting() {
        return waiting.size();
    }

    /** Whether nothing could join for so long that the deliveries should go back to the broker, until there is room. */
    boolean hasGivenUp() {
        return givenUp;
    }

    Optional<String> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    void joinGroup() throws InterruptedException {
        Delivery first = awaitFirst();
        try {
            if (givenUp) {
                MILLISECONDS.sleep(200);
                LineRoom.Room left = room.ask();
                // With no obstacle it was Redis that was away, and any answer will do.
                givenUp = obstacle != null && !room.isWorthStartingAgain(left, refusedSize);
                movedAt = System.nanoTime();
            } else if (first == null) {
                noteMovement();
            } else if (!joinFrom(first)) {
                waitOrGiveUp(first);
            }
        } catch (Refusal redisIsAway) {
            if (first != null && !givenUp) {
                waitOrGiveUp(first);
            }
        }
    }

    /** False if none could join. */
    private boolean joinFrom(Delivery first) throws InterruptedException {
        LineRoom.Room left = room.ask();
        if (left.underLimit() <= 0) {
            obstacle = AT_LIMIT;
            return false;
        }
        if (room.hasEnough(left, first.arrivedAt())) {
            noteMovement();
            MILLISECONDS.sleep(10);
            return true;
        }
        Deque<Delivery> group = take();
        try {
            return join(group, Math.min(left.underLimit(), GROUP_BYTES));
        } finally {
            putBack(group);
        }
    }

    /** Removes from the group those that have joined. */
    private boolean join(Deque<Delivery> group, long mostBytes) {
        List<LineEntry> entries = new ArrayList<>();
        long bytes = 0;
        for (Iterator<Delivery> next = group.iterator(); next.hasNext() && bytes < mostBytes; ) {
            LineEntry entry = LineEntry.of(next.next(), partitions);
            entries.add(entry);
            bytes += entry.size();
        }
        joins.submit(entries.stream().map(LineEntry::item).toList());
        Set<String> joined = new HashSet<>();
        for (LineEntry entry : entries) {
            String result = entry.item()
                    .result()
                    .handle((reply, redisIsAway) -> reply == null ? "" : reply.text())
                    .join();
            if (IN_LINE.contains(result)) {
                joined.add(entry.delivery().owner());
            }
            actOn(result, entry);
        }
        Acknowledger.ackAll(group.stream()
                .filter(delivery -> joined.contains(delivery.owner()))
                .map(Delivery::acknowledger)
                .toList());
        if (group.removeIf(delivery -> joined.contains(delivery.owner()))) {
            noteMovement();
        }
        return !joined.isEmpty() || entries.isEmpty();
    }

    private void actOn(String result, LineEntry entry) {
        switch (result) {
            case "joined" -> joinedIn.accept(entry.item().partition());
            case "known" -> {
                stages.repeats().increment();
                joinedIn.accept(entry.item().partition());
            }
            case "full" -> {
                refusedSize = entry.size();
                obstacle = NO_MEMORY;
            }
            default -> {}
        }
    }

    /** Waits a little for a delivery that may join. */
    private synchronized @Nullable Delivery awaitFirst() throws InterruptedException {
        if (!active || waiting.isEmpty()) {
            MILLISECONDS.timedWait(this, 100);
        }
        // The broker has taken those of a closed channel back. The answer only frees their bytes.
        while (!waiting.isEmpty() && !waiting.element().acknowledger().isOpen()) {
            waiting.remove().acknowledger().requeue();
        }
        return active ? waiting.peek() : null;
    }

    private synchronized Deque<Delivery> take() {
        Deque<Delivery> group = new ArrayDeque<>();
        while (active && !waiting.isEmpty() && group.size() < GROUP) {
            group.add(waiting.remove());
        }
        return group;
    }

    private synchronized void putBack(Deque<Delivery> group) {
        group.descendingIterator().forEachRemaining(waiting::addFirst);
    }

    private void waitOrGiveUp(Delivery first) throws InterruptedException {
        MILLISECONDS.sleep(50);
        givenUp = System.nanoTime() - movedAt > PATIENCE.toNanos() << Math.min(first.deliveryCount(), mostDoublings);
    }

    private void noteMovement() {
        movedAt = System.nanoTime();
        obstacle = null;
    }

    private static boolean hasKey(Delivery delivery) {
        return !delivery.identity().line().isEmpty();
    }

    /**
     * A keyed delivery as {@code join.lua} takes it.
     *
     * @param size what it counts against {@code waybill.order.max-bytes}
     */
    private record LineEntry(Delivery delivery, GroupCommit.Item item, long size) {
        /** The entry's other fields, its place in the line, and its record. */
        private static final int OVERHEAD = 1024;

        static LineEntry of(Delivery delivery, Partitions partitions) {
            QueuedMessage queued = delivery.queued();
            Message message = queued.message();
            QueuedMessage.Identity identity = identityInLine(delivery);
            byte[] encoded = encode(queued);
            long size = encoded.length + (long) OVERHEAD;
            Object[] arguments = identity.with(
                    identity.line(),
                    requireNonNull(OrderingKey.of(message)).shown(),
                    message.exchange(),
                    delivery.identity().id(),
                    queued.isCopy() ? 1 : 0,
                    delivery.redelivered() ? 1 : 0,
                    queued.attempts(),
                    queued.generation(),
                    size,
                    encoded);
            return new LineEntry(delivery, new GroupCommit.Item(identity.partition(partitions), arguments), size);
        }

        /** Two messages with no id may have the same bytes, and each needs its own place. So the delivery stands for the id. A replay has a stamp of its own already. */
        private static QueuedMessage.Identity identityInLine(Delivery delivery) {
            QueuedMessage.Identity own = delivery.identity();
            return own.id().isEmpty()
                    ? new QueuedMessage.Identity(
                            delivery.owner(),
                            "",
                            own.digest(),
                            delivery.queued().generation() > 0
                                    ? own.fingerprint()
                                    : Digest.of(own.fingerprint(), delivery.owner()),
                            own.queue(),
                            own.line())
                    : own;
        }

        private static byte[] encode(QueuedMessage queued) {
            Message message = queued.message();
            try {
                return MessageCodec.encode(message);
            } catch (IllegalArgumentException tooLong) {
                // The client has read bytes that are not UTF-8 into a short string that it cannot write. A copy cuts
                // those.
                Message copy = queued.copyFor(queued.queue(), queued.attempts(), queued.generation());
                return MessageCodec.encode(
                        new Message(message.exchange(), message.routingKey(), copy.properties(), message.body()));
            }
        }
    }
}
