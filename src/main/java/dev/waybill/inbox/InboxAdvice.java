package dev.waybill.inbox;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.Channel;
import dev.waybill.broker.RawProperties;
import dev.waybill.message.Message;
import dev.waybill.message.Text;
import dev.waybill.message.Traces;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Scope;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * The one piece of advice around every listener. It returns before the listener runs, and the
 * listener's exceptions never reach the container, so the container settles nothing by itself.
 */
final class InboxAdvice implements MethodInterceptor {

    private final String queue;
    private final Handling handling;
    private final Traces traces;

    InboxAdvice(String queue, Handling handling, Traces traces) {
        this.traces = traces;
        this.queue = queue;
        this.handling = handling;
    }

    @Override
    public @Nullable Object invoke(MethodInvocation invocation) {
        Channel channel = (Channel) requireNonNull(invocation.getArguments()[0]);
        var received = (org.springframework.amqp.core.Message)
                requireNonNull(invocation.getArguments()[1]);
        MessageProperties envelope = received.getMessageProperties();
        Message message = RawProperties.unwrap(received);
        handling.receive(new Delivery(
                QueuedMessage.arrived(queue, message),
                Boolean.TRUE.equals(envelope.isRedelivered()),
                new Acknowledger(channel, envelope.getDeliveryTag()),
                view -> observe(message, ((ProxyMethodInvocation) invocation).invocableClone(channel, view))));
        return null;
    }

    /** Runs the listener in the message's trace, with its id in every line that the listener logs. */
    private void observe(Message message, MethodInvocation listener) throws Throwable {
        Span span = traces.start("process " + queue, SpanKind.CONSUMER, message);
        MDC.put("messageId", Text.oneLine(requireNonNullElse(message.id(), "")));
        try (Scope unused = span.makeCurrent()) {
            listener.proceed();
        } catch (Throwable thrown) {
            span.setStatus(StatusCode.ERROR);
            throw thrown;
        } finally {
            MDC.remove("messageId");
            span.end();
        }
    }
}
