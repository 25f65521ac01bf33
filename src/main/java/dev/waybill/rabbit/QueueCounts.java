package dev.waybill.rabbit;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.config.BrokerConnector;
import java.io.IOException;
import java.util.Optional;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;

/** Asks the broker how many messages and consumers a queue has. */
public final class QueueCounts {

    /**
     * One queue's figures.
     *
     * @param ready the messages that wait for a consumer, without those that one has prefetched
     */
    public record Count(long ready, int consumers) {}

    private final CachingConnectionFactory connections;
    private final Topology topology;

    QueueCounts(BrokerConnector broker, Topology topology) {
        this.connections = broker.shared();
        this.topology = topology;
    }

    /** Empty when the broker or the queue is not there. */
    public Optional<Count> of(String queue) {
        if (!topology.isDeclared()) {
            return Optional.empty();
        }
        try {
            Connection connection =
                    requireNonNull(connections.createConnection().getDelegate());
            Channel channel = connection.createChannel();
            try {
                AMQP.Queue.DeclareOk found = channel.queueDeclarePassive(queue);
                return Optional.of(new Count(found.getMessageCount(), found.getConsumerCount()));
            } finally {
                channel.abort();
            }
        } catch (IOException | ShutdownSignalException | AmqpException e) {
            return Optional.empty();
        }
    }
}
