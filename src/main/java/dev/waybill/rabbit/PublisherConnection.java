package dev.waybill.rabbit;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.config.BrokerConnector;
import java.io.IOException;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * The connection that all publishing uses. It is apart from the consumers' because the broker stops
 * reading a connection that publishes during an alarm, and would then not read their acks either.
 */
final class PublisherConnection implements DisposableBean {

    private final CachingConnectionFactory factory;
    // One thread, so that confirms neither make a thread each nor overtake returns.
    private final ExecutorService callbacks =
            Executors.newSingleThreadExecutor(new CustomizableThreadFactory("publisher-callbacks-"));

    private volatile @Nullable Socket socket;
    private volatile @Nullable Connection connection;
    private volatile @Nullable String blockedBy;
    private volatile long unblockedAt = System.nanoTime();

    PublisherConnection(BrokerConnector broker, PublishSettings settings) {
        ConnectionFactory client = broker.newClient();
        client.setSocketConfigurator(client.getSocketConfigurator().andThen(opened -> socket = opened));
        if (settings.mode() == PublishSettings.Mode.TRANSACTION) {
            client.setChannelRpcTimeout((int) settings.confirmTimeout().toMillis());
        }
        factory = new CachingConnectionFactory(client);
        broker.configure(factory, "waybill-publisher");
        boolean correlated = settings.mode() == PublishSettings.Mode.CORRELATED;
        factory.setPublisherConfirmType(
                correlated
                        ? CachingConnectionFactory.ConfirmType.CORRELATED
                        : CachingConnectionFactory.ConfirmType.NONE);
        factory.setPublisherReturns(correlated);
        factory.setExecutor(callbacks);
        factory.addConnectionListener(
                created -> watch(requireNonNull(requireNonNull(created).getDelegate())));
    }

    CachingConnectionFactory factory() {
        return factory;
    }

    /** Connects if need be. */
    Connection open() {
        return requireNonNull(factory.createConnection().getDelegate());
    }

    BrokerState state() {
        Connection current = connection;
        if (current == null || !current.isOpen()) {
            return BrokerState.DISCONNECTED;
        }
        return blockedBy == null ? BrokerState.CONNECTED : BrokerState.BLOCKED;
    }

    boolean is(@Nullable Connection other) {
        return other != null && other.equals(connection) && other.isOpen();
    }

    @Nullable
    String blockedBy() {
        return blockedBy;
    }

    /** For how many nanoseconds the broker has been free to answer something that was sent at this time. */
    long unblockedSince(long sentAt) {
        long now = System.nanoTime();
        return blockedBy != null ? 0 : Math.min(now - sentAt, now - unblockedAt);
    }

    /**
     * Makes a round trip, to tell a broker that withholds a confirm from one that cannot be heard.
     * A connection that fails it is ended, without the wait for missed heartbeats.
     */
    boolean answers(Connection asked) {
        try {
            asked.createChannel().abort();
            return true;
        } catch (IOException | ShutdownSignalException e) {
            if (is(asked) && blockedBy == null) {
                closeSocket();
            }
            return false;
        }
    }

    /** Frees a thread that is stuck in a send, which neither an interrupt nor an abort does. */
    void closeSocket() {
        Socket current = socket;
        try {
            if (current != null) {
                // Without this, a TLS socket waits for the stuck writer so as to say goodbye.
                current.setSoLinger(true, 0);
                current.close();
            }
        } catch (IOException alreadyClosed) {
            // That is all that was wanted.
        }
    }

    /** It can be opened again. */
    void close() {
        factory.resetConnection();
    }

    @Override
    public void destroy() {
        factory.destroy();
        callbacks.shutdown();
    }

    private void watch(Connection created) {
        blockedBy = null;
        created.addBlockedListener(reason -> blockedBy = reason, () -> {
            unblockedAt = System.nanoTime();
            blockedBy = null;
        });
        connection = created;
    }
}
