package dev.waybill.inbox;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.MalformedFrameException;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles;
import dev.waybill.inbox.Subscriptions.SubscriptionConnector;
import dev.waybill.message.Digest;
import dev.waybill.message.Message;
import dev.waybill.message.OrderingKey;
import dev.waybill.message.Text;
import dev.waybill.rabbit.Topology;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.AmqpException;
import org.springframework.core.NestedExceptionUtils;

/**
 * This instance's consumers of one queue. It uses the plain client, because Spring's containers cannot change their
 * prefetch without closing their channels, which would return the deliveries that handlers are working on.
 */
public final class Subscription implements DeliverySource {
    /** What is done to keep the queue's order, when memory has no room for a delivery. */
    enum Order {
        /** Nothing: it goes back to the queue, and the prefetch changes as it has to. */
        ANY,
        /** The socket is left unread until there is room. For a receiver that soon makes some. */
        KEPT_BY_WAITING,
        /** It and all after it are turned away. Once the earlier ones are answered, a new connection begins with it. */
        KEPT_BY_STARTING_OVER
    }

    /**
     * A delivery that the broker waits to have answered.
     *
     * @param line that of its ordering key, or empty
     * @param since by {@link System#nanoTime}
     */
    public record Unacked(String consumer, String id, String line, long since) {
        static Unacked of(String consumer, QueuedMessage queued) {
            OrderingKey key = OrderingKey.of(queued.message());
            return new Unacked(
                    consumer, requireNonNullElse(queued.id(), ""), key == null ? "" : key.line(), System.nanoTime());
        }
    }

    /**
     * What the broker should see of one connection.
     *
     * @param cancelled the consumers that have ended and still hold deliveries, which a quorum queue counts too
     */
    public record Presence(String queue, String connection, int consumers, long cancelled, List<Unacked> unacked) {}

    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(1);

    private final String queue;
    private final int consumers;
    private final int largestPrefetch;
    private final Order order;
    private final SubscriptionConnector connector;
    private final Topology topology;
    private final Troubles troubles;
    private final HeldBytes held;
    private final ConnectionBreaks breaks;
    private final Subscriptions.Receiver next;

    private @Nullable Connection connection;
    private @Nullable DeliveryReceiver receiver;
    private List<String> consumerTags = List.of();

    /** The name of the last connection whose end the broker has answered, so that it is known to count none of its consumers. */
    private @Nullable String lastClosed;

    private long retryAt = System.nanoTime();

    /** Over all the consumers; 0 while there are none. */
    private volatile int prefetch;

    Subscription(
            String queue,
            int consumers,
            int largestPrefetch,
            Order order,
            SubscriptionConnector connector,
            Topology topology,
            Troubles troubles,
            HeldBytes held,
            Subscriptions.Receiver next) {
        this.troubles = troubles;
        this.queue = queue;
        this.consumers = consumers;
        this.largestPrefetch = largestPrefetch;
        this.order = order;
        this.connector = connector;
        this.topology = topology;
        this.held = held;
        this.breaks = new ConnectionBreaks();
        this.next = next;
    }

    /** Connects if need be, and brings the prefetch near to this one, as far as memory allows. Call it often. */
    @Override
    public synchronized void consume(int wanted) {
        if (receiver != null
                && (receiver.cancelledByBroker || !receiver.getChannel().isOpen())) {
            noteBreak(receiver);
            giveUpConnection();
        }
        if (breaks.stoppedBy() != null || System.nanoTime() - retryAt < 0) {
            return;
        }
        try {
            DeliveryReceiver current = receiver == null ? connect() : receiver;
            int fitting = switch (order) {
                case ANY -> breaks.isCautious() ? 1 : held.fit(Math.min(wanted, largestPrefetch));
                case KEPT_BY_WAITING -> largestPrefetch;
                case KEPT_BY_STARTING_OVER -> prefetch > 0 ? prefetch : held.fit(largestPrefetch);
            };
            if (isWorthChanging(fitting)) {
                subscribe(current, fitting);
            }
            if (order == Order.ANY && held.isHalfEmpty()) {
                returnTurnedAway(current);
            } else if (!current.withoutRoom.isEmpty() && held.count() == 0) {
                close();
            }

        } catch (IOException | AmqpException | ShutdownSignalException e) {
            String why = NestedExceptionUtils.getMostSpecificCause(e).toString();
            troubles.note(Trouble.Level.STUCK
                    .of(
                            Trouble.Subject.QUEUES,
                            "subscription to " + queue,
                            "The queue %s cannot be consumed: %s".formatted(queue, Text.oneLine(why)),
                            "Waybill tries again each second")
                    .ofQueue(queue));
            if (receiver != null) {
                noteBreak(receiver);
            }
            giveUpConnection();
        }
    }

