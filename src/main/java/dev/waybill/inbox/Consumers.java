package dev.waybill.inbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.broker.Topology;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.springframework.amqp.rabbit.listener.ListenerContainerConsumerTerminatedEvent;
import org.springframework.amqp.rabbit.listener.MissingQueueEvent;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Runs each queue's consumer while its queue is as configured and not paused, and drains them at shutdown. */
@Component
public final class Consumers implements SmartLifecycle, DisposableBean {

    private final Map<String, QueueConsumer> byQueue = new ConcurrentHashMap<>();
    private final Topology topology;
    private final Pauses pauses;
    private volatile boolean running;

    Consumers(Topology topology, Pauses pauses) {
        this.topology = topology;
        this.pauses = pauses;
    }

    void add(String queue, QueueConsumer consumer) {
        byQueue.put(queue, consumer);
    }

    Set<String> queues() {
        return Set.copyOf(byQueue.keySet());
    }

    /** How many handlers have passed their timeout and not ended, by queue. */
    public Map<String, Integer> stuckHandlers() {
        Map<String, Integer> stuck = new TreeMap<>();
        byQueue.forEach((queue, consumer) -> stuck.put(queue, consumer.stuckHandlers()));
        stuck.values().removeIf(threads -> threads == 0);
        return stuck;
    }

    /** The last answer of each receiver that is away, by queue. */
    public Map<String, String> receiversAway() {
        Map<String, String> away = new TreeMap<>();
        byQueue.forEach((queue, consumer) -> consumer.outage().ifPresent(why -> away.put(queue, why)));
        return away;
    }

    @Scheduled(fixedDelay = 100)
    synchronized void steer() {
        if (!running) {
            return;
        }
        byQueue.forEach((queue, consumer) -> {
            if (topology.isConnected()) {
                consumer.steer(topology.isUsable(queue) && pauses.mayRun(queue));
            } else {
                consumer.disconnect();
            }
        });
    }

    /** A consumer is cancelled when its queue is deleted. */
    @EventListener({ListenerContainerConsumerTerminatedEvent.class, MissingQueueEvent.class})
    void consumerLost() {
        topology.checkSoon();
    }

    @Override
    public void start() {
        running = true;
    }

    /** Spring waits for the callback for at most {@code spring.lifecycle.timeout-per-shutdown-phase}. */
    @Override
    public void stop(Runnable drained) {
        Thread drain = new Thread(
                () -> {
                    stop();
                    drained.run();
                },
                "inbox-drain");
        drain.setDaemon(true);
        drain.start();
    }

    @Override
    public void stop() {
        synchronized (this) {
            running = false;
        }
        while (byQueue.values().stream()
                        .filter(consumer -> !consumer.steer(false))
                        .count()
                > 0) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(20));
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Drains while the web server does, so that the two waits do not add up. */
    @Override
    public int getPhase() {
        return WebServerApplicationContext.GRACEFUL_SHUTDOWN_PHASE;
    }

    @Override
    public void destroy() {
        byQueue.values().forEach(QueueConsumer::close);
    }
}
