package dev.waybill.inbox;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.BiFunction;

/** The counters of one consumed queue on this instance. */
record QueueMeters(Counter handled, Counter retried, Counter dead, Counter repeats) {

    static QueueMeters of(String queue, MeterRegistry registry) {
        BiFunction<String, String, Counter> counter = (name, description) -> Counter.builder(name)
                .description(description)
                .tag("queue", queue)
                .register(registry);
        return new QueueMeters(
                counter.apply("waybill.handled", "Handler runs that succeeded"),
                counter.apply("waybill.retried", "Handler runs that failed and will be retried"),
                counter.apply("waybill.dead", "Messages that were dead-lettered"),
                counter.apply("waybill.repeats", "Repeats that were filtered"));
    }
}