    /** Takes no further deliveries. Those that are held can still be settled. */
    public synchronized void cancel() {
        breaks.forget();
        try {
            if (receiver != null) {
                cancel(receiver, consumerTags);
                consumerTags = List.of();
                prefetch = 0;
                returnTurnedAway(receiver);
            }
        } catch (IOException | ShutdownSignalException e) {
            close();
        }
    }

    @Override
    public boolean drain() {
        cancel();
        return closeIfItHoldsOnly(0);
    }

    /** Closes unless it holds more deliveries than these, and says whether it has. */
    public synchronized boolean closeIfItHoldsOnly(int deliveries) {
        if (held.count() > deliveries) {
            return false;
        }
        breaks.forget();
        close();
        return true;
    }

    @Override
    public synchronized void close() {
        try {
            if (connection != null) {
                connection.close(500);
                lastClosed = receiver == null ? lastClosed : receiver.name;
            }
        } catch (IOException | ShutdownSignalException unanswered) {
            // The socket is closed all the same, and the broker finds out by itself.
        }
        connection = null;
        receiver = null;
        consumerTags = List.of();
        prefetch = 0;
    }

    @Override
    public int held() {
        return held.count();
    }

    synchronized List<Presence> presences() {
        List<Presence> known = new ArrayList<>();
        if (lastClosed != null) {
            known.add(new Presence(queue, lastClosed, 0, 0, List.of()));
        }
        if (receiver == null || !receiver.getChannel().isOpen()) {
            return known;
        }
        List<Unacked> unacked = List.copyOf(receiver.unacked.values());
        long cancelled = unacked.stream()
                .map(Unacked::consumer)
                .distinct()
                .filter(tag -> !consumerTags.contains(tag))
                .count();
        known.add(new Presence(queue, receiver.name, consumerTags.size(), cancelled, unacked));
        return known;
    }

    /** The bytes that it may hold. */
    public long share() {
        return held.share();
    }

    @Override
    public boolean isFull() {
        return held.count() >= prefetch;
    }

    /** The client's error, if the queue is stopped for a message that it cannot read. {@link #cancel} forgets it. */
    public @Nullable String stoppedBy() {
        return breaks.stoppedBy();
    }

    private DeliveryReceiver connect() throws IOException {
        connection = connector.open();
        Channel channel = connection.createChannel();
        receiver = new DeliveryReceiver(queue, channel, held, order, next);
        // A delivery can follow the cancellation of its consumer.
        channel.setDefaultConsumer(receiver);
        return receiver;
    }

    /** New consumers get a whole prefetch beside what is still held, so small changes are not made. */
    private boolean isWorthChanging(int wanted) {
        boolean muchLarger = wanted >= 2 * prefetch || (wanted == largestPrefetch && wanted > prefetch);
        return prefetch == 0 || wanted <= prefetch / 2 || (muchLarger && held.count() < wanted);
    }

    /** The new consumers come before the old ones go, so that the queue is never without one. */
    private void subscribe(DeliveryReceiver current, int total) throws IOException {
        List<String> old = consumerTags;
        int count = Math.min(consumers, total);
        current.getChannel().basicQos(total / count);
        consumerTags = new ArrayList<>();
        while (consumerTags.size() < count) {
            consumerTags.add(current.getChannel().basicConsume(queue, false, current));
        }
        prefetch = total / count * count;
        cancel(current, old);
    }

    private static void cancel(DeliveryReceiver current, List<String> tags) throws IOException {
        for (String tag : tags) {
            current.getChannel().basicCancel(tag);
        }
    }

    /** Only those that are there now: one that is returned may be turned away again at once. */
    private static void returnTurnedAway(DeliveryReceiver current) {
        for (int left = current.withoutRoom.size(); left > 0; left--) {
            current.withoutRoom.remove().requeue();
        }
    }

