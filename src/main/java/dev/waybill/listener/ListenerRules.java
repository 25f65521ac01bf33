package dev.waybill.listener;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.listener.AbstractRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.MethodRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpoint;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;

/** Stops the start for a listener that would void the promises, and shows the cure. */
final class ListenerRules {

    private ListenerRules() {}

    static List<String> queueNames(AbstractRabbitListenerEndpoint endpoint) {
        return Stream.concat(
                        endpoint.getQueueNames().stream(),
                        endpoint.getQueues().stream().map(Queue::getName))
                .toList();
    }

    /** The configured queue that the listener consumes. */
    static QueueSettings queueOf(
            @Nullable RabbitListenerEndpoint given, TopologySettings settings, Set<String> consumed) {
        if (!(given instanceof MethodRabbitListenerEndpoint endpoint) || endpoint.getMethod() == null) {
            throw new IllegalStateException(
                    "A listener is not an annotated method, so its parameter has no type to be read as."
                            + " Put @RabbitListener on a method, not on its class");
        }
        Method method = endpoint.getMethod();
        checkSignature(method, AopUtils.getTargetClass(requireNonNull(endpoint.getBean())));
        checkAttributes(endpoint, method);
        List<String> names = queueNames(endpoint);
        check(names.size() == 1, method, "must name one queue. Repeat @RabbitListener for each further queue");
        String name = names.get(0);
        QueueSettings queue = settings.queue(name)
                .orElseThrow(() -> refusal(
                        method, """
                listens to %s, which is not in waybill.queues, so it would have no retries and no dead letters. Add it:
                waybill:
                  queues:
                    - name: %1$s
                      bindings: [{exchange: %s, routing-key: "..."}]""".formatted(name, settings.exchanges().get(0).name())));
        check(
                queue.webhook() == null,
                method,
                "listens to " + name
                        + ", which also has a webhook, and each would get only some messages. Give each its own queue");
        check(
                !consumed.contains(name),
                method,
                "listens to " + name
                        + ", which has another listener, and each would get only some messages. Give each its own queue");
        return queue;
    }

    private static void checkSignature(Method method, Class<?> beanClass) {
        check(
                method.getReturnType() == void.class,
                method,
                "returns a value, which Spring would send or await with no confirm. Make it void, and throw to fail");
        check(
                Stream.of(method.getParameterTypes()).noneMatch(Channel.class::isAssignableFrom),
                method,
                "takes a Channel, but Waybill settles each delivery itself. Remove the parameter; return to ack and throw to nack");
        check(
                Stream.of(method, AopUtils.getMostSpecificMethod(method, beanClass), beanClass)
                        .noneMatch(element -> AnnotatedElementUtils.hasAnnotation(element, Async.class)),
                method,
                "is @Async, or its class is, so it would be acked before it has run. Remove @Async and raise the queue's concurrency");
    }

    private static void checkAttributes(MethodRabbitListenerEndpoint endpoint, Method method) {
        check(
                endpoint.getAckMode() == null || endpoint.getAckMode() == AcknowledgeMode.MANUAL,
                method,
                "sets ackMode. Remove it; Waybill acks manually");
        check(
                !Boolean.TRUE.equals(endpoint.getBatchListener()),
                method,
                "sets batch, but each message has its own outcome. Remove it");
        check(
                endpoint.getConcurrency() == null && endpoint.getTaskExecutor() == null,
                method,
                "sets concurrency or executor. Remove it, and set the queue's concurrency in waybill.queues");
        check(
                !Boolean.FALSE.equals(endpoint.getAutoStartup()),
                method,
                "sets autoStartup. Remove it, and pause the queue through the API");
        for (RabbitListener annotation :
                AnnotatedElementUtils.findMergedRepeatableAnnotations(method, RabbitListener.class)) {
            check(
                    annotation.errorHandler().isEmpty()
                            && annotation.returnExceptions().isEmpty(),
                    method,
                    "sets errorHandler or returnExceptions, which would hide a failure. Remove it, and catch inside the method");
            check(
                    annotation.containerFactory().matches("|rabbitListenerContainerFactory"),
                    method,
                    "has a container factory of its own, so nothing would record or bound its attempts. Remove containerFactory");
            check(
                    annotation.bindings().length == 0 && annotation.queuesToDeclare().length == 0,
                    method,
                    "declares its own queue. Use queues = \"...\", and declare the queue in waybill.queues");
        }
    }

    private static void check(boolean condition, Method method, String problemAndCure) {
        if (!condition) {
            throw refusal(method, problemAndCure);
        }
    }

    private static IllegalStateException refusal(Method method, String problemAndCure) {
        return new IllegalStateException("The listener %s.%s %s"
                .formatted(method.getDeclaringClass().getName(), method.getName(), problemAndCure));
    }
}
