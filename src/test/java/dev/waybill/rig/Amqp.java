package dev.waybill.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waybill.servers.RabbitServer;
import dev.waybill.servers.Unchecked;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeoutException;
import org.springframework.util.function.ThrowingConsumer;
import org.springframework.util.function.ThrowingFunction;

/** A plain AMQP client: another publisher, another consumer, or an administrator. */
public final class Amqp implements AutoCloseable {
    private final ConnectionFactory factory = new ConnectionFactory();
    private Connection connection;

    public Amqp(RabbitServer broker, String virtualHost) {
        factory.setHost(broker.host());
        factory.setPort(broker.port());
        factory.setVirtualHost(virtualHost);
        factory.setAutomaticRecoveryEnabled(false);
    }

    public static BasicProperties withId(String id) {
        return new BasicProperties.Builder()
                .messageId(id)
                .deliveryMode(2)
                .contentType(Api.JSON)
                .build();
    }

    public <T> T ask(ThrowingFunction<Channel, T> question) {
        return Unchecked.call(() -> {
            Channel channel = connection().createChannel();
            try {
                return question.applyWithException(channel);
            } finally {
                channel.abort();
            }
        });
    }

    public void run(ThrowingConsumer<Channel> action) {
        ask(channel -> {
            action.acceptWithException(channel);
            return true;
        });
    }

    /** Publishes to the exchange {@code waybill}, and waits for the confirm. */
    public void publish(String routingKey, BasicProperties properties, byte[] body) {
        run(channel -> {
            channel.confirmSelect();
            channel.basicPublish("waybill", routingKey, properties, body);
            channel.waitForConfirmsOrDie(60_000);
        });
    }

    public void publish(String routingKey, String id, String body) {
        publish(routingKey, withId(id), body.getBytes(UTF_8));
    }

    public void declare(String queue, Map<String, Object> arguments) {
        run(channel -> channel.queueDeclare(queue, true, false, false, arguments));
    }

    public void bind(String queue, String routingKey) {
        run(channel -> channel.queueBind(queue, "waybill", routingKey));
    }

    public void delete(String queue) {
        run(channel -> channel.queueDelete(queue));
    }

    /** The messages that wait for a consumer. */
    public long depth(String queue) {
        return ask(channel -> channel.messageCount(queue));
    }

    /** The broker's, such as 4.2.5. */
    public String version() {
        return ask(channel ->
                channel.getConnection().getServerProperties().get("version").toString());
    }

    /** Consumes the queue from now on. */
    public Tap tap(String queue) {
        Tap tap = new Tap(new ConcurrentLinkedQueue<>());
        Unchecked.call(() -> connection()
                .createChannel()
                .basicConsume(queue, true, (tag, delivery) -> tap.deliveries().add(delivery), tag -> {}));
        return tap;
    }

    @Override
    public synchronized void close() {
        if (connection != null) {
            connection.abort(1000);
        }
    }

    private synchronized Connection connection() throws IOException, TimeoutException {
        if (connection == null || !connection.isOpen()) {
            connection = factory.newConnection();
        }
        return connection;
    }
}
