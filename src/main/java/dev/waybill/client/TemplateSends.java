package dev.waybill.client;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.rabbit.AsyncRabbitTemplate;
import org.springframework.amqp.rabbit.connection.ChannelProxy;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.connection.PendingConfirm;
import org.springframework.amqp.rabbit.connection.PublisherCallbackChannel;
import org.springframework.amqp.rabbit.core.RabbitOperations;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.function.SingletonSupplier;

/**
 * Sends one {@code RabbitTemplate}'s messages through the outbox. The template does all that it always has, from converting
 * to post-processing, on a stand-in for its channel. So what the outbox gets is what the broker would have got.
 */
final class TemplateSends implements MethodInterceptor {

    private static final Set<String> SENDS = Set.of("send", "convertAndSend", "correlationConvertAndSend");

    private static final Logger log = LoggerFactory.getLogger(TemplateSends.class);

    /** Set inside an {@code invoke} whose caller listens to the channel's own confirms. */
    private static final ThreadLocal<@Nullable Boolean> ON_ITS_OWN_CHANNEL = new ThreadLocal<>();

    private final RabbitTemplate template;
    private final String name;
    private final Supplier<@Nullable AmqpSends> outbox;
    private final Supplier<Boolean> onWaybillsBroker;

    // How invoke gives a thread its channel. Spring has no public way to do that without a broker.
    private final ThreadLocal<@Nullable Channel> threadsChannel;
    private final AtomicInteger threadsWithAChannel;

    @SuppressWarnings("unchecked")
    TemplateSends(
            RabbitTemplate template,
            String name,
            Supplier<@Nullable AmqpSends> outbox,
            Supplier<Boolean> onWaybillsBroker) {
        this.template = template;
        this.name = name;
        this.outbox = outbox;
        this.onWaybillsBroker = SingletonSupplier.of(onWaybillsBroker);
        var fields = new DirectFieldAccessor(template);
        this.threadsChannel =
                (ThreadLocal<@Nullable Channel>) requireNonNull(fields.getPropertyValue("dedicatedChannels"));
        this.threadsWithAChannel = (AtomicInteger) requireNonNull(fields.getPropertyValue("activeTemplateCallbacks"));
    }

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        String method = call.getMethod().getName();
        if (method.equals("invoke")) {
            return inScope((ProxyMethodInvocation) call);
        }
        AmqpSends sends = outbox.get();
        if (sends == null || !SENDS.contains(method) || staysWithSpring(sends) || (sends.canJoin() && awaitsAReply())) {
            return call.proceed();
        }
        StandIn standIn = new StandIn(sends);
        Channel before = threadsChannel.get();
        threadsChannel.set(standIn.channel);
        threadsWithAChannel.incrementAndGet();
        try {
            call.proceed();
        } finally {
            threadsWithAChannel.decrementAndGet();
            threadsChannel.set(before);
            template.revoke(standIn.channel);
        }
        standIn.confirms.forEach(this::confirm);
        return null;
    }

    /** Before the start and after the stop there is no outbox. A transaction of the broker's has a channel, which decides. */
    private boolean staysWithSpring(AmqpSends sends) {
        return !sends.isRunning()
                || !onWaybillsBroker.get()
                || ON_ITS_OWN_CHANNEL.get() != null
                || (template.isChannelTransacted()
                        && TransactionSynchronizationManager.hasResource(template.getConnectionFactory())
                        && !sends.canJoin());
    }

    /** {@code AsyncRabbitTemplate.sendAndReceive} comes this way, and its reply cannot wait for a commit. */
    private static boolean awaitsAReply() {
        return StackWalker.getInstance()
                .walk(frames -> frames.limit(12)
                        .anyMatch(frame -> frame.getClassName().equals(AsyncRabbitTemplate.class.getName())
                                && frame.getMethodName().endsWith("AndReceive")));
    }

    /** The callback would get the bare template. Its {@code waitForConfirms} finds nothing left to wait for. */
    private @Nullable Object inScope(ProxyMethodInvocation call) throws Throwable {
        @Nullable Object[] arguments = call.getArguments();
        var callback = (RabbitOperations.OperationsCallback<?>) requireNonNull(arguments[0]);
        arguments[0] = (RabbitOperations.OperationsCallback<@Nullable Object>)
                bare -> callback.doInRabbit((RabbitOperations) call.getProxy());
        Boolean before = ON_ITS_OWN_CHANNEL.get();
        ON_ITS_OWN_CHANNEL.set((arguments.length > 1 && arguments[1] != null) ? Boolean.TRUE : before);
        try {
            return call.proceed();
        } finally {
            ON_ITS_OWN_CHANNEL.set(before);
        }
    }

    /** On the sender's thread, so that a callback which marks a row as sent is in the transaction that has written that row. */
    private void confirm(PendingConfirm pending) {
        CorrelationData correlation = pending.getCorrelationData();
        if (correlation != null) {
            correlation.getFuture().complete(new CorrelationData.Confirm(true, null));
        }
        try {
            template.handleConfirm(pending, true);
        } catch (RuntimeException e) {
            log.error("A confirm callback has thrown. The message is sent all the same", e);
        }
    }

    /** A transacted template's message waits for the commit, and any other goes at once. */
    private void whenSpringWould(AmqpSends sends, Runnable send) {
        if (!template.isChannelTransacted() || !sends.isInATransaction()) {
            send.run();
            return;
        }
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                send.run();
            }
        });
    }

    /** The channel of one send. */
    private final class StandIn implements InvocationHandler {

        private final AmqpSends sends;
        private final List<PendingConfirm> confirms = new ArrayList<>(1);
        private final Channel channel = (Channel) Proxy.newProxyInstance(
                ChannelProxy.class.getClassLoader(),
                new Class<?>[] {ChannelProxy.class, PublisherCallbackChannel.class},
                this);
        private @Nullable PendingConfirm next;

        StandIn(AmqpSends sends) {
            this.sends = sends;
        }

        @Override
        public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments) {
            boolean hasConfirms = template.getConnectionFactory().isPublisherConfirms();
            return switch (method.getName()) {
                case "basicPublish" -> {
                    sends.send(arguments, name, send -> whenSpringWould(sends, send));
                    Optional.ofNullable(next).ifPresent(confirms::add);
                    yield null;
                }
                case "addPendingConfirm" -> {
                    next = (PendingConfirm) arguments[2];
                    yield null;
                }
                case "isPublisherConfirms", "isConfirmSelected" -> hasConfirms;
                case "getNextPublishSeqNo" -> hasConfirms ? 1L : 0L;
                case "addListener", "txCommit" -> null;
                case "getTargetChannel" -> proxy;
                case "isOpen" -> true;
                case "hashCode" -> hashCode();
                case "equals" -> arguments[0] instanceof Proxy other && equals(Proxy.getInvocationHandler(other));
                case "toString" -> "Waybill's outbox";
                default ->
                    throw new UnsupportedOperationException(
                            "Under waybill.adopt a send has no real channel, so %s cannot be called during one"
                                    .formatted(method.getName()));
            };
        }
    }
}
