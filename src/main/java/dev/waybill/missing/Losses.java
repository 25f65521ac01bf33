package dev.waybill.missing;

import dev.waybill.config.Telemetry;
import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles.TroubleSource;
import dev.waybill.message.Text;
import dev.waybill.outbox.OutboxSettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;

/** Shows what the last look has found, in metrics and as troubles. The figures are of all instances. */
final class Losses implements TroubleSource {

    /**
     * Those of one queue.
     *
     * @param missing gone from the queue, and kept as dead letters
     * @param lost gone with no copy; counted until {@code retention} after the last
     * @param uncopied still to come, with no copy
     */
    record Counts(long missing, long lost, long uncopied) {
        static final Counts NONE = new Counts(0, 0, 0);
    }

    private final MeterRegistry meters;
    private final boolean keepsCopies;
    private final Map<String, Counts> byQueue = new ConcurrentHashMap<>();

    Losses(Telemetry telemetry, OutboxSettings settings) {
        this.meters = telemetry.meters();
        this.keepsCopies = settings.keepMaxBytes().toBytes() > 0;
    }

    void note(String queue, Counts counts) {
        if (byQueue.put(queue, counts) == null) {
            gauge("waybill.missing", "Dead letters of messages that RabbitMQ has lost", queue, Counts::missing);
            gauge("waybill.lost", "Messages that RabbitMQ has lost, and that had no copy", queue, Counts::lost);
            gauge("waybill.uncopied", "Messages that only RabbitMQ has", queue, Counts::uncopied);
        }
    }

    @Override
    public List<Trouble> troubles() {
        List<Trouble> troubles = new ArrayList<>();
        byQueue.forEach((queue, counts) -> {
            if (counts.missing() > 0) {
                troubles.add(Trouble.Level.STUCK
                        .of(
                                Trouble.Subject.MISSING,
                                "missing from " + queue,
                                "RabbitMQ no longer has %s of the queue %s, kept as dead letters with the error missing"
                                        .formatted(Text.several(counts.missing(), "message"), queue),
                                "Replay them, or discard them if the queue was emptied on purpose")
                        .ofQueue(queue));
            }
            if (counts.lost() > 0) {
                troubles.add(Trouble.Level.STUCK
                        .of(
                                Trouble.Subject.QUEUES,
                                "lost from " + queue,
                                "RabbitMQ no longer has %s of the queue %s, and Waybill had no copy"
                                        .formatted(Text.several(counts.lost(), "message"), queue),
                                "Their waybills say lost. Have them published again, and raise waybill.outbox.keep-max-bytes")
                        .ofQueue(queue));
            }
            if (counts.uncopied() > 0 && keepsCopies) {
                troubles.add(Trouble.Level.NOTABLE
                        .of(
                                Trouble.Subject.QUEUES,
                                "copies of " + queue,
                                "Waybill has no room for a copy of %s in the queue %s"
                                        .formatted(Text.several(counts.uncopied(), "message"), queue),
                                "Clear the backlog, or raise waybill.outbox.keep-max-bytes and Redis's maxmemory")
                        .ofQueue(queue));
            }
        });
        return troubles;
    }

    private void gauge(String name, String description, String queue, ToLongFunction<Counts> value) {
        Gauge.builder(name, () -> value.applyAsLong(byQueue.getOrDefault(queue, Counts.NONE)))
                .description(description)
                .tag("queue", queue)
                .register(meters);
    }
}
