package dev.waybill.topology;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.config.BrokerConnector;
import dev.waybill.message.Text;
import dev.waybill.topology.LossRisk.QueueSetup;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.core.Binding;
import org.springframework.amqp.core.Declarable;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.Exchange;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * The application's own {@code Queue}, {@code Exchange} and {@code Binding} beans. Its {@code RabbitAdmin} goes on declaring
 * them. Spring's containers and templates would prompt it to, and where Waybill has taken their place, this does.
 */
public final class ApplicationTopology {

    private record Declared(
            Map<String, Exchange> exchanges,
            Map<String, List<Route>> routes,
            List<Route> declaredRoutes,
            Set<String> lastingQueues) {}

    private final ListableBeanFactory beans;
    private final BrokerConnector broker;

    /** Not before the start, when all beans are there. */
    private final Supplier<Declared> declared = SingletonSupplier.of(this::read);

    private final AtomicBoolean somethingIsMissing = new AtomicBoolean();
    private volatile boolean reliedOn;

    ApplicationTopology(ListableBeanFactory beans, BrokerConnector broker, TopologySettings settings) {
        this.beans = beans;
        this.broker = broker;
        this.reliedOn = settings.given().adopt();
    }

    /** Whether the queue outlives the connection that has declared it. */
    public static boolean isLasting(Queue queue) {
        return !queue.isExclusive() && !queue.isAutoDelete() && !queue.getName().isEmpty();
    }

    public Optional<Queue> queue(String name) {
        return all(Queue.class).filter(queue -> queue.getName().equals(name)).findFirst();
    }

    /** For a listener that declares its own queue. */
    public void relyOn() {
        reliedOn = true;
    }

    /** The lasting queues that the beans are sure to route this message to. */
    public Set<String> queuesFor(String exchange, String routingKey, Map<String, Object> headers) {
        if (!reliedOn) {
            return Set.of();
        }
        Set<String> queues = new HashSet<>();
        if (exchange.isEmpty()) {
            queues.add(routingKey);
        } else {
            follow(exchange, routingKey, headers, new HashSet<>(), queues);
        }
        queues.retainAll(declared.get().lastingQueues());
        return queues;
    }

    /** The bindings of this queue, and all between exchanges. */
    Stream<Route> routesTo(String queue) {
        return !reliedOn
                ? Stream.empty()
                : declared.get().declaredRoutes().stream()
                        .filter(route -> !route.toQueue() || route.destination().equals(queue));
    }

    /** Has the next pass declare all the beans again. */
    void doubt() {
        somethingIsMissing.set(true);
    }

    /** Returns once the beans are declared. An admin does that whenever its connection is new. */
    void declare(Declaration found) {
        if (!reliedOn) {
            return;
        }
        boolean again = somethingIsMissing.getAndSet(false);
        for (RabbitAdmin admin :
                beans.getBeansOfType(RabbitAdmin.class, false, false).values()) {
            var connections = admin.getRabbitTemplate().getConnectionFactory();
            try {
                if (admin.isAutoStartup() && broker.isReachedBy(connections)) {
                    connections.createConnection().close();
                    if (again) {
                        admin.initialize();
                    }
                }
            } catch (AmqpException e) {
                doubt();
                found.mention(
                        "the application's declarations",
                        "",
                        "The application's own queues, exchanges and bindings cannot be declared (%s)"
                                .formatted(Text.oneLine(NestedExceptionUtils.getMostSpecificCause(e)
                                        .toString())),
                        "Waybill tries again every few seconds");
            }
        }
    }

    /** Empty where no bean declares it. */
    Optional<QueueSetup> setupOf(String name) {
        return queue(name).filter(Queue::shouldDeclare).map(queue -> {
            Map<String, String> arguments = new HashMap<>();
            queue.getArguments()
                    .forEach((key, value) -> arguments.put(key.replaceFirst("^x-", ""), String.valueOf(value)));
            return new QueueSetup(queue.isDurable(), queue.isAutoDelete(), arguments, Map.of(), 0);
        });
    }

    private void follow(
            String name, String routingKey, Map<String, Object> headers, Set<String> passed, Set<String> queues) {
        Exchange exchange = declared.get().exchanges().get(name);
        if (!passed.add(name)) {
            return;
        }
        List<Route> matching = declared.get().routes().getOrDefault(name, List.of()).stream()
                .filter(route -> route.matches(routingKey, headers))
                .toList();
        for (Route route : matching) {
            if (route.toQueue()) {
                queues.add(route.destination());
            } else {
                follow(route.destination(), routingKey, headers, passed, queues);
            }
        }
        if (matching.isEmpty()
                && exchange != null
                && exchange.getArguments().get("alternate-exchange") instanceof String alternate) {
            follow(alternate, routingKey, headers, passed, queues);
        }
    }

    /** An equal key matches on any exchange that routes by key, so one with no bean is taken for direct. */
    private static Route routeOf(Binding binding, Map<String, Exchange> exchanges) {
        String name = String.valueOf(binding.getExchange());
        Exchange exchange = exchanges.get(name);
        return new Route(
                name,
                exchange == null ? "direct" : exchange.getType(),
                requireNonNullElse(binding.getRoutingKey(), ""),
                new TreeMap<>(binding.getArguments()),
                String.valueOf(binding.getDestination()),
                binding.isDestinationQueue());
    }

    private Declared read() {
        Map<String, Exchange> exchanges = all(Exchange.class)
                .collect(Collectors.toMap(Exchange::getName, exchange -> exchange, (first, second) -> first));
        return new Declared(
                exchanges,
                all(Binding.class)
                        .map(binding -> routeOf(binding, exchanges))
                        .collect(Collectors.groupingBy(Route::exchange)),
                all(Binding.class)
                        .filter(Binding::shouldDeclare)
                        .map(binding -> routeOf(binding, exchanges))
                        .toList(),
                all(Queue.class)
                        .filter(ApplicationTopology::isLasting)
                        .map(Queue::getName)
                        .collect(Collectors.toSet()));
    }

    private <T extends Declarable> Stream<T> all(Class<T> type) {
        return Stream.concat(
                beans.getBeansOfType(type, false, false).values().stream(),
                beans.getBeansOfType(Declarables.class, false, false).values().stream()
                        .flatMap(several -> several.getDeclarablesByType(type).stream()));
    }
}
