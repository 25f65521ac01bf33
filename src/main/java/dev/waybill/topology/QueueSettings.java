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
 * One queue, and how Waybill consumes it. {@link QueueEntry} says what each setting means.
 *
 * @param adopted whether it is the application's own, and keeps what that has relied on
 */
public record QueueSettings(
        String name,
        List<Binding> bindings,
        boolean declare,
        int requeues,
        List<Duration> retryDelays,
        Duration handlerTimeout,
        int concurrency,
        int prefetch,
        @Nullable Webhook webhook,
        boolean acceptLoss,
        boolean transactional,
        boolean ordered,
        OnDead onDead,
        boolean adopted,
        Retries retries) {

    /** The broker closes a channel that leaves a delivery unacked for 30 minutes. */
    public static final Duration LONGEST_HELD = Duration.ofMinutes(25);

    public static final int MAX_REQUEUES = 20;
    public static final int MAX_CONCURRENCY = 200;
    public static final int MAX_PREFETCH = 2000;

    /** Where a message waits for its next attempt. */
    public enum Retries {
        /** As a copy in a retry queue, or on an ordered queue in its key's line. */
        ELSEWHERE,
        /** Unacked, while others go on. The message stays the broker's own, with its true {@code x-death}. */
        IN_PLACE,
        /** Unacked, and the queue waits with it: one message at a time, in the queue's order. */
        SERIAL
    }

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
        checkLimits(setting, requeues, retryDelays, handlerTimeout, concurrency, prefetch);
        Require.that(
                retries == Retries.ELSEWHERE
                        || retryDelays.stream().allMatch(delay -> delay.compareTo(LONGEST_HELD) <= 0),
                setting + ".retry-delays",
                "must be 25m or less, since this queue's retries wait unacked");
        Require.that(
                !transactional || webhook == null,
                setting + ".transactional",
                "cannot be set with a webhook, whose call no transaction can undo");
        Require.that(
                ordered || onDead == OnDead.HOLD,
                setting + ".on-dead",
                "needs ordered: true; no other queue holds a key");
    }

    static void checkLimits(
            String setting,
            int requeues,
            List<Duration> retryDelays,
            Duration handlerTimeout,
            int concurrency,
            int prefetch) {
        Require.between(setting + ".requeues", requeues, 0, MAX_REQUEUES);
        Require.between(setting + ".retry-delays (their number)", retryDelays.size(), 0, 20);
        for (Duration delay : retryDelays) {
            Require.between(setting + ".retry-delays", delay, Duration.ofMillis(1), Duration.ofDays(30));
        }
        Require.between(setting + ".handler-timeout", handlerTimeout, Duration.ofMillis(100), LONGEST_HELD);
        Require.between(setting + ".concurrency", concurrency, 1, MAX_CONCURRENCY);
        Require.between(setting + ".prefetch", prefetch, 1, MAX_PREFETCH);
    }

    public boolean waitsInPlace() {
        return retries != Retries.ELSEWHERE;
    }

    /** The delays that have a retry queue. */
    List<Duration> queuedDelays() {
        return waitsInPlace() ? List.of() : retryDelays.stream().distinct().toList();
    }

    public String retryQueue(Duration delay) {
        return name + ".retry." + Durations.format(delay);
    }

    public List<String> retryQueues() {
        return queuedDelays().stream().map(this::retryQueue).toList();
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
