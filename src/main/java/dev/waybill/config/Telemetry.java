package dev.waybill.config;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.propagation.Propagator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;

/**
 * The application's metrics and traces, or ones that go nowhere where it has none. A message's trace context is stored and
 * published in its headers, so whichever instance sends or handles it can go on with the trace.
 *
 * @param currentTrace gives the headers that continue the calling thread's trace
 */
public record Telemetry(
        MeterRegistry meters, ObservationRegistry observations, Supplier<Map<String, String>> currentTrace) {

    private static final String BROKEN = "An observation handler has thrown. The message goes on";
    private static final Logger log = LoggerFactory.getLogger(Telemetry.class);

    /** Starts the observation {@code waybill.<operation>} in the message's trace, or in a new one if it has none. */
    public Span observe(String operation, Kind kind, String destination, Message message) {
        // A publish has its parent in the headers too, since it may be a resend on another instance.
        ReceiverContext<Message> context = new ReceiverContext<>(Message::header, kind);
        context.setCarrier(message);
        try {
            return new Span(Observation.createNotStarted("waybill." + operation, () -> context, observations)
                    .contextualName(operation + " " + destination)
                    .lowCardinalityKeyValue("messaging.destination.name", destination)
                    .highCardinalityKeyValue("messaging.system", "rabbitmq")
                    .highCardinalityKeyValue("messaging.message.id", requireNonNullElse(message.id(), ""))
                    .start());
        } catch (RuntimeException e) {
            log.warn(BROKEN, e);
            return new Span(Observation.NOOP);
        }
    }

    /** An observation that has started. */
    public record Span(Observation observation) {

        /** Makes it the calling thread's, until the result is run. */
        public Runnable enter() {
            List<Observation.Scope> opened = new ArrayList<>(1);
            unharmed(() -> opened.add(observation.openScope()));
            return () -> opened.forEach(scope -> unharmed(scope::close));
        }

        /** A failure goes without its exception, whose text may quote the payload. */
        public void end(boolean failed) {
            if (failed) {
                unharmed(() -> observation.error(new AttemptFailed()));
            }
            unharmed(observation::stop);
        }
    }

    /** Each step calls the application's observation handlers, which must not decide what becomes of a message. */
    private static void unharmed(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            log.warn(BROKEN, e);
        }
    }

    private static final class AttemptFailed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        AttemptFailed() {
            super("the attempt failed; the message's waybill says why", null, false, false);
        }
    }

    /** Writes the calling thread's trace as headers. It is the only class that needs Micrometer Tracing. */
    static final class TraceHeaders implements Supplier<Map<String, String>> {

        private final Tracer tracer;
        private final Propagator propagator;

        TraceHeaders(BeanFactory application) {
            this.tracer = application.getBeanProvider(Tracer.class).getIfUnique(() -> Tracer.NOOP);
            this.propagator = application.getBeanProvider(Propagator.class).getIfUnique(() -> Propagator.NOOP);
        }

        @Override
        public Map<String, String> get() {
            Map<String, String> headers = new HashMap<>();
            TraceContext current = tracer.currentTraceContext().context();
            if (current != null) {
                propagator.inject(current, headers, (unused, name, value) -> headers.put(name, value));
                // Baggage is the caller's own data, of any size.
                headers.keySet().removeIf(name -> !Headers.isTrace(name));
            }
            return headers;
        }
    }
}
