package dev.waybill.outbox;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.config.Telemetry;
import dev.waybill.message.Message;
import dev.waybill.message.Verdict;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import io.micrometer.observation.transport.Kind;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.LongStream;

/** The metrics and traces of publishing from the outbox. */
final class VerdictMeters {
    private final Map<Verdict.Kind, Counter> counters = new EnumMap<>(Verdict.Kind.class);
    private final Timer timeToConfirm;

    private final Telemetry telemetry;

    VerdictMeters(Telemetry telemetry) {
        this.telemetry = telemetry;
        for (Verdict.Kind kind : Verdict.Kind.values()) {
            counters.put(
                    kind,
                    Counter.builder("waybill.verdicts")
                            .description("Attempts to publish a message from the outbox")
                            .tag("kind", kind.code())
                            .register(telemetry.meters()));
        }
        this.timeToConfirm = Timer.builder("waybill.confirm.time")
                .description("From the time when a message became pending to its settled confirm")
                .serviceLevelObjectives(LongStream.of(5, 10, 25, 50, 100, 250, 1000, 5000, 30_000, 300_000)
                        .mapToObj(Duration::ofMillis)
                        .toArray(Duration[]::new))
                .register(telemetry.meters());
    }

    /** Publishes in the message's trace. */
    CompletableFuture<Verdict> observe(Message message, Function<Message, CompletableFuture<Verdict>> publish) {
        Telemetry.Span span = telemetry.observe("publish", Kind.PRODUCER, message.exchange(), message);
        return publish.apply(message).thenApply(verdict -> {
            span.observation()
                    .highCardinalityKeyValue("waybill.verdict", verdict.kind().code());
            span.end(!verdict.isConfirmed());
            return verdict;
        });
    }

    void count(Verdict verdict) {
        requireNonNull(counters.get(verdict.kind())).increment();
    }

    /** A negative time stands for a confirm that changed nothing. */
    void confirmedAfter(long millis) {
        if (millis >= 0) {
            timeToConfirm.record(millis, MILLISECONDS);
        }
    }
}
