package dev.waybill.topology;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import dev.waybill.config.Trouble;
import dev.waybill.message.Digest;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.Refusal;
import dev.waybill.message.Verdict;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.BrokerRequests.ChannelRefusal;
import dev.waybill.topology.Declaration.TopologyProblem;
import dev.waybill.topology.TopologySettings.ExchangeSettings;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Makes one pass over the configured exchanges, queues and bindings. A refusal stops only its own step. */
public final class Declarer {

    private final TopologySettings settings;
    private final QueueDeclarer queues;
    private final Binder binder;
    private final ExchangeRebuilds rebuilds;
    private final ApplicationTopology application;

    /** Exchanges of other owners that were gone, and so come back without Waybill's bindings. */
    private final Set<String> unbound = ConcurrentHashMap.newKeySet();

    private volatile List<TopologyProblem> problems = List.of();
    private volatile List<Trouble> troubles = List.of();

    Declarer(
            TopologySettings settings,
            QueueDeclarer queues,
            ExchangeRebuilds rebuilds,
            ApplicationTopology application) {
        this.application = application;
        this.settings = settings;
        this.queues = queues;
        this.binder = new Binder(settings.queues());
        this.rebuilds = rebuilds;
    }

    /** Throws when the connection fails. One thread at a time may call it. */
    public Declaration declare(Connection connection) throws IOException {
        Declaration found = pass(connection);
        if (binder.hasDoubts()) {
            // At once, or another instance could finish a rebuild that leaves such a binding as it is.
            found = pass(connection);
        }
        problems = found.problems();
        troubles = found.troubles();
        return found;
    }

    private Declaration pass(Connection connection) throws IOException {
        Declaration found = new Declaration(settings);
        application.declare(found);
        Map<String, String> begun = rebuilds.unfinished();
        try (BrokerRequests broker = new BrokerRequests(connection)) {
            // Queues first: they take long to make, and an exchange is half bound until all of them are there.
            queues.declareAll(broker, found);
            for (ExchangeSettings exchange : settings.exchanges()) {
                declareExchange(exchange, broker, found, begun);
            }
            binder.bindAll(broker, found);
        }
        begun.keySet().removeIf(found::isHeld);
        rebuilds.finish(begun);
        return found;
    }

    /** Notes that a sender found this exchange gone, which a pass may miss if its owner is quick to make it again. */
    public void wasMissing(String exchange) {
        if (settings.exchanges().stream().anyMatch(known -> known.name().equals(exchange))) {
            unbound.add(exchange);
        }
        application.doubt();
    }

    /** Notes that the broker has returned this message. True if one of the application's own bindings must be missing. */
    public boolean wasReturned(Message message) {
        boolean missing = message.header(Headers.SENDER) != null && message.header(Headers.IF_UNROUTABLE) == null;
        if (missing) {
            application.doubt();
        }
        return missing;
    }

    /** Those that the last pass found. */
    public List<TopologyProblem> problems() {
        return problems;
    }

    /** The same for people, with what holds no message back. */
    public List<Trouble> troubles() {
        return troubles;
    }

    private void declareExchange(
            ExchangeSettings exchange, BrokerRequests broker, Declaration found, Map<String, String> begun)
            throws IOException {
        String name = exchange.name();
        String subject = "exchange " + name;
        ChannelRefusal refusal = broker.attempt(channel -> channel.exchangeDeclarePassive(name));
        boolean missing = refusal != null && refusal.isNotFound();
        if (missing && !exchange.declare()) {
            unbound.add(name);
            found.holdExchange(name, TopologyProblem.refused(subject, requireNonNull(refusal)), Verdict.Kind.REFUSED);
            if (!begun.containsKey(name)) {
                // Its owner may bring it back at any moment, and an instance that never missed it would send to it.
                rebuilds.beginIfRedisAnswers(name);
            }
            return;
        }
        if (missing || binder.hasDoubtsAbout(name) || (!exchange.declare() && unbound.contains(name))) {
            try {
                begun.putAll(rebuilds.begin(name));
                unbound.remove(name);
            } catch (Refusal redisIsAway) {
                String cause = "The %s has to be bound anew, and other instances cannot be told: %s"
                        .formatted(subject, redisIsAway.detail());
                found.holdExchange(name, new TopologyProblem(subject, cause, "Restore Redis"), Verdict.Kind.HELD);
                return;
            }
        }
        // Also for one that is there: someone may have made it again with another type.
        if (exchange.declare()) {
            String alternate = exchange.alternateExchange();
            Map<String, Object> arguments = alternate == null ? Map.of() : Map.of("alternate-exchange", alternate);
            refusal = broker.attempt(channel -> channel.exchangeDeclare(name, exchange.type(), true, false, arguments));
        }
        if (refusal != null) {
            found.holdExchange(name, TopologyProblem.refused(subject, refusal), Verdict.Kind.HELD);
        }
    }

    /**
     * Tells all instances when an exchange is being made anew. Between its first binding and its last, the broker confirms
     * a message that only some of its queues get, and an instance that never saw the exchange gone cannot know. So a
     * rebuild is noted in Redis before it begins, and {@code confirm.lua} takes no confirm of a message that was leased
     * before it ended. That message is sent again.
     */
    static final class ExchangeRebuilds {
        private static final Script BEGIN = Script.named("topology/begin-rebuild");
        private static final Script FINISH = Script.named("topology/finish-rebuild");
        private static final Script UNFINISHED = Script.named("topology/unfinished-rebuilds");

        private final Store store;
        private final TopologySettings settings;

        ExchangeRebuilds(Store store, TopologySettings settings) {
            this.store = store;
            this.settings = settings;
        }

        /** Returns the token by which to finish, for each exchange that it affects. Throws a {@link Refusal} while Redis is away. */
        Map<String, String> begin(String exchange) {
            Map<String, String> tokens = new HashMap<>();
            for (String source : sourcesOf(exchange)) {
                String token = Digest.random();
                for (int partition = 0; partition < store.partitions().count(); partition++) {
                    store.askReplicated(BEGIN, partition, source, token);
                }
                tokens.put(source, token);
            }
            return tokens;
        }

        void beginIfRedisAnswers(String exchange) {
            try {
                begin(exchange);
            } catch (Refusal redisIsAway) {
                // The next pass tries again.
            }
        }

        /** The token of each exchange whose rebuild has not ended, perhaps because its instance has died. */
        Map<String, String> unfinished() {
            Map<String, String> tokens = new HashMap<>();
            try {
                store.askAll(UNFINISHED)
                        .forEach(partition -> tokens.putAll(partition.fields().all()));
            } catch (Refusal redisIsAway) {
                // No confirm is recorded meanwhile either, and a later pass finds them.
            }
            return tokens;
        }

        /** Ends these rebuilds, but for one that another instance has begun again since its token was read. */
        void finish(Map<String, String> tokens) {
            try {
                tokens.forEach((exchange, token) -> store.askAll(FINISH, exchange, token));
            } catch (Refusal redisIsAway) {
                // They stay unfinished, and the next pass of any instance ends them.
            }
        }

        /** The exchanges whose messages can pass through this one: itself, and those that fall back on it. */
        private Set<String> sourcesOf(String exchange) {
            Set<String> sources = new HashSet<>(Set.of(exchange));
            for (int depth = 1; depth < settings.exchanges().size(); depth++) {
                settings.exchanges().stream()
                        .filter(other -> sources.contains(other.alternateExchange()))
                        .forEach(other -> sources.add(other.name()));
            }
            return sources;
        }
    }
}
