package dev.waybill.topology;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * One entry of waybill.queues. What it leaves out comes from waybill.defaults.
 *
 * @param declare false for a queue that is owned elsewhere, which Waybill only looks for and binds
 * @param requeues how often a failed message goes straight back to the queue
 * @param retryDelays the waits before the attempts that follow the requeues
 * @param handlerTimeout how long one attempt may take
 * @param concurrency how many handlers run at once on each instance
 * @param prefetch how many deliveries wait for each handler
 * @param acceptLoss true for a queue that is meant to drop messages, which are then neither copied nor missed
 * @param transactional true to run its listener in a transaction of the database, exactly once
 * @param ordered true to handle the messages of each ordering key one at a time, in their order
 * @param onDead what a dead letter does to its key on an ordered queue
 */
public record QueueEntry(
        String name,
        @DefaultValue List<QueueSettings.Binding> bindings,
        @DefaultValue("true") boolean declare,
        @Nullable Integer requeues,
        @Nullable List<Duration> retryDelays,
        @Nullable Duration handlerTimeout,
        @Nullable Integer concurrency,
        @Nullable Integer prefetch,
        QueueSettings.@Nullable Webhook webhook,
        @Nullable Boolean acceptLoss,
        @Nullable Boolean transactional,
        @DefaultValue("false") boolean ordered,
        @DefaultValue("hold") QueueSettings.OnDead onDead) {

    /**
     * The settings of each queue that has none of its own.
     *
     * @param requeues how often a failed message goes straight back to the queue
     * @param retryDelays the waits before the attempts that follow the requeues
     * @param handlerTimeout how long one attempt may take; 30s, and on an adopted queue 25m
     * @param concurrency how many handlers run at once on each instance; an adopted queue has its container's
     * @param prefetch how many deliveries wait for each handler; an adopted queue has its container's
     * @param acceptLoss true for queues that are meant to drop messages
     * @param transactional true to run each listener in a transaction of the database, exactly once
     */
    public record Defaults(
            @DefaultValue("2") int requeues,
            @DefaultValue({"5s", "30s", "5m"}) List<Duration> retryDelays,
            @Nullable Duration handlerTimeout,
            @DefaultValue("4") int concurrency,
            @DefaultValue("50") int prefetch,
            @DefaultValue("false") boolean acceptLoss,
            @DefaultValue("false") boolean transactional) {

        public Defaults {
            QueueSettings.checkLimits(
                    "waybill.defaults",
                    requeues,
                    retryDelays,
                    requireNonNullElse(handlerTimeout, TIMEOUT),
                    concurrency,
                    prefetch);
        }
    }

    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** For an adopted queue that waybill.queues does not name. */
    public static QueueEntry named(String name) {
        return new QueueEntry(
                name,
                List.of(),
                false,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                false,
                QueueSettings.OnDead.HOLD);
    }

    /** The queue as it is before any listener has a say. */
    public QueueSettings with(Defaults defaults) {
        return new QueueSettings(
                name,
                bindings,
                declare,
                requireNonNullElse(requeues, defaults.requeues()),
                requireNonNullElse(retryDelays, defaults.retryDelays()),
                requireNonNullElse(handlerTimeout, requireNonNullElse(defaults.handlerTimeout(), TIMEOUT)),
                requireNonNullElse(concurrency, defaults.concurrency()),
                requireNonNullElse(prefetch, defaults.prefetch()),
                webhook,
                requireNonNullElse(acceptLoss, defaults.acceptLoss()),
                requireNonNullElse(transactional, defaults.transactional() && webhook == null),
                ordered,
                onDead,
                false,
                QueueSettings.Retries.ELSEWHERE);
    }
}
