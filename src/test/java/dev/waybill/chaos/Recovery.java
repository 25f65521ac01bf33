package dev.waybill.chaos;

import java.util.EnumMap;
import java.util.Map;
import java.util.stream.LongStream;

/** How long after a fault's end each instance accepted and handled again, and a message was confirmed. */
final class Recovery {
    private Recovery() {}

    /** The longest seconds for each kind. A fault counts only if no other was on before the recovery. */
    static Map<Fault, Double> of(History history) {
        Map<Fault, Double> longest = new EnumMap<>(Fault.class);
        if (history.waybills() == null) {
            return longest;
        }
        for (History.Strike strike : history.strikes()) {
            String queue = strike.fault() == Fault.RECEIVER_OUTAGE ? Site.WEBHOOK_QUEUE : Site.LISTENER_QUEUE;
            long recovered =
                    firstAfter(strike, history.waybills().values().stream().mapToLong(History.Receipt::confirmedAt));
            for (int number = 0; number < Site.INSTANCES; number++) {
                int instance = number;
                recovered = Math.max(
                        recovered,
                        firstAfter(
                                strike,
                                history.posts().stream()
                                        .filter(post -> post.instance() == instance)
                                        .mapToLong(History.Post::acceptedAt)));
                recovered = Math.max(
                        recovered,
                        firstAfter(
                                strike,
                                history.effects().stream()
                                        .filter(run -> run.instance() == instance
                                                && run.queue().equals(queue))
                                        .mapToLong(History.Effect::startedAt)));
            }
            long end = recovered;
            if (strike.fired()
                    && end < Long.MAX_VALUE
                    && history.strikes().stream()
                            .noneMatch(other -> other.until() > strike.until() && other.from() < end)) {
                longest.merge(strike.fault(), (end - strike.until()) / 1000.0, Math::max);
            }
        }
        return longest;
    }

    private static long firstAfter(History.Strike strike, LongStream times) {
        return times.filter(time -> time > strike.until()).min().orElse(Long.MAX_VALUE);
    }
}
