package dev.waybill.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.message.Durations;
import dev.waybill.message.Require;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.bind.Name;

/**
 * One queue, and how Waybill consumes it.
 *
 * @param declare false for a queue that is owned elsewhere, which Waybill only looks for and binds
 * @param requeues how often a failed message goes straight back to the queue
 * @param retryDelays the waits before the attempts that follow the requeues
 * @param handlerTimeout how long one attempt may take
 * @param concurrency how many handlers run at once on each instance
 * @param prefetch how many deliveries wait for each handler
 * @param acceptLoss true to send to the queue although it is set up to drop messages, as by a TTL
 * @param transactional true to run its listener in a transaction of the database, exactly once
 * @param ordered true to handle the messages of each ordering key one at a time, in their order
 * @param onDead what a dead letter does to its key on an ordered queue
 */
public record QueueSettings(
        String name,
        @DefaultValue List<Binding> bindings,
        @DefaultValue("true") boolean declare,
        @DefaultValue("2") int requeues,
        @DefaultValue({"5s", "30s", "5m"}) List<Duration> retryDelays,
        @DefaultValue("30s") Duration handlerTimeout,
        @DefaultValue("4") int concurrency,
        @DefaultValue("50") int prefetch,
        @Nullable Webhook webhook,
        @DefaultValue("false") boolean acceptLoss,
        @DefaultValue("false") boolean transactional,
        @DefaultValue("false") boolean ordered,
        @DefaultValue("hold") OnDead onDead) {

    /** What a dead letter does to its ordering key. */
    public enum OnDead {
        /** The key's later messages wait until it is replayed or discarded. */
        HOLD,
        /** They go on without it. */
        SKIP
    }

    public QueueSettings {
        TopologySettings.checkName("waybill.queues[].name", name, declare);
        String setting = "waybill.queues[" + name + "]";
        Require.between(setting + ".requeues", requeues, 0, 20);
        Require.between(setting + ".retry-delays (their number)", retryDelays.size(), 0, 20);
        for (Duration delay : retryDelays) {
            Require.between(setting + ".retry-delays", delay, Duration.ofMillis(1), Duration.ofDays(30));
        }
        // The broker closes a channel that leaves a delivery unacked for 30 minutes.
        Require.between(setting + ".handler-timeout", handlerTimeout, Duration.ofMillis(100), Duration.ofMinutes(25));
        Require.between(setting + ".concurrency", concurrency, 1, 200);
        Require.between(setting + ".prefetch", prefetch, 1, 2000);
        Require.that(
                !transactional || webhook == null,
                setting + ".transactional",
                "cannot be set with a webhook, whose call no transaction can undo");
        Require.that(
                ordered || onDead == OnDead.HOLD,
                setting + ".on-dead",
                "needs ordered: true; no other queue holds a key");
    }

    public String retryQueue(Duration delay) {
        return name + ".retry." + Durations.format(delay);
    }

    public List<String> retryQueues() {
        return retryDelays.stream().map(this::retryQueue).distinct().toList();
    }

    List<String> withRetryQueues() {
        return Stream.concat(Stream.of(name), retryQueues().stream()).toList();
    }

    /**
     * One binding of the queue.
     *
     * @param arguments what a headers exchange matches on, as text
     * @param typedArguments the same setting, with the numbers and booleans that YAML gave
     */
    public record Binding(
            String exchange,
            @DefaultValue("") String routingKey,
            @DefaultValue Map<String, String> arguments,
            @Name("arguments") @DefaultValue Map<String, Object> typedArguments) {
        public Binding {
            Require.text("waybill.queues[].bindings[].exchange", exchange);
            Require.that(
                    routingKey.getBytes(UTF_8).length <= 255,
                    "waybill.queues[].bindings[].routing-key",
                    "is longer than 255 bytes");
        }
    }

    /**
     * Where the queue's messages are POSTed.
     *
     * @param secret whsec_ and the Base64 of the signing key; without one or {@code secrets}, calls are not signed
     * @param secrets further ones, each of which adds a signature
     * @param headers sent with each call
     * @param sslBundle a private authority to trust, or a certificate to show
     * @param maxPerSecond the most calls a second, over all instances
     * @param awayStatuses the answers that mean that the receiver is away
     */
    public record Webhook(
            String url,
            @Nullable String secret,
            @DefaultValue List<String> secrets,
            @DefaultValue Map<String, String> headers,
            @Nullable String sslBundle,
            @Nullable Double maxPerSecond,
            @DefaultValue({"429", "502", "503", "504"}) List<Integer> awayStatuses) {
        public Webhook {
            Require.that(
                    maxPerSecond == null || (maxPerSecond >= 0.01 && maxPerSecond <= 100_000),
                    "waybill.queues[].webhook.max-per-second",
                    "must be from 0.01 to 100000");
            awayStatuses.forEach(status -> Require.between("waybill.queues[].webhook.away-statuses", status, 300, 599));
            Require.text("waybill.queues[].webhook.url", url);
            if (secret != null) {
                Require.text("waybill.queues[].webhook.secret", secret);
            }
        }

        /** Its URL and its headers may be secret too. */
        @Override
        public String toString() {
            return "Webhook";
        }
    }
}
