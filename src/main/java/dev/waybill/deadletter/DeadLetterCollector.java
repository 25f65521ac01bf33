package dev.waybill.deadletter;

import dev.waybill.config.Schedules;
import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles.TroubleSource;
import dev.waybill.inbox.Acknowledger;
import dev.waybill.inbox.Subscription;
import dev.waybill.inbox.Subscriptions;
import dev.waybill.message.Message;
import dev.waybill.message.Refusal;
import dev.waybill.message.Text;
import dev.waybill.rabbit.Topology;
import dev.waybill.topology.TopologySettings;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Moves each dead letter from the broker's queue to Redis, and acks only then. It never rejects: while the store is full
 * or Redis is away it stops, and they wait in the queue.
 */
final class DeadLetterCollector implements SmartLifecycle, DisposableBean, TroubleSource {
    private static final int PREFETCH = 50;

    /** No operator can pause and resume the collector, so after a message has stopped it, it tries again by itself. */
    private static final Duration RETRY_WHEN_STOPPED = Duration.ofMinutes(1);

    private static final Logger log = LoggerFactory.getLogger(DeadLetterCollector.class);

    private final DeadLetters letters;
    private final Topology topology;
    private final String queue;
    private final Subscription subscription;

    /** An ack writes to a socket, which Redis's I/O thread must not wait for. */
    private final ExecutorService acks = Executors.newSingleThreadExecutor(new CustomizableThreadFactory("collector-"));

    private final Queue<Acknowledger> notStored = new ConcurrentLinkedQueue<>();
    private volatile boolean running;
    private volatile @Nullable String unstorable;
    private boolean collecting;

    private long workedAt;

    DeadLetterCollector(
            DeadLetters letters, Topology topology, TopologySettings settings, Subscriptions subscriptions) {
        this.letters = letters;
        this.topology = topology;
        this.queue = settings.deadLetterQueue();
        this.subscription = subscriptions.to(queue, 1, PREFETCH, this::collect);
    }

    private void collect(Message message, boolean redelivered, Acknowledger acknowledger) {
        CompletableFuture.completedFuture(message)
                .thenApply(DeadMessage::of)
                .thenCompose(death -> letters.collect(death, death.queued().identity(), true))
                .whenCompleteAsync(
                        (stored, failure) -> {
                            if (failure == null && stored) {
                                acknowledger.ack();
                            } else if (failure == null || Refusal.is(Refusal.Reason.UNAVAILABLE, failure)) {
                                notStored.add(acknowledger);
                            } else {
                                log.error("A dead letter cannot be stored; it stays unacked in {}", queue, failure);
                                unstorable = Text.oneLine(failure.toString());
                            }
                        },
                        acks);
    }

    @Scheduled(fixedDelay = 250, scheduler = Schedules.NAME)
    synchronized void steer() {
        if (subscription.stoppedBy() == null) {
            workedAt = System.nanoTime();
        }
        boolean retry = System.nanoTime() - workedAt > RETRY_WHEN_STOPPED.toNanos();
        collecting = running && topology.isUsable(queue) && notStored.isEmpty() && !retry && (collecting || hasRoom());
        if (collecting) {
            subscription.consume(PREFETCH);
            return;
        }
        if (topology.isConnected()) {
            subscription.cancel();
        } else {
            subscription.close();
        }
        for (Acknowledger next = notStored.poll(); next != null; next = notStored.poll()) {
            next.requeue();
        }
    }

    @Override
    public List<Trouble> troubles() {
        String why = unstorable;
        return why == null || subscription.held() == 0
                ? List.of()
                : List.of(Trouble.Level.STUCK.of(
                        Trouble.Subject.DEAD_LETTERS,
                        "unstorable dead letter",
                        "A dead letter cannot be stored, and stays in %s (%s)".formatted(queue, why),
                        "The log has the stack trace"));
    }

    private boolean hasRoom() {
        try {
            return letters.totals().hasRoom();
        } catch (Refusal redisIsAway) {
            return false;
        }
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public synchronized void stop() {
        running = false;
        subscription.close();
    }

    @Override
    public void destroy() {
        acks.shutdown();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Stops after the consumers have drained, and before Redis. */
    @Override
    public int getPhase() {
        return 300;
    }
}
