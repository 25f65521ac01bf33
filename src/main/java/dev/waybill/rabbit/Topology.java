package dev.waybill.rabbit;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.config.BrokerConnector;
import dev.waybill.config.Schedules;
import dev.waybill.message.Message;
import dev.waybill.message.Verdict;
import dev.waybill.topology.BrokerRequests.ChannelRefusal;
import dev.waybill.topology.Declaration;
import dev.waybill.topology.Declarer;
import dev.waybill.topology.TopologySettings;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.annotation.Scheduled;

/**
 * Keeps the broker connected and the configured exchanges, queues and bindings declared: after each
 * reconnect, when someone notices a deletion, and every few seconds in case nobody does.
 */
public final class Topology {

    private static final Duration ROUTINE_INTERVAL = Duration.ofSeconds(5);
    private static final Duration URGENT_INTERVAL = Duration.ofMillis(750);
    private static final Logger log = LoggerFactory.getLogger(Topology.class);

    private final Declarer declarer;
    private final CachingConnectionFactory consumers;
    private final PublisherConnection publisher;

    private final TopologySettings settings;
    private final SendClearance clearance;
    private volatile @Nullable String unreachable;
    private volatile boolean urgent = true;
    private long checkedAt = System.nanoTime() - ROUTINE_INTERVAL.toNanos();

    Topology(
            TopologySettings settings,
            Declarer declarer,
            SendClearance clearance,
            BrokerConnector broker,
            PublisherConnection publisher) {
        this.declarer = declarer;
        this.clearance = clearance;
        this.settings = settings;
        this.consumers = broker.shared();
        this.publisher = publisher;
    }

    /** Whether the queue exists as it is configured, on a broker that is connected. */
    public boolean isUsable(String queue) {
        SendClearance.Declared current = clearance.declared;
        return current != null
                && current.consuming().isOpen()
                && current.declaration().isConsumable(queue);
    }

    /** Whether it is usable, and is not known to drop messages. */
    public boolean keepsMessages(String queue) {
        SendClearance.Declared current = clearance.declared;
        return current != null
                && current.consuming().isOpen()
                && current.declaration().keepsMessages(queue);
    }

    /** The dead-letter exchange of an adopted queue that keeps its own, or null. */
    public @Nullable String deadLetterExchangeOf(String queue) {
        SendClearance.Declared current = clearance.declared;
        return current == null ? null : current.declaration().deadLetterExchangeOf(queue);
    }

    /** What the last pass has found, while the broker is connected. */
    public Optional<Declaration> declaration() {
        return Optional.ofNullable(clearance.declared).map(SendClearance.Declared::declaration);
    }

    /** Whether the consumers' connection is open, and the topology has been declared over it. */
    public boolean isConnected() {
        SendClearance.Declared current = clearance.declared;
        return current != null && current.consuming().isOpen();
    }

    /** Asks for a new pass, because something seems to be missing. */
    public void checkSoon() {
        urgent = true;
    }

    boolean isDeclared() {
        return clearance.isConnected();
    }

    /** The verdict on a message that was sent to a missing exchange. It spends no attempt if Waybill can make that again. */
    Verdict exchangeIsMissing(String exchange, ChannelRefusal refusal) {
        boolean own = settings.exchanges().stream()
                .anyMatch(known -> known.declare() && known.name().equals(exchange));
        Verdict verdict = new Verdict(own ? Verdict.Kind.HELD : Verdict.Kind.REFUSED, refusal.words());
        declarer.wasMissing(exchange);
        clearance.missing.put(exchange, verdict);
        checkSoon();
        return verdict;
    }

    /** A return is not the message's fault if a configured binding or queue is gone, which the next pass mends. */
    Verdict returned(Message message, Verdict verdict) {
        SendClearance.Declared current = clearance.declared;
        if (current == null || !current.declaration().shouldRoute(message)) {
            if (declarer.wasReturned(message)) {
                checkSoon();
            }
            return verdict;
        }
        checkSoon();
        return new Verdict(Verdict.Kind.HELD, verdict.detail());
    }

    /** The cause and the cure, by the exchange, queue or binding for which messages are held back. */
    public Map<String, String> problems() {
        Map<String, String> problems = new LinkedHashMap<>();
        if (clearance.declared != null) {
            declarer.problems().forEach(problem -> problems.put(problem.subject(), problem.causeAndCure()));
        }
        return problems;
    }

    /** Why the last attempt to connect failed, or null. */
    public @Nullable String unreachable() {
        return unreachable;
    }

    @Scheduled(fixedDelay = 50, scheduler = Schedules.NAME)
    void maintain() {
        boolean soon = urgent || !isDeclared() || !isConnected() || !problems().isEmpty();
        if (System.nanoTime() - checkedAt < (soon ? URGENT_INTERVAL : ROUTINE_INTERVAL).toNanos()) {
            return;
        }
        urgent = false;
        try {
            declare();
            unreachable = null;
        } catch (IOException | AmqpException | ShutdownSignalException e) {
            String why = NestedExceptionUtils.getMostSpecificCause(e).toString();

            clearance.declared = null;
            unreachable = why;
        } catch (RuntimeException | Error own) {
            if (!own.toString().equals(unreachable)) {
                log.error("The topology could not be declared. Messages wait in the outbox until it can", own);
            }
            clearance.declared = null;
            unreachable = own.toString();
        }
        checkedAt = System.nanoTime();
    }

    private void declare() throws IOException {
        Connection publishing = publisher.open();
        // Declared over the consumers' connection, which an alarm does not block.
        Connection consuming = requireNonNull(consumers.createConnection().getDelegate());
        Set<String> reported = Set.copyOf(clearance.missing.keySet());
        Declaration declaration;
        try {
            declaration = declarer.declare(consuming);
        } catch (IOException e) {
            // A connection that has gone silent would otherwise be kept until its heartbeats are missed.
            consuming.abort(500);
            throw e;
        }
        if (clearance.declared == null) {
            log.info("Connected to RabbitMQ and declared the topology");
        }
        clearance.declared = new SendClearance.Declared(declaration, publishing, consuming);
        clearance.missing.keySet().removeAll(reported);
    }

    /**
     * Says whether a message may be sent now, by what {@link Topology} has last found. The broker confirms even a message that
     * its queue later drops, so such a message must be held back before it is sent.
     */
    static final class SendClearance {
        /** A broker that was reconnected to may have been reset, so a declaration counts for one connection. */
        record Declared(Declaration declaration, Connection publishing, Connection consuming) {}

        /** Exchanges that a sender has found gone, until the next declaration has dealt with them. */
        final Map<String, Verdict> missing = new ConcurrentHashMap<>();

        volatile @Nullable Declared declared;

        boolean isConnected() {
            Declared current = declared;
            return current != null && current.publishing().isOpen();
        }

        /** Why the message must not be sent, or null. */
        @Nullable
        Verdict obstacle(Message message) {
            Declared current = declared;
            if (current == null || !current.publishing().isOpen()) {
                return Verdict.outage("RabbitMQ is not connected");
            }
            Verdict gone = missing.get(message.exchange());
            return gone != null ? gone : current.declaration().obstacle(message);
        }
    }
}
