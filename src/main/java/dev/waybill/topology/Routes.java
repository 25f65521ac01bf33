package dev.waybill.topology;

import dev.waybill.topology.Binder.BindingArguments;
import dev.waybill.topology.TopologySettings.ExchangeSettings;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Works out where the broker takes a message, as far as the configured exchanges and bindings show it. */
record Routes(TopologySettings settings) {
    private static final Set<String> ROUTED_BY_KEY = Set.of("direct", "topic", "fanout");

    /** The message's exchange, and then each alternate exchange that it may fall through to. */
    Set<String> exchangesOnTheWay(String exchange, String routingKey) {
        Set<String> way = new LinkedHashSet<>();
        String next = exchange;
        while (next != null && way.add(next) && !surelyRoutes(next, routingKey)) {
            next = exchange(next).map(ExchangeSettings::alternateExchange).orElse(null);
        }
        return way;
    }

    /** Whether a configured binding of this exchange is certain to match. */
    boolean surelyRoutes(String exchange, String routingKey) {
        return typeOf(exchange).isPresent()
                && settings.queues().stream()
                        .flatMap(queue -> queue.bindings().stream())
                        .anyMatch(binding -> binding.exchange().equals(exchange) && mayMatch(binding, routingKey));
    }

    /** True wherever the routing key does not decide: on a headers exchange, a plugin's, or one owned elsewhere. */
    boolean mayMatch(QueueSettings.Binding binding, String routingKey) {
        return typeOf(binding.exchange()).isEmpty() || keyMatches(binding, routingKey);
    }

    /** The same way, as far as the routing key decides it. */
    Set<String> exchangesSurelyReached(String exchange, String routingKey) {
        Set<String> reached = new LinkedHashSet<>();
        for (String next : exchangesOnTheWay(exchange, routingKey)) {
            reached.add(next);
            if (typeOf(next).isEmpty()) {
                break;
            }
        }
        return reached;
    }

    /** False on a plugin's exchange. One that is owned elsewhere is taken to have the type that the settings give it. */
    boolean keyMatches(QueueSettings.Binding binding, String routingKey) {
        return keyMatches(configuredType(binding), binding.routingKey(), routingKey);
    }

    static boolean keyMatches(String exchangeType, String bindingKey, String routingKey) {
        return switch (exchangeType) {
            case "direct" -> bindingKey.equals(routingKey);
            case "topic" -> topicMatches(words(bindingKey), words(routingKey));
            case "fanout", "headers" -> true;
            default -> false;
        };
    }

    /** True on any exchange but a headers exchange. */
    boolean headersMatch(QueueSettings.Binding binding, Map<String, Object> headers) {
        if (binding.arguments().isEmpty() || !configuredType(binding).equals("headers")) {
            return true;
        }
        return BindingArguments.of(binding).stream().anyMatch(arguments -> headersMatch(arguments, headers));
    }

    /** An argument with no value asks only that the header be there. */
    static boolean headersMatch(Map<String, ?> arguments, Map<String, Object> headers) {
        String rule = Objects.toString(arguments.get("x-match"), "all");
        Stream<Boolean> matches = arguments.entrySet().stream()
                .filter(wanted -> !wanted.getKey().equals("x-match")
                        && (rule.endsWith("-with-x") || !wanted.getKey().startsWith("x-")))
                .map(wanted -> wanted.getValue() == null
                        ? headers.containsKey(wanted.getKey())
                        : wanted.getValue().equals(headers.get(wanted.getKey())));
        return rule.startsWith("any")
                ? matches.anyMatch(Boolean::booleanValue)
                : matches.allMatch(Boolean::booleanValue);
    }

    /** Arguments on a binding to another owner's exchange show that it is a headers exchange. */
    String configuredType(QueueSettings.Binding binding) {
        ExchangeSettings exchange = exchange(binding.exchange()).orElseThrow();
        return exchange.declare() || binding.arguments().isEmpty() ? exchange.type() : "headers";
    }

    private Optional<String> typeOf(String name) {
        return exchange(name)
                .filter(ExchangeSettings::declare)
                .map(ExchangeSettings::type)
                .filter(ROUTED_BY_KEY::contains);
    }

    private Optional<ExchangeSettings> exchange(String name) {
        return settings.exchanges().stream()
                .filter(exchange -> exchange.name().equals(name))
                .findFirst();
    }

    /** In a pattern, * stands for one word and # for any number of them. */
    private static boolean topicMatches(List<String> pattern, List<String> key) {
        // Each number of the key's words that the pattern so far can have matched.
        BitSet matched = new BitSet();
        matched.set(0);
        for (String part : pattern) {
            BitSet next = new BitSet();
            for (int count : matched.stream().toArray()) {
                if (part.equals("#")) {
                    next.set(count, key.size() + 1);
                } else if (count < key.size() && (part.equals("*") || part.equals(key.get(count)))) {
                    next.set(count + 1);
                }
            }
            matched = next;
        }
        return matched.get(key.size());
    }

    private static List<String> words(String key) {
        return key.isEmpty() ? List.of() : List.of(key.split("\\.", -1));
    }
}
