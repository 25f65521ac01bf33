package dev.waybill.inbox;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.config.Telemetry;
import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.message.Message;
import dev.waybill.message.Text;
import dev.waybill.topology.QueueSettings;
import io.micrometer.observation.transport.Kind;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.slf4j.MDC;
import org.springframework.util.function.ThrowingConsumer;

/** The application's work for one message: a listener method, or the call of a webhook. It throws to fail. */
public interface Handler {
    /** False if it has found the message handled already, and has done nothing. */
    boolean handle(Admission admission) throws Exception;

    /** Whether what it works with is known to be away. A run that times out then is not the message's fault. */
    default boolean isReceiverAway() {
        return false;
    }

    /** False while the application has stopped its listener. The queue is then not consumed on this instance. */
    default boolean isStarted() {
        return true;
    }

    /** Runs the work in the message's trace, and with its id in every line that it logs. */
    static Handler observed(String queue, Telemetry telemetry, ThrowingConsumer<Admission> work) {
        return admission -> {
            Message message = admission.delivery().queued().message();
            Telemetry.Span span = telemetry.observe("process", Kind.CONSUMER, queue, message);
            MDC.put("messageId", Text.oneLine(requireNonNullElse(message.id(), "")));
            Runnable leave = span.enter();
            boolean failed = true;
            try {
                work.acceptWithException(admission);
                failed = false;
                return true;
            } finally {
                leave.run();
                MDC.remove("messageId");
                span.end(failed);
            }
        };
    }

    /** What gives handlers their messages: the {@link Consumers}, or a test with no server. */
    interface Registry {
        /** Before the start, it replaces a handler that the queue has. */
        void add(QueueSettings queue, Handler handler);

        /** For a handler whose work goes on elsewhere. The run lasts until the answer, and the next message may start meanwhile. */
        void awaitAside(Admission admission, Future<?> answer)
                throws InterruptedException, ExecutionException, TimeoutException;

        /** False where Spring's own containers must not connect. */
        default boolean hasBroker() {
            return true;
        }
    }

    /** Gives the handler of a transactional queue its transaction. There is one only while the database is enabled. */
    interface HandlerTransactions {

        /** The transaction follows the {@code @Transactional} of these listener methods or their class. */
        Handler around(Handler handler, List<Method> listeners, Class<?> type);
    }

    /** Thrown by a handler that makes no calls for a while. It says nothing about the message, so it never costs an attempt. */
    final class NotTried extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final Duration pause;

        public NotTried(Duration pause) {
            super(null, null, false, false);
            this.pause = pause;
        }

        public Duration pause() {
            return pause;
        }
    }

    /** An exception that has something better to show an operator than its stack trace. */
    interface Traced {
        String trace();
    }
}
