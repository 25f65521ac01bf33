package dev.waybill.inbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** The deliveries of one queue that have arrived and have no lease yet, in the order in which to try them. */
final class WaitingLine {
    private final Deque<Delivery> ready = new ArrayDeque<>();
    private final SetAside setAside;
    private final OutageRule outages;

    WaitingLine(SetAside setAside, OutageRule outages) {
        this.setAside = setAside;
        this.outages = outages;
    }

    synchronized void add(Delivery delivery) {
        ready.add(delivery);
        notifyAll();
    }

    /** For one that was taken and did not run. It keeps its place. */
    synchronized void addAgain(Delivery delivery) {
        ready.addFirst(delivery);
        notifyAll();
    }

    /** For one that the inbox cannot lease now. */
    synchronized void addForLater(Delivery delivery) {
        setAside.addForLater(delivery);
    }

    /** Takes up to this many, after a short wait if there are none. During an outage it gives only probes. */
    synchronized List<Delivery> take(int room) throws InterruptedException {
        List<Delivery> group = takeNow(room);
        if (group.isEmpty()) {
            TimeUnit.MILLISECONDS.timedWait(this, ready.isEmpty() && setAside.isEmpty() ? 1000 : 10);
        }
        return group;
    }

    synchronized List<Delivery> takeNow(int room) {
        setAside.returnWhatIsDue(ready);
        List<Delivery> group = new ArrayList<>();
        while (group.size() < room && !ready.isEmpty()) {
            if (setAside.offer(ready.element())) {
                ready.remove();
            } else if (outages.mayTryAnother()) {
                group.add(ready.remove());
            } else {
                break;
            }
        }
        if (group.size() < room) {
            setAside.takeProbe().ifPresent(group::add);
        }
        return group;
    }

    /** Takes out one that cannot run now, unless others are still to be tried. */
    synchronized Optional<Delivery> removeOneSetAside() {
        return ready.isEmpty() ? setAside.removeOldest() : Optional.empty();
    }

    synchronized List<Delivery> removeIf(Predicate<Delivery> condition) {
        List<Delivery> removed = new ArrayList<>();
        Predicate<Delivery> removing = delivery -> condition.test(delivery) && removed.add(delivery);
        ready.removeIf(removing);
        setAside.removeIf(removing);
        return removed;
    }

    /** The waiting deliveries that cannot be tried now. The {@link WaitingLine} that owns it does the locking. */
    static final class SetAside {
        private static final long SHORTEST_WAIT = MILLISECONDS.toNanos(25);
        private static final long LONGEST_WAIT = SECONDS.toNanos(1);

        private record Later(Delivery delivery, long dueAt) {}

        private final LongSupplier clock;
        private final OutageRule outages;
        private final Predicate<Delivery> mustWait;

        /** Those that the receiver has turned away since its last success, oldest first. */
        private final Deque<Delivery> turnedAway = new ArrayDeque<>();

        private final Queue<Later> later =
                new PriorityQueue<>((one, other) -> Long.signum(one.dueAt() - other.dueAt()));

        SetAside(LongSupplier clock, OutageRule outages, Predicate<Delivery> mustWait) {
            this.clock = clock;
            this.outages = outages;
            this.mustWait = mustWait;
        }

        /** Takes the delivery if it has to wait, and says so. */
        boolean offer(Delivery delivery) {
            if (mustWait.test(delivery)) {
                addForLater(delivery);
                return true;
            }
            return outages.wasTurnedAway(delivery.identity().fingerprint()) && turnedAway.add(delivery);
        }

        /** The longer it has been here, the less often it is asked about. */
        void addForLater(Delivery delivery) {
            long now = clock.getAsLong();
            later.add(new Later(
                    delivery, now + Math.min(SHORTEST_WAIT + (now - delivery.arrivedAt()) / 4, LONGEST_WAIT)));
        }

        void returnWhatIsDue(Deque<Delivery> ready) {
            while (!later.isEmpty() && clock.getAsLong() - later.element().dueAt() >= 0) {
                ready.add(later.remove().delivery());
            }
            while (!turnedAway.isEmpty()
                    && !outages.wasTurnedAway(turnedAway.element().identity().fingerprint())) {
                ready.add(turnedAway.remove());
            }
        }

        /** One by which to see whether the receiver is back, if that is due. */
        Optional<Delivery> takeProbe() {
            return !turnedAway.isEmpty() && outages.mayProbe() ? Optional.of(turnedAway.remove()) : Optional.empty();
        }

        Optional<Delivery> removeOldest() {
            return Optional.ofNullable(turnedAway.poll())
                    .or(() -> Optional.ofNullable(later.poll()).map(Later::delivery));
        }

        void removeIf(Predicate<Delivery> condition) {
            turnedAway.removeIf(condition);
            later.removeIf(entry -> condition.test(entry.delivery()));
        }

        boolean isEmpty() {
            return turnedAway.isEmpty() && later.isEmpty();
        }
    }
}
