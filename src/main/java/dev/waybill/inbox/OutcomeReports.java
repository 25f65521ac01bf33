package dev.waybill.inbox;

import dev.waybill.inbox.RetryPolicy.Outcome;
import dev.waybill.message.Failure;
import dev.waybill.message.Message;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.BiFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts and logs the outcomes of one queue on this instance. */
record OutcomeReports(String queue, Counter handled, Counter retried, Counter dead, Counter rejected, Counter repeats) {
    private static final Logger log = LoggerFactory.getLogger(OutcomeReports.class);

    static OutcomeReports of(String queue, MeterRegistry registry) {
        BiFunction<String, String, Counter> counter = (name, description) -> Counter.builder(name)
                .description(description)
                .tag("queue", queue)
                .register(registry);
        return new OutcomeReports(
                queue,
                counter.apply("waybill.handled", "Handler runs that succeeded"),
                counter.apply("waybill.retried", "Handler runs that failed and will be retried"),
                counter.apply("waybill.dead", "Messages that were dead-lettered"),
                counter.apply("waybill.rejected", "Messages that went to an adopted queue's own dead-letter exchange"),
                counter.apply("waybill.repeats", "Repeats that were filtered"));
    }

    /** A failure's detail is the handler's own text and may quote the payload, so it is in the waybill and not in the log. */
    void report(Outcome outcome, RetryPolicy.Step step, boolean recorded) {
        Message message = outcome.admission().delivery().queued().message();
        Failure failure = outcome.failure();
        if (outcome.kind() == Outcome.Kind.HANDLED) {
            handled.increment();
        } else if (step == RetryPolicy.Step.ACK) {
            repeats.increment();
        } else if (failure != null && step == RetryPolicy.Step.DEAD_LETTER) {
            reportDead(message, failure.code() + " on attempt " + outcome.failedAttempts());
        } else if (step == RetryPolicy.Step.REJECT) {
            rejected.increment();
        } else if (failure != null && recorded) {
            retried.increment();
            log.debug("Attempt {} at {} in {} ended as {}", outcome.failedAttempts(), message, queue, failure.code());
        }
    }

    void reportDead(Message message, String why) {
        dead.increment();
        log.warn("Dead-lettering {} from {} as {}; it is kept until it is replayed or discarded", message, queue, why);
    }
}
