package dev.waybill.missing;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * Decides, from one look at a queue after another, which of its messages have left it. A queue is first in, first out
 * within a lane, which is one priority. So a message has left once one that was accepted after its confirm has arrived,
 * or once the queue was empty. It may then still be on its way or held by a lost node, and gets {@code missing-after} to
 * turn up. All of that counts only while the broker's consumers can only be those of Waybill's running instances.
 */
final class Evidence {

    /** A look or two may catch a consumer that comes or goes. After this long with no clear look, all begins anew. */
    private static final long LONGEST_BLUR = 3500;

    /** For how long the broker must count more consumers than Waybill can have. */
    private static final long SHARED_AFTER = 3000;

    /**
     * The consumers that Waybill's instances say that they have.
     *
     * @param cancelled those that the broker may still count, since they hold deliveries
     * @param silent those of connections that are no longer reported, which the broker may not have missed yet
     * @param connections changes whenever one comes or goes
     */
    record Ours(long active, long cancelled, long silent, int connections) {
        static final Ours NONE = new Ours(0, 0, 0, 0);

        Ours plus(Ours other) {
            return new Ours(
                    active + other.active,
                    cancelled + other.cancelled,
                    silent + other.silent,
                    connections + other.connections);
        }
    }

    /**
     * What one look has found. Times are Redis's.
     *
     * @param at before the broker was asked
     * @param reached by each lane that has messages to come, when its latest arrival was accepted
     */
    record Look(long at, Map<String, Long> reached, long ready, int consumers, Ours ours) {}

    /**
     * By lane, the time before which all that was expected has left the queue.
     *
     * @param shared whether another consumer may have taken them
     */
    record Gone(Map<String, Long> before, boolean shared) {}

    private record Suspicion(long at, Map<String, Long> before) {}

    private final long missingAfter;
    private final Deque<Suspicion> suspicions = new ArrayDeque<>();
    private long lookedAt;
    private long clearAt;
    private int connections;
    private long crowdedSince = Long.MAX_VALUE;
    private boolean shared;

    Evidence(Duration missingAfter) {
        this.missingAfter = missingAfter.toMillis();
    }

    boolean isShared() {
        return shared;
    }

    Gone after(Look look) {
        Ours ours = look.ours();
        boolean tooMany = look.consumers() > ours.active() + ours.cancelled() + ours.silent();
        // Once more after the other consumer has gone, for what it took since the last look.
        boolean wasShared = shared;
        crowdedSince = !tooMany
                ? Long.MAX_VALUE
                : look.at() - lookedAt > LONGEST_BLUR ? look.at() : Math.min(crowdedSince, look.at());
        lookedAt = look.at();
        shared = tooMany && look.at() - crowdedSince >= SHARED_AFTER;
        if (shared || wasShared) {
            suspicions.clear();
            return new Gone(allBefore(look), true);
        }

        // What a connection held is back in the queue once it has gone.
        if (look.at() - clearAt > LONGEST_BLUR || ours.connections() != connections) {
            suspicions.clear();
        }
        connections = ours.connections();
        Map<String, Long> gone = Map.of();
        // Of the consumers of a quorum queue with a single active one, the broker may count only that.
        if (ours.active() > 0 && look.consumers() > 0 && look.consumers() <= ours.active() + ours.cancelled()) {
            clearAt = look.at();
            suspicions.add(new Suspicion(look.at(), look.ready() == 0 ? allBefore(look) : look.reached()));
            while (look.at() - suspicions.element().at() >= missingAfter) {
                gone = suspicions.remove().before();
            }
        }
        return new Gone(gone, false);
    }

    private static Map<String, Long> allBefore(Look look) {
        Map<String, Long> before = new HashMap<>(look.reached());
        before.replaceAll((lane, reached) -> look.at());
        return before;
    }
}
