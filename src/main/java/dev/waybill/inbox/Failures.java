package dev.waybill.inbox;

import dev.waybill.message.Failure;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.listener.ListenerExecutionFailedException;
import org.springframework.amqp.support.converter.MessageConversionException;
import org.springframework.messaging.handler.invocation.MethodArgumentResolutionException;

/** The ways in which handling fails, and which of them an exception is. */
public final class Failures {

    public static final String FAILED = "failed";
    public static final String REJECTED = "rejected";
    public static final String UNREADABLE = "unreadable";
    public static final String TIMEOUT = "timeout";
    public static final String CRASHED = "crashed";
    public static final String MISSING = "missing";

    private static final int MAX_CAUSES = 20;

    private Failures() {}

    public static Failure of(Throwable thrown) {
        for (Throwable cause : causes(thrown)) {
            if (cause instanceof AmqpRejectAndDontRequeueException) {
                // One that only wraps another says nothing itself.
                Throwable wrapped = cause.getCause();
                return new Failure(
                        REJECTED,
                        (wrapped != null && cause.getMessage() == null)
                                ? innermost(wrapped).toString()
                                : String.valueOf(cause.getMessage()));
            }
            if (cause instanceof MessageConversionException) {
                return new Failure(UNREADABLE, String.valueOf(cause.getMessage()));
            }
            if (cause instanceof org.springframework.messaging.converter.MessageConversionException
                    || cause instanceof MethodArgumentResolutionException) {
                // Their own texts quote the payload.
                return new Failure(UNREADABLE, "the message does not fit the listener's parameters");
            }
        }
        return new Failure(FAILED, innermost(thrown).toString());
    }

    /** The listener's own exception, without those that Spring has put around it. */
    private static Throwable innermost(Throwable thrown) {
        return causes(thrown).stream()
                .filter(cause -> !(cause instanceof ListenerExecutionFailedException))
                .findFirst()
                .orElse(thrown);
    }

    public static Optional<ReceiverUnavailableException> outage(Throwable thrown) {
        return find(ReceiverUnavailableException.class, thrown);
    }

    /** The exception itself, or the first of its causes, that has this type. */
    public static <T extends Throwable> Optional<T> find(Class<T> type, Throwable thrown) {
        return causes(thrown).stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    private static List<Throwable> causes(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
    }
}
