package dev.waybill.inbox;

import com.rabbitmq.client.Channel;
import dev.waybill.broker.RawProperties;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;

/** A listener container that settles nothing, never gives up, and starts only when it is told to. */
public final class ManualContainer extends DirectMessageListenerContainer {

    public ManualContainer(CachingConnectionFactory connections, int consumers, int prefetch) {
        super(connections);
        setAcknowledgeMode(AcknowledgeMode.MANUAL);
        setConsumersPerQueue(consumers);
        setPrefetchCount(prefetch);
        setMessagePropertiesConverter(new RawProperties());
        setDeBatchingEnabled(false);
        setMicrometerEnabled(false);
        // Topology declares queues, and decides when they may be consumed.
        setAutoStartup(false);
        setAutoDeclare(false);
        setMissingQueuesFatal(false);
        setPossibleAuthenticationFailureFatal(false);
        setMonitorInterval(1000);
        setFailedDeclarationRetryInterval(1000);
        setRecoveryInterval(1000);
        // Handlers run on other threads and have ended by the time it is stopped.
        setShutdownTimeout(500);
        // Spring's registry of listeners takes this phase, and so stops them only after Consumers has drained them.
        setPhase(300);
    }

    /** The default logs the whole message when one arrives during a stop. It goes back to the queue unacked. */
    @Override
    protected void executeListener(Channel channel, Object data) {
        invokeListener(channel, data);
    }
}
