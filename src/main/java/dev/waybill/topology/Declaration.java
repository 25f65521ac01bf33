package dev.waybill.topology;

import com.rabbitmq.client.AMQP;
import dev.waybill.config.Trouble;
import dev.waybill.message.Message;
import dev.waybill.message.Scope;
import dev.waybill.message.Verdict;
import dev.waybill.topology.BrokerRequests.ChannelRefusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one pass over the configured topology found, and so which messages may be sent. It is not changed afterwards. */
public final class Declaration {
    private final Routes routes;
    private final Map<String, TopologyProblem> problems = new LinkedHashMap<>();
    private final Map<String, Verdict> heldExchanges = new HashMap<>();
    private final Map<QueueSettings.Binding, Verdict> heldBindings = new HashMap<>();
    private final Map<String, Verdict> heldQueues = new HashMap<>();
    private final Set<String> consumableQueues = new HashSet<>();
    private final Set<String> meantToDrop = new HashSet<>();
    private final Map<String, String> deadLetterExchanges = new HashMap<>();

    private final Map<String, Trouble> troubles = new LinkedHashMap<>();

    Declaration(TopologySettings settings) {
        this.routes = new Routes(settings);
    }

    public List<TopologyProblem> problems() {
        return List.copyOf(problems.values());
    }

    List<Trouble> troubles() {
        return List.copyOf(troubles.values());
    }

    /** Whether the queue exists as it is configured. One that drops messages is still consumed, so that it drops fewer. */
    public boolean isConsumable(String queue) {
        return consumableQueues.contains(queue);
    }

    /** Whether the queue also keeps what it confirms. */
    public boolean keepsMessages(String queue) {
        return isConsumable(queue) && !heldQueues.containsKey(queue);
    }

    /** Why this message must not be sent now, or null. Messages that go elsewhere are not held back with it. */
    public @Nullable Verdict obstacle(Message message) {
        if (problems.isEmpty()) {
            return null;
        }
        if (message.exchange().isEmpty()) {
            // The default exchange takes a message to the queue that its routing key names.
            return heldQueues.get(message.routingKey());
        }
        Set<String> way = routes.exchangesOnTheWay(message.exchange(), message.routingKey());
        Stream<Verdict> ofBindings = heldBindings.entrySet().stream()
                .filter(held -> way.contains(held.getKey().exchange()))
                .filter(held -> routes.mayMatch(held.getKey(), message.routingKey()))
                .map(Map.Entry::getValue);
        return Stream.concat(way.stream().map(heldExchanges::get).filter(Objects::nonNull), ofBindings)
                .findFirst()
                .orElse(null);
    }

    /** Whether the settings bind a queue for this message. If the broker returns it, someone has deleted something. */
    public boolean shouldRoute(Message message) {
        return routes.exchangesOnTheWay(message.exchange(), message.routingKey()).stream()
                .anyMatch(exchange -> routes.surelyRoutes(exchange, message.routingKey()));
    }

    /** That of an adopted queue which keeps its own, or null. */
    public @Nullable String deadLetterExchangeOf(String queue) {
        return deadLetterExchanges.get(queue);
    }

    /** Whether it is an adopted queue whose own arguments make it drop messages. */
    public boolean isMeantToDrop(String queue) {
        return meantToDrop.contains(queue);
    }

    void addMeantToDrop(String queue) {
        meantToDrop.add(queue);
    }

    void addDeadLetterExchange(String queue, String exchange) {
        deadLetterExchanges.put(queue, exchange);
    }

    boolean isHeld(String exchange) {
        return heldExchanges.containsKey(exchange);
    }

    void addConsumable(String queue) {
        consumableQueues.add(queue);
    }

    /** For something that holds no message back. */
    void mention(String name, String queue, String problem, String cure) {
        troubles.put(
                name,
                Trouble.Level.NOTABLE
                        .of(Trouble.Subject.BROKER, name, problem, cure)
                        .ofQueue(queue));
    }

    void holdExchange(String exchange, TopologyProblem problem, Verdict.Kind kind) {
        heldExchanges.put(exchange, note(problem, kind, scope -> scope.hasExchange(exchange)));
    }

    void holdQueue(String queue, List<QueueSettings.Binding> bindings, TopologyProblem problem) {
        heldQueues.put(queue, note(problem, Verdict.Kind.HELD, scope -> scope.hasQueue(queue)));
        bindings.forEach(binding -> holdBinding(queue, binding, problem));
    }

    void holdBinding(String queue, QueueSettings.Binding binding, TopologyProblem problem) {
        heldBindings.put(binding, note(problem, Verdict.Kind.HELD, scope -> scope.hasQueue(queue)));
        // A team whose messages wait for another team's queue learns that much, and not the queue's name.
        troubles.put(
                problem.subject() + " on " + binding.exchange(),
                Trouble.Level.STUCK
                        .of(
                                Trouble.Subject.PENDING,
                                "exchange " + binding.exchange(),
                                "Messages of the exchange %s wait for a queue outside this token's limits"
                                        .formatted(binding.exchange()),
                                "A token with no limits sees the cause and the cure")
                        .shownTo(scope -> scope.hasExchange(binding.exchange()) && !scope.hasQueue(queue)));
    }

    private Verdict note(TopologyProblem problem, Verdict.Kind kind, Predicate<Scope> owners) {
        problems.put(problem.subject(), problem);
        troubles.put(
                problem.subject(),
                Trouble.Level.DOWN
                        .of(
                                Trouble.Subject.BROKER,
                                problem.subject(),
                                problem.cause(),
                                problem.cure() + ". Its messages wait until then")
                        .shownTo(owners));
        return new Verdict(kind, problem.cause());
    }

    /**
     * Something on the broker for which messages are held back.
     *
     * @param subject such as "queue orders"
     */
    public record TopologyProblem(String subject, String cause, String cure) {
        static TopologyProblem refused(String subject, ChannelRefusal refusal) {
            String cure = switch (refusal.code()) {
                case AMQP.PRECONDITION_FAILED ->
                    "Drain and delete it, so that Waybill can declare it, or set declare: false if it is owned elsewhere";
                case AMQP.ACCESS_REFUSED -> "Grant Waybill's user the permission";
                case AMQP.NOT_FOUND -> "Have its owner declare it, or start the node that it is on";
                case AMQP.RESOURCE_LOCKED -> "Have its owner declare it as durable and not exclusive";
                default -> "See the broker's log";
            };
            return new TopologyProblem(
                    subject, "RabbitMQ refused the %s: %s".formatted(subject, refusal.words()), cure);
        }

        public String causeAndCure() {
            return cause + ". " + cure;
        }
    }
}