    /** In order, the messages ahead of a bad one come again with it each time, so they show no progress. */
    private void noteBreak(DeliveryReceiver broken) {
        breaks.note(broken.getChannel().getCloseReason(), broken.gotAny && order == Order.ANY);
    }

    private void giveUpConnection() {
        close();
        retryAt = System.nanoTime() + RETRY_INTERVAL.toNanos();
        // The queue may have been deleted.
        topology.checkSoon();
    }

    /** Gets each delivery of one channel, on the thread that reads the socket, and passes it on if there is room for it. */
    private static final class DeliveryReceiver extends DefaultConsumer {
        private final HeldBytes held;
        private final Order order;
        private final Subscriptions.Receiver next;
        private final String queue;
        final String name = Digest.random();

        /** By delivery tag. */
        final ConcurrentSkipListMap<Long, Unacked> unacked = new ConcurrentSkipListMap<>();

        /** Deliveries that came when there was no room. Their bodies are dropped, and they go back to the queue later. */
        final Queue<Acknowledger> withoutRoom = new ConcurrentLinkedQueue<>();

        volatile boolean gotAny;
        volatile boolean cancelledByBroker;

        DeliveryReceiver(String queue, Channel channel, HeldBytes held, Order order, Subscriptions.Receiver next) {
            super(channel);
            this.queue = queue;
            this.held = held;
            this.order = order;
            this.next = next;
        }

        @Override
        public void handleDelivery(String consumer, Envelope envelope, BasicProperties properties, byte[] body) {
            long tag = envelope.getDeliveryTag();
            gotAny = true;
            Message message = new Message(envelope.getExchange(), envelope.getRoutingKey(), properties, body);
            unacked.put(tag, Unacked.of(consumer, QueuedMessage.arrived(queue, message)));
            NavigableSet<Long> unanswered = unacked.keySet();
            long size = HeldBytes.sizeOf(message);
            boolean taken = switch (order) {
                case ANY -> held.tryAdd(size);
                case KEPT_BY_WAITING -> awaitRoom(size);
                case KEPT_BY_STARTING_OVER -> withoutRoom.isEmpty() && held.tryAdd(size);
            };
            if (taken) {
                Acknowledger acknowledger = new Acknowledger(getChannel(), tag, unanswered, () -> held.remove(size));
                next.receive(message, envelope.isRedeliver(), acknowledger);
            } else {
                withoutRoom.add(new Acknowledger(getChannel(), tag, unanswered, () -> {}));
            }
        }

        @Override
        public void handleCancel(String consumer) {
            cancelledByBroker = true;
        }

        /** The next delivery would overtake one that is turned away, so the socket is left unread. False once it is closed. */
        private boolean awaitRoom(long size) {
            while (getChannel().getConnection().isOpen()) {
                if (held.tryAdd(size)) {
                    return true;
                }
                LockSupport.parkNanos(MILLISECONDS.toNanos(2));
            }
            return false;
        }
    }

    /**
     * Notices a message that the client cannot read, such as one above its size limit. That ends the connection before the
     * message is seen, so it can be neither handled nor kept, and each new connection raises its delivery count. The queue
     * is stopped before the broker would drop the message for that.
     */
    private static final class ConnectionBreaks {
        private static final int MOST_IN_A_ROW = 3;
        private static final Duration CAUTION = Duration.ofMinutes(1);

        private int inARow;
        private long cautiousUntil = System.nanoTime();
        private volatile @Nullable String stoppedBy;

        /** Notes why a channel has closed, and whether anything had arrived on it. */
        void note(@Nullable ShutdownSignalException closed, boolean gotAny) {
            Throwable cause = closed == null || closed.isInitiatedByApplication() ? null : closed.getCause();
            if (cause == null || (cause instanceof IOException && !(cause instanceof MalformedFrameException))) {
                return;
            }
            inARow = gotAny ? 1 : inARow + 1;
            cautiousUntil = System.nanoTime() + CAUTION.toNanos();
            if (inARow >= MOST_IN_A_ROW) {
                stoppedBy = Text.oneLine(cause.toString());
            }
        }

        /** Whether to take one message at a time, so that those ahead of the bad one get through. */
        boolean isCautious() {
            return System.nanoTime() - cautiousUntil < 0;
        }

        @Nullable
        String stoppedBy() {
            return stoppedBy;
        }

        void forget() {
            inARow = 0;
            stoppedBy = null;
        }
    }
}
