package dev.waybill.topology;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One binding, with all that it takes to tell whether a message follows it. Instances share these as JSON.
 *
 * @param type that of the exchange
 * @param toQueue false if the destination is another exchange
 */
public record Route(
        String exchange, String type, String key, Map<String, Object> arguments, String destination, boolean toQueue) {

    /** The queues that these routes are sure to take a message to. An alternate exchange is not sure to get it. */
    public static Set<String> queuesReached(
            Map<String, List<Route>> byExchange, String exchange, String routingKey, Map<String, Object> headers) {
        Set<String> queues = new HashSet<>();
        Set<String> passed = new HashSet<>(Set.of(exchange));
        for (Deque<String> next = new ArrayDeque<>(passed); !next.isEmpty(); ) {
            for (Route route : byExchange.getOrDefault(next.remove(), List.of())) {
                if (!route.matches(routingKey, headers)) {
                    continue;
                }
                if (route.toQueue) {
                    queues.add(route.destination);
                } else if (passed.add(route.destination)) {
                    next.add(route.destination);
                }
            }
        }
        return queues;
    }

    boolean matches(String routingKey, Map<String, Object> headers) {
        return type.equals("headers")
                ? Routes.headersMatch(arguments, headers)
                : Routes.keyMatches(type, key, routingKey);
    }
}
