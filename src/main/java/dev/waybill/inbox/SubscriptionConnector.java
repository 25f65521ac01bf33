package dev.waybill.inbox;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.impl.AMQConnection;
import dev.waybill.config.BrokerConnector;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.support.ExecutorServiceAdapter;

/** Opens a connection of its own for one queue, so that a message that breaks it disturbs no other queue. */
final class SubscriptionConnector extends CachingConnectionFactory {
    SubscriptionConnector(String queue, BrokerConnector broker) {
        super(broker.newClient());
        broker.configure(this, "waybill-queue-" + queue);
        // With a pool between the socket and the receiver, bodies would pile up there before they were counted.
        setExecutor(new ExecutorServiceAdapter(new SyncTaskExecutor()));
    }

    Connection open() {
        Connection connection = requireNonNull(createBareConnection().getDelegate());
        // The broker adds headers to a message that already fills a frame, and then sends that frame too large.
        if (connection instanceof AMQConnection plain) {
            plain.getFrameHandler().setFrameMax(4 * plain.getFrameMax());
        }
        return connection;
    }
}
