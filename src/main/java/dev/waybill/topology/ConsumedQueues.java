package dev.waybill.topology;

import dev.waybill.message.Message;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.ConcurrentLruCache;

/** The queues that have a listener or a webhook on this instance. For those, the promises go on past the confirm. */
public final class ConsumedQueues {
    private record Address(String exchange, String routingKey) {}

    private final Routes routes;
    private final ApplicationTopology application;
    private final Map<String, QueueSettings> byName = new ConcurrentHashMap<>();

    /** The bindings whose key matches, by queue. Outbox asks for every message, and most keys come again. */
    private final ConcurrentLruCache<Address, List<List<QueueSettings.Binding>>> candidates =
            new ConcurrentLruCache<>(1000, this::find);

    ConsumedQueues(TopologySettings settings, ApplicationTopology application) {
        this.application = application;
        this.routes = new Routes(settings);
    }

    public void add(QueueSettings queue) {
        byName.put(queue.name(), queue);
        candidates.clear();
    }

    /** How many of them the settings are sure to route this message to. Its waybill is kept until they have finished. */
    public long countFor(Message message) {
        return candidates.get(new Address(message.exchange(), message.routingKey())).stream()
                .filter(bindings ->
                        bindings.stream().anyMatch(binding -> routes.headersMatch(binding, message.headers())))
                .count();
    }

    /** Those of them that get such a message, by the settings or by the application's own bindings. */
    public List<String> namesFor(String exchange, String routingKey, Map<String, Object> headers) {
        return byName.values().stream()
                .filter(queue -> isBound(queue, exchange, routingKey, headers))
                .map(QueueSettings::name)
                .sorted()
                .toList();
    }

    /** The same for any one queue. The headers are asked for only if a binding may look at them. */
    public boolean gets(
            QueueSettings queue, String exchange, String routingKey, Supplier<Map<String, Object>> headers) {
        return isBound(queue, exchange, routingKey, Map.of())
                || (routesTo(queue).stream().anyMatch(route -> route.type().equals("headers"))
                        && isBound(queue, exchange, routingKey, headers.get()));
    }

    private boolean isBound(QueueSettings queue, String exchange, String routingKey, Map<String, Object> headers) {
        Set<String> way = routes.exchangesSurelyReached(exchange, routingKey);
        return (exchange.isEmpty() ? Set.of(routingKey) : application.queuesFor(exchange, routingKey, headers))
                        .contains(queue.name())
                || queue.bindings().stream()
                        .anyMatch(binding -> way.contains(binding.exchange())
                                && routes.keyMatches(binding, routingKey)
                                && routes.headersMatch(binding, headers));
    }

    public Collection<QueueSettings> all() {
        return byName.values();
    }

    /** The ways to this queue: by its name, by the settings, and by the application's own bindings. */
    public List<Route> routesTo(QueueSettings queue) {
        String name = queue.name();
        Stream<Route> configured = queue.bindings().stream()
                .flatMap(binding -> Binder.BindingArguments.of(binding).stream()
                        .map(arguments -> new Route(
                                binding.exchange(),
                                routes.configuredType(binding),
                                binding.routingKey(),
                                arguments,
                                name,
                                true)));
        return Stream.of(
                        Stream.of(new Route("", "direct", name, Map.of(), name, true)),
                        configured,
                        application.routesTo(name))
                .flatMap(each -> each)
                .toList();
    }

    public boolean contains(String queue) {
        return byName.containsKey(queue);
    }

    private List<List<QueueSettings.Binding>> find(Address address) {
        Set<String> way = routes.exchangesSurelyReached(address.exchange(), address.routingKey());
        return byName.values().stream()
                .map(queue -> queue.bindings().stream()
                        .filter(binding ->
                                way.contains(binding.exchange()) && routes.keyMatches(binding, address.routingKey()))
                        .toList())
                .filter(bindings -> !bindings.isEmpty())
                .toList();
    }
}
