package dev.waybill.inbox;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.impl.AMQConnection;
import dev.waybill.config.BrokerConnector;
import dev.waybill.config.Troubles;
import dev.waybill.message.Message;
import dev.waybill.rabbit.Topology;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.core.task.support.ExecutorServiceAdapter;

/** Makes subscriptions. Each has an equal share of {@code inbox.max-bytes}, so that none can crowd out another. */
public final class Subscriptions {
    /** Gets each message on the thread that reads the socket, so it must not wait. The message counts against the budget until it is answered. */
    public interface Receiver {
        void receive(Message message, boolean redelivered, Acknowledger acknowledger);
    }

    private final BrokerConnector broker;
    private final Topology topology;
    private final Troubles troubles;
    private final long budget;
    private final Map<String, Subscription> byQueue = new ConcurrentHashMap<>();

    Subscriptions(BrokerConnector broker, Topology topology, Troubles troubles, InboxSettings settings) {
        this.troubles = troubles;
        this.broker = broker;
        this.topology = topology;
        this.budget = settings.budget();
    }

    public Subscription to(String queue, int consumers, int prefetchOfEach, Subscriptions.Receiver next) {
        return subscribe(queue, consumers, consumers * prefetchOfEach, Subscription.Order.ANY, next);
    }

    /**
     * One consumer that passes on every arrival, in the queue's order, and whose prefetch never changes. It gets half of
     * the queue's share; the other half is for what is taken from Redis.
     */
    public Subscription inOrder(String queue, int prefetch, Subscriptions.Receiver next) {
        return subscribe(queue, 1, prefetch, Subscription.Order.KEPT_BY_WAITING, next);
    }

    /** The same for a receiver that may hold a delivery for minutes. */
    Subscription serial(String queue, int prefetch, Subscriptions.Receiver next) {
        return subscribe(queue, 1, prefetch, Subscription.Order.KEPT_BY_STARTING_OVER, next);
    }

    private Subscription subscribe(
            String queue, int consumers, int prefetch, Subscription.Order order, Subscriptions.Receiver next) {
        Subscription subscription = new Subscription(
                queue,
                consumers,
                prefetch,
                order,
                new SubscriptionConnector(queue, broker),
                topology,
                troubles,
                new HeldBytes(() -> budget / byQueue.size() / (order == Subscription.Order.KEPT_BY_WAITING ? 2 : 1)),
                next);
        byQueue.put(queue, subscription);
        return subscription;
    }

    /** For each queue, its open connection and the last that was closed. */
    public List<Subscription.Presence> presences() {
        return byQueue.values().stream()
                .flatMap(subscription -> subscription.presences().stream())
                .toList();
    }

    /** The client's error, by each queue that is stopped for a message that breaks its connection. */
    public Map<String, String> stopped() {
        Map<String, String> stopped = new TreeMap<>();
        byQueue.forEach((queue, subscription) -> stopped.compute(queue, (same, none) -> subscription.stoppedBy()));
        return stopped;
    }

    /** Opens a connection of its own for one queue, so that a message that breaks it disturbs no other queue. */
    static final class SubscriptionConnector extends CachingConnectionFactory {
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
}
