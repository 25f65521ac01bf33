package dev.waybill.listener;

import static java.util.Objects.requireNonNull;

import dev.waybill.config.BrokerConnector;
import dev.waybill.config.Telemetry;
import dev.waybill.inbox.Consumers;
import dev.waybill.inbox.Handler;
import dev.waybill.inbox.Handler.HandlerTransactions;
import dev.waybill.inbox.InboxSettings;
import dev.waybill.message.Require;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.MethodRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.RabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareMessageListener;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Fallback;
import tools.jackson.databind.json.JsonMapper;

/**
 * The container factory behind each {@code @RabbitListener} on a queue of {@code waybill.queues}. Spring makes a listener
 * of the annotated method, and this gives that listener to the consumer of its queue, which acks manually.
 */
@Fallback // an application that asks for a container factory means its own
public final class ListenerContainers implements RabbitListenerContainerFactory<ListenerContainers.ManualContainer> {
    private final TopologySettings settings;
    private final CachingConnectionFactory connections;
    private final Consumers consumers;
    private final JsonParameters converter;
    private final Telemetry telemetry;
    private final ObjectProvider<HandlerTransactions> transactions;

    ListenerContainers(
            TopologySettings settings,
            BrokerConnector broker,
            Consumers consumers,
            ObjectProvider<JsonMapper> json,
            InboxSettings bodies,
            Telemetry telemetry,
            ObjectProvider<HandlerTransactions> transactions) {
        this.settings = settings;
        this.connections = broker.shared();
        this.consumers = consumers;
        this.converter = new JsonParameters(json.getIfUnique(JsonMapper::shared), bodies.maxInflatedBytes());
        this.telemetry = telemetry;
        this.transactions = transactions;
    }

    @Override
    public ManualContainer createListenerContainer(@Nullable RabbitListenerEndpoint endpoint) {
        QueueSettings queue = ListenerRules.queueOf(endpoint, settings, consumers.queues());
        RabbitListenerEndpoint listener = requireNonNull(endpoint);
        if (listener.getMessageConverter() == null) {
            listener.setMessageConverter(converter);
        }
        ManualContainer container = new ManualContainer(connections);
        listener.setupListenerContainer(container);
        var method = (ChannelAwareMessageListener) requireNonNull(container.getMessageListener());
        // No channel: a listener must not answer the broker itself.
        Handler call = Handler.observed(
                queue.name(),
                telemetry,
                admission -> method.onMessage(ListenerView.of(admission.delivery(), admission.attempts() + 1), null));
        consumers.add(
                queue,
                queue.transactional() ? inTransaction(queue, call, (MethodRabbitListenerEndpoint) listener) : call);
        return container;
    }

    private Handler inTransaction(QueueSettings queue, Handler call, MethodRabbitListenerEndpoint listener) {
        HandlerTransactions database = transactions.getIfAvailable();
        Require.that(
                database != null,
                "waybill.queues[" + queue.name() + "].transactional",
                "needs waybill.database.enabled: true");
        return requireNonNull(database)
                .around(
                        call,
                        requireNonNull(listener.getMethod()),
                        AopUtils.getTargetClass(requireNonNull(listener.getBean())));
    }

    /** Stands for one of Waybill's listeners in Spring's registry. It never starts: deliveries come by a {@code Subscription}. */
    public static final class ManualContainer extends DirectMessageListenerContainer {

        ManualContainer(CachingConnectionFactory connections) {
            super(connections);
            setAcknowledgeMode(AcknowledgeMode.MANUAL);
            setMicrometerEnabled(false);
            setAutoStartup(false);
            setAutoDeclare(false);
            setPhase(300);
        }

        @Override
        public void start() {}
    }
}
