package dev.waybill.chaos;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * Judges "work resumes within 10 s": how long after a fault's end each instance accepted and handled again, and a message
 * was confirmed. Time in which another fault was on does not count.
 */
final class Recovery {
    /** Traffic must go on for this long after the last fault. */
    static final long LIMIT_MILLIS = 10_000;

    private final History history;
    private final Map<Fault, Double> longestSeconds = new EnumMap<>(Fault.class);
    private final Map<String, long[]> sorted = new HashMap<>();
    private final List<String> violations = new ArrayList<>();

    Recovery(History history) {
        this.history = history;
        if (history.waybills() != null) {
            history.strikes().stream().filter(History.Strike::fired).forEach(this::judge);
        }
    }

    Map<Fault, Double> longestSeconds() {
        return longestSeconds;
    }

    List<String> violations() {
        return violations;
    }

    private void judge(History.Strike strike) {
        judge(
                strike,
                "confirming",
                () -> history.waybills().values().stream().mapToLong(History.Receipt::confirmedAt),
                "");
        String queue = strike.fault() == Fault.RECEIVER_OUTAGE ? Site.WEBHOOK_QUEUE : Site.LISTENER_QUEUE;
        for (int number = 0; number < Site.INSTANCES; number++) {
            int instance = number;
            judge(
                    strike,
                    "accepting on instance " + instance,
                    () -> history.posts().stream()
                            .filter(post -> post.instance() == instance)
                            .mapToLong(History.Post::acceptedAt),
                    "");
            judge(
                    strike,
                    "handling on instance " + instance,
                    () -> history.effects().stream()
                            .filter(run ->
                                    run.instance() == instance && run.queue().equals(queue))
                            .mapToLong(History.Effect::startedAt),
                    queue);
        }
    }

    private void judge(History.Strike strike, String work, Supplier<LongStream> times, String queue) {
        LongStream.of(sorted.computeIfAbsent(
                        work + queue, unused -> times.get().sorted().distinct().toArray()))
                .filter(time -> time > strike.until())
                .findFirst()
                .ifPresentOrElse(
                        resumed -> {
                            long millis = calmMillis(strike.until(), resumed);
                            longestSeconds.merge(strike.fault(), millis / 1000.0, Math::max);
                            if (millis > LIMIT_MILLIS) {
                                violations.add("%s resumed %d ms after %s".formatted(work, millis, strike.fault()));
                            }
                        },
                        () -> violations.add("%s never resumed after %s".formatted(work, strike.fault())));
    }

    private long calmMillis(long from, long until) {
        long calm = 0;
        long calmSince = from;
        for (History.Strike strike : history.strikes().stream()
                .filter(strike -> strike.from() < until)
                .sorted(Comparator.comparingLong(History.Strike::from))
                .toList()) {
            calm += Math.max(0, strike.from() - calmSince);
            calmSince = Math.max(calmSince, strike.until());
        }
        return calm + Math.max(0, until - calmSince);
    }
}
