package dev.waybill.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One pass over the configured topology, and what the broker refused in it. A refusal stops only its own step. */
final class Declaration {

    private interface Step {
        void run(Channel channel) throws IOException;
    }

    private final Connection connection;
    private final Map<String, String> problems = new LinkedHashMap<>();
    private final Map<String, Verdict> obstacles = new HashMap<>();
    private final Set<String> usableQueues = new HashSet<>();
    private Channel channel;

    private Declaration(Connection connection) throws IOException {
        this.connection = connection;
        this.channel = connection.createChannel();
    }

    /** Throws when the connection fails. */
    static Declaration of(TopologySettings settings, Connection connection) throws IOException {
        Declaration declaration = new Declaration(connection);
        try {
            declaration.declare(settings);
        } finally {
            declaration.channel.abort();
        }
        return declaration;
    }

    /** The broker's words, by the exchange, queue or binding that it refused. */
    Map<String, String> problems() {
        return Collections.unmodifiableMap(problems);
    }

    @Nullable
    Verdict obstacle(String exchange) {
        return obstacles.get(exchange);
    }

    boolean isUsable(String queue) {
        return usableQueues.contains(queue) && isConnected();
    }

    boolean isConnected() {
        return connection.isOpen();
    }

    private void declare(TopologySettings settings) throws IOException {
        for (ExchangeSettings exchange : settings.exchanges()) {
            declareExchange(exchange);
        }
        if (!settings.queues().isEmpty()) {
            declareQueue(settings.deadLetterQueue(), QueueArguments.deadLetters());
        }
        for (QueueSettings queue : settings.queues()) {
            declareQueue(queue.name(), queue.declare() ? QueueArguments.work(settings.deadLetterQueue()) : null);
            for (Duration delay : new LinkedHashSet<>(queue.retryDelays())) {
                declareQueue(queue.retryQueue(delay), QueueArguments.retry(queue.name(), delay));
            }
            // A queue with other arguments is bound all the same, so that it misses nothing.
            for (QueueSettings.Binding binding : queue.bindings()) {
                bind(queue.name(), binding);
            }
        }
        holdBackAlternates(settings.exchanges());
    }

    private void declareExchange(ExchangeSettings exchange) throws IOException {
        String name = exchange.name();
        String alternate = exchange.alternateExchange();
        Map<String, Object> arguments = alternate == null ? Map.of() : Map.of("alternate-exchange", alternate);
        String problem = attempt("exchange " + name, open -> {
            if (exchange.declare()) {
                open.exchangeDeclare(name, exchange.type(), true, false, arguments);
            } else {
                open.exchangeDeclarePassive(name);
            }
        });
        if (problem != null) {
            // Refused from here, not by sending: if the exchange came back unbound, a send would be confirmed.
            boolean missing = !exchange.declare() && problem.startsWith(AMQP.NOT_FOUND + " ");
            obstacles.put(name, new Verdict(missing ? Verdict.Kind.REFUSED : Verdict.Kind.HELD, problem));
        }
    }

    private void declareQueue(String name, @Nullable Map<String, Object> arguments) throws IOException {
        String problem = attempt("queue " + name, open -> {
            if (arguments == null) {
                open.queueDeclarePassive(name);
            } else {
                open.queueDeclare(name, true, false, false, arguments);
            }
        });
        if (problem == null) {
            usableQueues.add(name);
        }
    }

    private void bind(String queue, QueueSettings.Binding binding) throws IOException {
        String problem = attempt(
                "binding of " + queue + " to " + binding.exchange(),
                open -> open.queueBind(
                        queue, binding.exchange(), binding.routingKey(), new HashMap<>(binding.arguments())));
        if (problem != null) {
            obstacles.putIfAbsent(binding.exchange(), new Verdict(Verdict.Kind.HELD, problem));
        }
    }

    /** An exchange routes through its alternate, so it is only as complete as that one is. */
    private void holdBackAlternates(List<ExchangeSettings> exchanges) {
        for (int depth = 0; depth < exchanges.size(); depth++) {
            for (ExchangeSettings exchange : exchanges) {
                Verdict obstacle = obstacles.get(exchange.alternateExchange());
                if (obstacle != null && obstacle.kind() == Verdict.Kind.HELD) {
                    obstacles.putIfAbsent(exchange.name(), obstacle);
                }
            }
        }
    }

    private @Nullable String attempt(String subject, Step step) throws IOException {
        try {
            step.run(channel);
            return null;
        } catch (IOException e) {
            AMQP.Channel.Close refusal = Refusals.of(channel.getCloseReason());
            String problem = refusal == null ? "the broker did not answer" : Refusals.words(refusal);
            Channel failed = channel;
            // This throws if the fault was the connection's and not the step's.
            channel = connection.createChannel();
            failed.abort();
            problems.put(subject, problem);
            return problem;
        }
    }
}
