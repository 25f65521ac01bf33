package dev.waybill.order;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.inbox.Delivery.Answerable;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.LeaseRenewer;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This instance's right to deliver the first message of a key's line. It takes the broker's place for that delivery, and
 * gets one answer, which {@link TurnEnder} writes to Redis.
 */
public final class Turn implements Answerable.InPlace {
    /** How a turn ends. */
    sealed interface End {}

    record Finished() implements End {}

    record Postponed(Duration delay, long attempts, long generation) implements End {}

    record Dead(long generation) implements End {}

    final QueuedMessage queued;
    final QueuedMessage.Identity identity;
    final String owner;
    final int partition;
    final int size;

    final LeaseRenewer.Lease lease;

    private final HeldTurns held;
    private final AtomicReference<@Nullable End> end = new AtomicReference<>();

    Turn(
            QueuedMessage queued,
            QueuedMessage.Identity identity,
            String owner,
            int partition,
            int size,
            LeaseRenewer.Lease lease,
            HeldTurns held) {
        this.lease = lease;
        this.queued = queued;
        this.identity = identity;
        this.owner = owner;
        this.partition = partition;
        this.size = size;
        this.held = held;
    }

    /** The key's next message gets its turn. */
    @Override
    public void ack() {
        endAs(new Finished());
    }

    /** It stays the first of its key, and gets another turn after the other keys that are due. */
    @Override
    public void requeue() {
        retryAfter(Duration.ZERO, queued.attempts(), queued.generation());
    }

    @Override
    public void retryAfter(Duration delay, long failedAttempts, long generation) {
        endAs(new Postponed(delay, failedAttempts, generation));
    }

    /** It is kept as a dead letter, and then blocks its key or is skipped, as the queue's {@code on-dead} says. */
    @Override
    public void deadLetter(long generation) {
        endAs(new Dead(generation));
    }

    @Override
    public boolean isOpen() {
        return !lease.isLost();
    }

    /** Null until it has its answer. */
    @Nullable
    End end() {
        return end.get();
    }

    /** A script's item: the two arguments that name the turn, and then these. */
    GroupCommit.Item item(Object... more) {
        return new GroupCommit.Item(
                partition,
                Stream.concat(Stream.of(identity.fingerprint(), owner), Stream.of(more))
                        .toArray());
    }

    private void endAs(End how) {
        if (end.compareAndSet(null, how)) {
            held.wake();
        }
    }

    /** The turns that one instance has of one queue, until Redis has their ends; and where more may be due. */
    static final class HeldTurns {
        private final Set<Turn> turns = new LinkedHashSet<>();
        private final Set<Integer> promising = new LinkedHashSet<>();
        private long bytes;
        private boolean woken;

        synchronized void add(Turn turn) {
            turns.add(turn);
            bytes += turn.size;
        }

        synchronized void remove(Turn turn) {
            turn.lease.end();
            turns.remove(turn);
            bytes -= turn.size;
        }

        synchronized List<Turn> all() {
            return List.copyOf(turns);
        }

        /** Those that the stages still have. */
        synchronized int unanswered() {
            return (int) turns.stream().filter(turn -> turn.end() == null).count();
        }

        synchronized long bytes() {
            return bytes;
        }

        synchronized void mayBeDueIn(int partition) {
            promising.add(partition);
            wake();
        }

        /** The partitions in which to look for turns, each once. The one that has waited longest comes first. */
        synchronized List<Integer> promising() {
            return List.copyOf(promising);
        }

        /** Call it before the look, so that a turn that becomes due meanwhile is not missed. */
        synchronized void lookingIn(int partition) {
            promising.remove(partition);
        }

        synchronized void wake() {
            woken = true;
            notifyAll();
        }

        synchronized void awaitNews(Duration longest) throws InterruptedException {
            if (!woken) {
                MILLISECONDS.timedWait(this, longest.toMillis());
            }
            woken = false;
        }
    }
}
