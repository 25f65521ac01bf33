package dev.waybill.chaos;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Judges a history by comparing sets of ids. A run fails if an accepted message is lost, misses one of two queues, is changed
 * or ends in the wrong place; if its waybill disagrees with the effects; if a handler ran twice with no fault to excuse it;
 * or if a message is missed though no fault has lost any. {@link OrderCheck} judges the keys, and {@link Recovery} the time
 * until work resumes.
 */
final class Checker {
    /** The longest that a success may be on its way to Redis when a fault strikes: Waybill's timeout, rounded up. */
    private static final long IN_FLIGHT_MILLIS = 3000;

    private static final int LEAST_ACCEPTED = 1000;

    /** A run is decided at its lease, and may start this much later. A record that has been held up can fall in between. */
    private static final long LEASE_TO_START_MILLIS = 100;

    private final History history;
    private final Map<String, History.Post> posts;
    private final Map<String, List<History.Effect>> effects;
    private final Map<String, Long> counts = new LinkedHashMap<>();
    private final List<String> violations = new ArrayList<>();

    Checker(History history) {
        this.history = history;
        this.posts = history.posts().stream().collect(toMap(History.Post::id, post -> post));
        this.effects = history.effects().stream()
                .sorted(Comparator.comparingLong(History.Effect::startedAt))
                .collect(groupingBy(History.Effect::id));
        List<History.Post> accepted =
                history.posts().stream().filter(post -> post.acceptedAt() > 0).toList();
        counts.put("attempted", (long) posts.size());
        counts.put("accepted", (long) accepted.size());
        counts.put("handled", (long) effects.size());
        counts.put("parked", (long) history.parked().size());
        counts.put("dead", (long) history.dead().size());
        forbid(
                "lost",
                accepted.stream()
                        .filter(post -> post.wentThroughTheOutbox() || !isFollowedBy(post, Fault::loses))
                        .map(History.Post::id)
                        .filter(id -> checksums(id).findAny().isEmpty()));
        forbid(
                "lost to one of two queues",
                accepted.stream()
                        .filter(History.Post::wentThroughTheOutbox)
                        // Nobody consumes the witness, so its promise ends at the confirm.
                        .filter(post -> !isFollowedBy(post, fault -> fault == Fault.BROKER_WIPED))
                        .filter(post ->
                                post.queue().equals(Site.WEBHOOK_QUEUE) && post.kind() != History.Kind.UNROUTABLE)
                        .map(History.Post::id)
                        .filter(id -> checksums(id).findAny().isPresent()
                                && !history.witnessed().contains(id)));
        forbid(
                "unexpected",
                Stream.of(effects, history.parked(), history.dead())
                        .flatMap(ends -> ends.keySet().stream())
                        .filter(id -> !posts.containsKey(id))
                        .distinct());
        forbid("changed bodies", idsOf(post -> checksums(post.id()).anyMatch(checksum -> checksum != post.checksum())));
        forbid("wrong ends", idsOf(this::endedWrongly));
        forbid("wrong waybills", idsOf(this::hasWrongWaybill));
        counts.put("repeats that reached a handler", (long) history.effects().size() - effects.size());
        forbid("repeats with no excuse", effects.keySet().stream().filter(this::hasForbiddenRepeat));
        counts.put(
                "handled with an ordering key",
                effects.keySet().stream()
                        .filter(id -> KeyedTraffic.keyOf(id) != null)
                        .count());
        forbid(
                "out of order or overlapping",
                OrderCheck.outOfOrder(history.effects().stream().filter(run -> !isThawedRepeat(run))));
        counts.put(
                "the same, by a frozen instance",
                OrderCheck.outOfOrder(history.effects().stream()).count() - counts.get("out of order or overlapping"));
        if (!history.left().isEmpty()) {
            violations.add("left on the broker: " + history.left());
        }
        requireARealRun(accepted.size());
    }

    private void requireARealRun(int accepted) {
        long fired = history.strikes().stream().filter(History.Strike::fired).count();
        counts.put("faults", fired);
        if (accepted < LEAST_ACCEPTED) {
            violations.add("too little traffic: %d accepted, of at least %d".formatted(accepted, LEAST_ACCEPTED));
        }
        // One fault can leave another nothing to hit, but not most of the time.
        if (fired == 0 || 3 * fired < 2L * history.strikes().size()) {
            violations.add("only %d of %d faults fired"
                    .formatted(fired, history.strikes().size()));
        }
        // These are what a run on a cluster is for.
        history.strikes().stream()
                .filter(strike -> strike.fault().needsACluster() && !strike.fired())
                .forEach(strike -> violations.add(strike.fault() + " did not fire"));
    }

