package dev.waybill.operations;

import dev.waybill.config.Telemetry;
import dev.waybill.deadletter.DeadLetters;
import dev.waybill.message.Refusal;
import dev.waybill.order.KeyLines;
import dev.waybill.outbox.Relay;
import dev.waybill.outbox.Unsent;
import dev.waybill.rabbit.BrokerState;
import dev.waybill.rabbit.RabbitPublisher;
import dev.waybill.redis.Store;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;

/**
 * The gauges. Those that come from Redis are the same on every instance, so a query takes their
 * {@code max} and not their sum. They are NaN while Redis is away.
 */
final class BacklogGauges {

    private static final Duration ONE_SCRAPE = Duration.ofMillis(500);

    private record Totals(Unsent.Totals outbox, DeadLetters.Totals dead, Map<String, KeyLines.Totals> lines) {
        KeyLines.Totals linesOf(String queue) {
            return lines.getOrDefault(queue, KeyLines.Totals.NONE);
        }
    }

    private final Unsent outbox;
    private final DeadLetters letters;
    private final KeyLines lines;
    private final MeterRegistry meters;
    private final TopologySettings topology;
    private @Nullable Totals totals;
    private long readAt = System.nanoTime() - ONE_SCRAPE.toNanos();

    BacklogGauges(
            Unsent outbox,
            DeadLetters letters,
            KeyLines lines,
            Relay relay,
            RabbitPublisher publisher,
            Store store,
            TopologySettings topology,
            Telemetry telemetry) {
        this.outbox = outbox;
        this.letters = letters;
        this.lines = lines;
        this.topology = topology;
        this.meters = telemetry.meters();
        shared(
                "waybill.pending",
                "Messages that wait for a confirm",
                all -> all.outbox().pending());
        shared(
                "waybill.scheduled",
                "Messages that wait for their time",
                all -> all.outbox().scheduled());
        shared(
                "waybill.parked",
                "Messages that have used up their attempts",
                all -> all.outbox().parked());
        shared(
                "waybill.pending.oldest.seconds",
                "Age of the oldest pending message",
                all -> all.outbox().oldestPending().toMillis() / 1000.0);
        shared(
                "waybill.outbox.bytes",
                "Bytes of the messages in the outbox",
                all -> all.outbox().bytes());
        shared(
                "waybill.outbox.usage",
                "Share of max-messages or max-bytes in use, whichever is larger",
                all -> all.outbox().usage());
        shared(
                "waybill.dead.letters.full",
                "1 while the dead-letter store has no room",
                all -> all.dead().hasRoom() ? 0 : 1);

        gauge("waybill.in.flight", "Messages that this instance is sending", relay::inFlight);
        gauge("waybill.redis.up", "1 while this instance can use Redis", () -> store.isAvailable() ? 1 : 0);
        for (BrokerState state : BrokerState.values()) {
            gauge(
                    "waybill.broker",
                    "1 for the state of this instance's publishing connection",
                    () -> publisher.state() == state ? 1 : 0,
                    "state",
                    state.label());
        }
    }

    /** The adopted queues are known by then. */
    @EventListener(ContextRefreshedEvent.class)
    void queueGauges() {
        for (QueueSettings queue : topology.queues()) {
            shared(
                    "waybill.dead.letters",
                    "Stored dead letters",
                    all -> all.dead().byQueue().getOrDefault(queue.name(), 0L),
                    "queue",
                    queue.name());
        }
        orderGauges();
    }

    private void orderGauges() {
        blockedKeys(KeyLines.OUTBOX);
        topology.queues().stream()
                .filter(QueueSettings::ordered)
                .map(QueueSettings::name)
                .forEach(queue -> {
                    blockedKeys(queue);
                    shared(
                            "waybill.order.messages",
                            "Messages that Redis holds in the lines of an ordered queue",
                            all -> all.linesOf(queue).messages(),
                            "queue",
                            queue);
                    shared(
                            "waybill.order.usage",
                            "Share of order.max-bytes in use",
                            all -> all.linesOf(queue).usage(),
                            "queue",
                            queue);
                });
    }

    private void blockedKeys(String queue) {
        shared(
                "waybill.blocked.keys",
                "Ordering keys that a dead letter blocks, or with no queue, a parked message",
                all -> all.linesOf(queue).blockedKeys(),
                "queue",
                queue);
    }

    private void shared(String name, String description, ToDoubleFunction<Totals> value, String... tags) {
        gauge(name, description, () -> totals().map(value::applyAsDouble).orElse(Double.NaN), tags);
    }

    private void gauge(String name, String description, Supplier<Number> value, String... tags) {
        Gauge.builder(name, value).description(description).tags(tags).register(meters);
    }

    private synchronized Optional<Totals> totals() {
        if (System.nanoTime() - readAt >= ONE_SCRAPE.toNanos()) {
            try {
                totals = new Totals(outbox.totals(), letters.totals(), lines.totals());
            } catch (Refusal redisIsAway) {
                totals = null;
            }
            readAt = System.nanoTime();
        }
        return Optional.ofNullable(totals);
    }
}
