package dev.waybill.broker;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * Keeps the broker connected and the configured exchanges, queues and bindings declared: after each
 * reconnect, when someone notices a deletion, and every few seconds in case nobody does.
 */
@Component
public final class Topology {

    private static final Duration ROUTINE_INTERVAL = Duration.ofSeconds(5);
    private static final Duration URGENT_INTERVAL = Duration.ofMillis(750);
    private static final Logger log = LoggerFactory.getLogger(Topology.class);

    /** A broker that was reconnected to may have been reset, so a declaration counts for one connection. */
    private record Declared(Declaration declaration, Connection publishing) {}

    private final TopologySettings settings;
    private final CachingConnectionFactory consumers;
    private final PublisherConnection publisher;

    private volatile @Nullable Declared declared;
    private volatile @Nullable String unreachable;
    private volatile boolean urgent = true;
    private long checkedAt = System.nanoTime() - ROUTINE_INTERVAL.toNanos();

    Topology(TopologySettings settings, CachingConnectionFactory consumers, PublisherConnection publisher) {
        this.settings = settings;
        this.consumers = consumers;
        this.publisher = publisher;
        consumers.setCloseTimeout(1000);
        consumers.setConnectionNameStrategy(unused -> "waybill-consumer");
    }

    /** Whether the queue exists as it is configured, on a broker that is connected. */
    public boolean isUsable(String queue) {
        Declared current = declared;
        return current != null && current.declaration().isUsable(queue);
    }

    /** Whether the consumers' connection is open, and the topology has been declared over it. */
    public boolean isConnected() {
        Declared current = declared;
        return current != null && current.declaration().isConnected();
    }

    /** Asks for a new pass, because something seems to be missing. */
    public void checkSoon() {
        urgent = true;
    }

    boolean isDeclared() {
        Declared current = declared;
        return current != null && publisher.is(current.publishing());
    }

    /** Why nothing may be sent to this exchange now, or null. A half-bound exchange would confirm too. */
    @Nullable
    Verdict obstacle(String exchange) {
        Declared current = declared;
        return current == null || !publisher.is(current.publishing())
                ? Verdict.outage("RabbitMQ is not connected")
                : current.declaration().obstacle(exchange);
    }

    /** The broker's words, by the exchange, queue or binding that it refused. */
    public Map<String, String> problems() {
        Declared current = declared;
        return current == null ? Map.of() : current.declaration().problems();
    }

    /** Why the last attempt to connect failed, or null. */
    public @Nullable String unreachable() {
        return unreachable;
    }

    @Scheduled(fixedDelay = 50)
    void maintain() {
        boolean soon = urgent || !isDeclared() || !isConnected() || !problems().isEmpty();
        if (System.nanoTime() - checkedAt < (soon ? URGENT_INTERVAL : ROUTINE_INTERVAL).toNanos()) {
            return;
        }
        urgent = false;
        try {
            Connection publishing = publisher.open();
            // Declared over the consumers' connection, which an alarm does not block.
            Declaration declaration =
                    declareOver(requireNonNull(consumers.createConnection().getDelegate()));
            report(declaration);
            declared = new Declared(declaration, publishing);
            unreachable = null;
        } catch (IOException | RuntimeException e) {
            String why = NestedExceptionUtils.getMostSpecificCause(e).toString();
            if (unreachable == null) {
                log.warn("RabbitMQ cannot be reached: {}. Messages wait in the outbox until it can", why);
            }
            declared = null;
            unreachable = why;
        }
        checkedAt = System.nanoTime();
    }

    private Declaration declareOver(Connection connection) throws IOException {
        try {
            return Declaration.of(settings, connection);
        } catch (IOException | RuntimeException e) {
            // A connection that has gone silent would otherwise be kept until its heartbeats are missed.
            connection.abort(500);
            throw e;
        }
    }

    private void report(Declaration declaration) {
        if (declared == null) {
            log.info("Connected to RabbitMQ and declared the topology");
        }
        declaration.problems().forEach((subject, problem) -> {
            if (!problem.equals(problems().get(subject))) {
                log.error(
                        "RabbitMQ refused the {}: {}. Waybill deletes nothing, and tries again each second",
                        subject,
                        problem);
            }
        });
    }
}
