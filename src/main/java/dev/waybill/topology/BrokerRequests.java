package dev.waybill.topology;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Makes requests of the broker one after another. A refusal closes the channel, so the next request gets a new one. */
public final class BrokerRequests implements AutoCloseable {
    interface Request {
        void send(Channel channel) throws IOException;
    }

    private final Connection connection;
    private Channel channel;

    BrokerRequests(Connection connection) throws IOException {
        this.connection = connection;
        this.channel = connection.createChannel();
    }

    /** Returns the refusal, or null if the broker agreed. Throws when the connection fails. */
    @Nullable
    ChannelRefusal attempt(Request request) throws IOException {
        try {
            request.send(channel);
            return null;
        } catch (IOException e) {
            Channel failed = channel;
            ChannelRefusal refusal = ChannelRefusal.of(failed);
            // This throws if the fault was the connection's and not the request's.
            channel = connection.createChannel();
            failed.abort();
            return refusal == null ? new ChannelRefusal(AMQP.INTERNAL_ERROR, "the broker did not answer") : refusal;
        }
    }

    @Override
    public void close() throws IOException {
        channel.abort();
    }

    /** Such as 4.2.5. */
    String version() {
        return String.valueOf(connection.getServerProperties().get("version"));
    }

    /** The broker's reason for closing a channel, which is how AMQP refuses anything. */
    public record ChannelRefusal(int code, String text) {
        /** Null when the channel is open, was closed by us, or went with its connection. */
        public static @Nullable ChannelRefusal of(Channel channel) {
            ShutdownSignalException closed = channel.getCloseReason();
            return closed != null
                            && !closed.isInitiatedByApplication()
                            && closed.getReason() instanceof AMQP.Channel.Close close
                    ? new ChannelRefusal(close.getReplyCode(), close.getReplyText())
                    : null;
        }

        public boolean isNotFound() {
            return code == AMQP.NOT_FOUND;
        }

        public String words() {
            return code + " " + text;
        }
    }
}
