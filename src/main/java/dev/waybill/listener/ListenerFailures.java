package dev.waybill.listener;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import dev.waybill.inbox.Failures;
import dev.waybill.inbox.Handler;
import dev.waybill.listener.ListenerChannel.Answer;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.ImmediateAcknowledgeAmqpException;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.listener.ConditionalRejectingErrorHandler;
import org.springframework.amqp.listener.FatalListenerExecutionException;
import org.springframework.amqp.listener.ListenerExecutionFailedException;
import org.springframework.amqp.support.converter.MessageConversionException;
import org.springframework.util.ErrorHandler;

/** Turns what a listener has thrown or answered into the exception that means the same to the inbox. */
final class ListenerFailures {

    final boolean requeuesByDefault;

    private final SpringContainer spring;
    private final boolean requeuesFutures;
    private final boolean adopted;
    private final Runnable stop;

    ListenerFailures(SpringContainer spring, boolean adopted, Runnable stop) {
        var mode = spring.container().getAcknowledgeMode();
        this.spring = spring;
        this.requeuesByDefault = spring.ownRetries(adopted) != SpringContainer.OwnRetries.IN_ONE_RUN
                && (!adopted || mode.isManual() || (!mode.isAutoAck() && spring.is("defaultRequeueRejected")));
        this.requeuesFutures = !adopted || spring.is("defaultRequeueRejected");
        this.adopted = adopted;
        this.stop = stop;
    }

    static boolean asksForAnAck(Throwable thrown) {
        return Failures.find(ImmediateAcknowledgeAmqpException.class, thrown).isPresent()
                && Failures.find(AmqpRejectAndDontRequeueException.class, thrown)
                        .isEmpty();
    }

    /** Lets the container's error handler see it. Empty if the message counts as handled. */
    Optional<RuntimeException> of(RuntimeException thrown) {

        if (Failures.outage(thrown).isPresent()) {
            return Optional.of(thrown);
        }
        // Spring's default one logs payloads, so only an adopted listener, which has always had it, keeps it.
        ErrorHandler errorHandler =
                spring.ownErrorHandler().orElse(adopted ? spring.container().getErrorHandler() : unused -> {});
        RuntimeException decided = thrown;
        try {
            errorHandler.handleError(thrown);
        } catch (RuntimeException replaced) {
            decided = replaced;
        }
        if (decided instanceof FatalListenerExecutionException) {
            stop.run();
            return Optional.of(new Handler.NotTried(Duration.ZERO));
        }
        if (asksForAnAck(decided)) {
            // Spring's own says so to drop a message that is fatal and has been dead-lettered before.
            return errorHandler instanceof ConditionalRejectingErrorHandler
                    ? Optional.of(
                            new MessageConversionException(Failures.of(thrown).detail()))
                    : Optional.empty();
        }
        boolean rejected = isRejection(decided, requeuesByDefault);
        return Optional.of(
                rejected && Failures.of(thrown).code().equals(Failures.FAILED)
                        ? new AmqpRejectAndDontRequeueException(thrown)
                        : thrown);
    }

    /** A {@code RabbitListenerErrorHandler}. If it throws, Spring logs the payload, and either way Spring's own answer comes too late. */
    @Nullable
    Object ofAFuture(
            Message message,
            @Nullable Channel channel,
            @Nullable Object converted,
            ListenerExecutionFailedException failure) {
        ListenerChannel.failed(
                requireNonNull(channel),
                message.getMessageProperties().getDeliveryTag(),
                !isRejection(failure, requeuesFutures),
                failure);
        if (adopted) {
            throw failure;
        }
        return null;
    }

    private static boolean isRejection(Throwable thrown, boolean requeuesByDefault) {
        return Failures.find(AmqpRejectAndDontRequeueException.class, thrown).isPresent()
                || (!requeuesByDefault
                        && Failures.find(ImmediateRequeueAmqpException.class, thrown)
                                .isEmpty());
    }

    /** Empty for an ack. A nack with requeue is a failed attempt, so that there is an end to them. */
    static Optional<RuntimeException> of(Answer answer) {
        Throwable cause = answer.cause();
        String said = "the listener called " + answer.method();
        return switch (answer.kind()) {
            case ACK -> Optional.empty();
            case REQUEUE ->
                Optional.of(cause instanceof RuntimeException own ? own : new Requeued(said + " to requeue it"));
            case REJECT ->
                Optional.of(
                        cause == null
                                ? new AmqpRejectAndDontRequeueException(said + " without requeue")
                                : new AmqpRejectAndDontRequeueException(cause));
        };
    }

    /** Shown without the name of a class. */
    private static final class Requeued extends RuntimeException {

        private static final long serialVersionUID = 1L;

        Requeued(String detail) {
            super(detail, null, false, false);
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // this text is what the waybill shows
        public String toString() {
            return String.valueOf(getMessage());
        }
    }
}
