package dev.waybill.deadletter;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import dev.waybill.broker.RawProperties;
import dev.waybill.broker.Topology;
import dev.waybill.broker.TopologySettings;
import dev.waybill.inbox.Acknowledger;
import dev.waybill.inbox.ManualContainer;
import dev.waybill.message.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareMessageListener;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/**
 * Moves each dead letter from the broker's queue to Redis, and acks only then. It never rejects:
 * while the store is full or Redis is away it stops, and they wait in the queue.
 */
@Component
final class Collector implements ChannelAwareMessageListener, SmartLifecycle {

    private static final int PREFETCH = 50;
    private static final Logger log = LoggerFactory.getLogger(Collector.class);

    private final DeadLetters letters;
    private final Topology topology;
    private final String queue;
    private final ManualContainer container;
    /** An ack writes to a socket, which Redis's I/O thread must not wait for. */
    private final ExecutorService acks = Executors.newSingleThreadExecutor(new CustomizableThreadFactory("collector-"));

    private volatile boolean leftSomeUnacked;
    private volatile boolean running;
    private boolean full;

    Collector(
            DeadLetters letters,
            Topology topology,
            TopologySettings settings,
            CachingConnectionFactory connections,
            ApplicationEventPublisher events) {
        this.letters = letters;
        this.topology = topology;
        this.queue = settings.deadLetterQueue();
        this.container = new ManualContainer(connections, 1, PREFETCH);
        container.setListenerId("collector");
        container.setQueueNames(queue);
        container.setApplicationEventPublisher(events);
    }

    @Override
    public void onMessage(org.springframework.amqp.core.Message delivery, @Nullable Channel channel) {
        Acknowledger acknowledger = new Acknowledger(
                requireNonNull(channel), delivery.getMessageProperties().getDeliveryTag());
        CompletableFuture<Boolean> stored;
        try {
            stored = letters.collect(Death.of(RawProperties.unwrap(delivery)));
        } catch (RuntimeException e) {
            log.error("A dead letter cannot be stored; it stays in {}", queue, e);
            return;
        }
        stored.whenCompleteAsync(
                (kept, unavailable) -> {
                    if (unavailable == null && kept) {
                        acknowledger.ack();
                    } else {
                        leftSomeUnacked = true;
                    }
                },
                acks);
    }

    @Scheduled(fixedDelay = 250)
    synchronized void steer() {
        boolean wanted = running && topology.isUsable(queue);
        if (container.isRunning() && (!wanted || leftSomeUnacked)) {
            // Closing the channel puts the unacked ones back.
            container.stop();
        } else if (!container.isRunning() && wanted && hasRoom()) {
            leftSomeUnacked = false;
            container.start();
        }
    }

    private boolean hasRoom() {
        try {
            boolean wasFull = full;
            full = !letters.totals().hasRoom();
            if (full && !wasFull) {
                log.warn(
                        "The dead-letter store is full; further ones wait in {} until some are replayed or discarded",
                        queue);
            }
            return !full;
        } catch (Refusal redisIsAway) {
            return false;
        }
    }

    @Override
    public void start() {
        container.setMessageListener(this);
        running = true;
    }

    @Override
    public synchronized void stop() {
        running = false;
        container.destroy();
        acks.shutdown();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return container.getPhase();
    }
}
