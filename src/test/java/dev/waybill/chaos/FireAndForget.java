package dev.waybill.chaos;

import static dev.waybill.rig.Amqp.withId;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.servers.TcpProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;

/** The control: it publishes straight to the broker, and counts a message as accepted when the call returns. */
final class FireAndForget implements Traffic.Sender {
    private final ConnectionFactory factory = new ConnectionFactory();
    private Channel channel;

    FireAndForget(TcpProxy broker) {
        factory.setHost("127.0.0.1");
        factory.setPort(broker.port());
        factory.setAutomaticRecoveryEnabled(false);
    }

    @Override
    public synchronized List<Traffic.Draft> send(List<Traffic.Draft> drafts, int instance) {
        List<Traffic.Draft> sent = new ArrayList<>();
        try {
            if (channel == null || !channel.isOpen()) {
                channel = factory.newConnection().createChannel();
            }
            for (Traffic.Draft draft : drafts) {
                channel.basicPublish(
                        "waybill",
                        draft.routingKey(),
                        withId(draft.id()),
                        draft.payload().getBytes(UTF_8));
                sent.add(draft);
            }
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            Clock.pause(100);
        }
        return sent;
    }
}
