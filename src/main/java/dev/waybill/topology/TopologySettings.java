package dev.waybill.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.message.Require;
import dev.waybill.message.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The exchanges and queues that Waybill declares, and the queues that it has adopted. */
public final class TopologySettings {

    /**
     * The exchanges and queues, as the settings have them.
     *
     * @param enabled false to start the application without Waybill
     * @param adopt true to take over the application's own listeners and RabbitTemplates, with the queues that they have
     * @param namespace starts every Redis key and the name of the dead-letter queue
     * @param exchanges those that callers may publish to and queues may be bound to; the first is the default
     * @param queues those that Waybill declares, and consumes where they have a listener or a webhook
     */
    @ConfigurationProperties("waybill")
    public record Given(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("false") boolean adopt,
            @DefaultValue("waybill") String namespace,
            @DefaultValue List<ExchangeSettings> exchanges,
            @DefaultValue List<QueueEntry> queues,
            @DefaultValue QueueEntry.Defaults defaults) {}

    private final Given given;
    private final List<ExchangeSettings> exchanges;
    private volatile List<QueueSettings> queues;

    TopologySettings(Given given) {
        this.given = given;
        this.exchanges = given.exchanges().isEmpty()
                ? List.of(new ExchangeSettings("waybill", "topic", null, true))
                : given.exchanges();
        this.queues = given.queues().stream()
                .map(entry -> entry.with(given.defaults()))
                .toList();
        Set<String> exchangeNames = new HashSet<>();
        for (ExchangeSettings exchange : exchanges) {
            Require.that(exchangeNames.add(exchange.name()), "waybill.exchanges", "has " + exchange.name() + " twice");
        }
        for (ExchangeSettings exchange : exchanges) {
            String alternate = exchange.alternateExchange();
            Require.that(
                    alternate == null || exchangeNames.contains(alternate),
                    "waybill.exchanges[" + exchange.name() + "].alternate-exchange",
                    "names " + alternate + ", which is not in waybill.exchanges");
        }
        Set<String> queueNames = new HashSet<>(Set.of(deadLetterQueue()));
        for (QueueSettings queue : queues) {
            for (String name : queue.withRetryQueues()) {
                Require.that(queueNames.add(name), "waybill.queues", "needs the name " + name + " twice");
            }
            for (QueueSettings.Binding binding : queue.bindings()) {
                Require.that(
                        exchangeNames.contains(binding.exchange()),
                        "waybill.queues[" + queue.name() + "].bindings",
                        "names the exchange " + binding.exchange()
                                + ", which is not in waybill.exchanges; add it, with declare: false if it is owned elsewhere");
            }
        }
    }

    public Given given() {
        return given;
    }

    public String namespace() {
        return given.namespace();
    }

    public List<ExchangeSettings> exchanges() {
        return exchanges;
    }

    /** In the order of the settings, and then the adopted ones. */
    public List<QueueSettings> queues() {
        return queues;
    }

    /** Adds an adopted queue, or replaces one by what its listener makes of it. */
    public synchronized void put(QueueSettings queue) {
        queues = queue(queue.name()).isPresent()
                ? queues.stream()
                        .map(old -> old.name().equals(queue.name()) ? queue : old)
                        .toList()
                : Stream.concat(queues.stream(), Stream.of(queue)).toList();
    }

    public String deadLetterQueue() {
        return namespace() + ".dead-letters";
    }

    public Optional<QueueSettings> queue(String name) {
        return queues.stream().filter(queue -> queue.name().equals(name)).findFirst();
    }

    static void checkName(String setting, @Nullable String name, boolean declared) {
        String given = Require.text(setting, name);
        Require.that(given.getBytes(UTF_8).length <= 200, setting, "is longer than 200 bytes");
        Require.that(given.equals(Text.oneLine(given)), setting, "has a control character");
        Require.that(
                !declared || !given.startsWith("amq."),
                setting,
                "is " + given + ", and RabbitMQ keeps amq.* for itself; set declare: false to use it");
    }

    /**
     * One exchange.
     *
     * @param type topic, direct, fanout, headers, or a plugin's type that starts with x-
     * @param alternateExchange gets the messages that no binding of this one matches
     * @param declare false for an exchange that is owned elsewhere, which Waybill only looks for
     */
    public record ExchangeSettings(
            String name,
            @DefaultValue("topic") String type,
            @Nullable String alternateExchange,
            @DefaultValue("true") boolean declare) {

        public ExchangeSettings {
            TopologySettings.checkName("waybill.exchanges[].name", name, declare);
            String setting = "waybill.exchanges[" + name + "]";
            type = type.toLowerCase(Locale.ROOT);
            Require.that(
                    type.matches("topic|direct|fanout|headers|x-.+"),
                    setting + ".type",
                    "must be topic, direct, fanout, headers or a plugin's x-type, not " + type);
            Require.that(
                    declare || alternateExchange == null,
                    setting + ".alternate-exchange",
                    "cannot be set with declare: false; the exchange's owner decides that");
            Require.that(!name.equals(alternateExchange), setting + ".alternate-exchange", "names the exchange itself");
        }
    }
}