    Map<String, Long> counts() {
        return counts;
    }

    List<String> violations() {
        return violations;
    }

    /** Whether such a fault came after the post. */
    private boolean isFollowedBy(History.Post post, Predicate<Fault> kind) {
        return history.strikes().stream()
                .anyMatch(strike -> strike.until() >= post.notBefore() && kind.test(strike.fault()));
    }

    private void forbid(String name, Stream<String> ids) {
        List<String> found = ids.toList();
        counts.put(name, (long) found.size());
        if (!found.isEmpty()) {
            violations.add("%s: %d, such as %s"
                    .formatted(name, found.size(), found.subList(0, Math.min(5, found.size()))));
        }
    }

    private Stream<String> idsOf(Predicate<History.Post> wrong) {
        return history.posts().stream().filter(wrong).map(History.Post::id);
    }

    private List<History.Effect> runsOf(String id) {
        return effects.getOrDefault(id, List.of());
    }

    /** One for each place where the message has ended up. */
    private Stream<Long> checksums(String id) {
        return Stream.concat(
                runsOf(id).stream().map(History.Effect::checksum),
                Stream.of(history.parked().get(id), history.dead().get(id)).filter(Objects::nonNull));
    }

    private boolean endedWrongly(History.Post post) {
        return runsOf(post.id()).stream()
                        .anyMatch(run -> post.kind() != History.Kind.GOOD
                                || !run.queue().equals(post.queue())
                                || run.startedAt() < post.notBefore())
                || (history.parked().containsKey(post.id()) && post.kind() != History.Kind.UNROUTABLE)
                || (history.dead().containsKey(post.id()) && post.kind() != History.Kind.POISON);
    }

    private boolean hasWrongWaybill(History.Post post) {
        if (history.waybills() == null
                || !post.wentThroughTheOutbox()
                || checksums(post.id()).findAny().isEmpty()) {
            return false;
        }
        String due = effects.containsKey(post.id())
                ? "confirmed handled"
                : history.dead().containsKey(post.id()) ? "confirmed dead" : "parked";
        History.Receipt waybill = history.waybills().get(post.id());
        return waybill == null || !waybill.states().equals(due);
    }

    /**
     * Promise 4. Of two runs, one must have met a fault that kept its success from being recorded. And once a success is
     * recorded no run may start, except on an instance that was frozen on its way into the handler.
     */
    private boolean hasForbiddenRepeat(String id) {
        List<History.Effect> runs = runsOf(id);
        History.Receipt waybill =
                history.waybills() == null ? null : history.waybills().get(id);
        for (int i = 1; i < runs.size(); i++) {
            History.Effect later = runs.get(i);
            boolean thawed = met(later, fault -> fault == Fault.SERVICE_FREEZE);
            boolean afterRecord = waybill != null
                    && waybill.handledAt() > 0
                    && later.startedAt() > waybill.handledAt() + LEASE_TO_START_MILLIS;
            if (!thawed && (afterRecord || !met(runs.get(i - 1), fault -> fault.stopsRecording(later.queue())))) {
                return true;
            }
        }
        return false;
    }

    /**
     * The limit of promise 9: a run that was frozen for longer than its lease ends when its instance thaws, though the
     * message has run again and its key has gone on.
     */
    private boolean isThawedRepeat(History.Effect run) {
        return runsOf(run.id()).stream()
                        .anyMatch(other -> other.instance() != run.instance() && other.endedAt() <= run.endedAt())
                && history.strikes().stream()
                        .anyMatch(strike -> strike.fault() == Fault.SERVICE_FREEZE
                                && strike.instance() == run.instance()
                                && run.endedAt() >= strike.from() + Site.INBOX_LEASE_MILLIS * 3 / 4
                                && run.startedAt() <= strike.until() + IN_FLIGHT_MILLIS);
    }

    private boolean met(History.Effect run, Predicate<Fault> kind) {
        return history.strikes().stream()
                .anyMatch(strike -> kind.test(strike.fault())
                        && (strike.fault().target != Fault.Target.SERVICE || strike.instance() == run.instance())
                        && run.endedAt() >= strike.from() - IN_FLIGHT_MILLIS
                        && run.startedAt() <= strike.until() + IN_FLIGHT_MILLIS);
    }
}
