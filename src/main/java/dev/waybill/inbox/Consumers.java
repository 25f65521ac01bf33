package dev.waybill.inbox;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.config.Schedules;
import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles.TroubleSource;
import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.message.Text;
import dev.waybill.rabbit.Topology;
import dev.waybill.topology.ConsumedQueues;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.annotation.Scheduled;

/** Runs each queue's consumer while its queue is as configured and not paused, and drains them at shutdown. */
public final class Consumers implements Handler.Registry, SmartLifecycle, DisposableBean {

    private final Map<String, ConsumerThreads> byQueue = new ConcurrentHashMap<>();
    private final QueueConsumer.Shared shared;
    private final Topology topology;
    private final Subscriptions subscriptions;
    private final DeliverySource.Ordered ordered;
    private final Pauses pauses;
    private final ConsumedQueues consumed;
    private volatile boolean running;

    Consumers(
            QueueConsumer.Shared shared,
            Subscriptions subscriptions,
            DeliverySource.Ordered ordered,
            Pauses pauses,
            ConsumedQueues consumed) {
        this.shared = shared;
        this.topology = shared.topology();
        this.subscriptions = subscriptions;
        this.ordered = ordered;
        this.pauses = pauses;
        this.consumed = consumed;
    }

    @Override
    public void add(QueueSettings queue, Handler handler) {
        consumed.add(queue);
        byQueue.put(
                queue.name(),
                new ConsumerThreads(
                        new QueueConsumer(queue, handler, shared), subscriptions, ordered, shared.isolation()));
    }

    @Override
    public void awaitAside(Admission admission, Future<?> answer) throws InterruptedException, ExecutionException {
        requireNonNull(byQueue.get(admission.delivery().queued().queue())).awaitAside(admission, answer);
    }

    public Set<String> queues() {
        return Set.copyOf(byQueue.keySet());
    }

    /** How many deliveries this instance holds, by each queue that it consumes. */
    public Map<String, Integer> held() {
        return eachThatHas(threads -> Optional.of(threads.source.held()));
    }

    /** How many handlers have passed their timeout and not ended, by queue. */
    public Map<String, Integer> stuckHandlers() {
        return eachThatHas(
                threads -> Optional.of(threads.consumer.timeouts.stuck()).filter(count -> count > 0));
    }

    /** The last answer of each receiver that is away, by queue. */
    public Map<String, String> receiversAway() {
        return eachThatHas(threads -> threads.consumer.outages.outage());
    }

    /** The queues in which messages of other publishers wait, because Redis has no room for their records. */
    public Set<String> waitingForMemory() {
        return eachThatHas(threads -> Optional.of(threads.consumer.lastOutOfRoom)
                        .filter(at -> System.nanoTime() - at < SECONDS.toNanos(3)))
                .keySet();
    }

    /** Why each ordered queue that has stopped takes no more from the broker. */
    public Map<String, String> orderedQueuesStopped() {
        return eachThatHas(threads -> threads.source.obstacle());
    }

    private <T> Map<String, T> eachThatHas(Function<ConsumerThreads, Optional<T>> fact) {
        Map<String, T> facts = new TreeMap<>();
        byQueue.forEach((queue, threads) -> fact.apply(threads).ifPresent(value -> facts.put(queue, value)));
        return facts;
    }

    @Scheduled(fixedDelay = 100, scheduler = Schedules.NAME)
    synchronized void steer() {
        if (!running) {
            return;
        }
        byQueue.forEach((queue, consumer) -> {
            if (!topology.isConnected()) {
                // The broker has taken the deliveries back already.
                consumer.source.close();
            } else if (topology.isUsable(queue) && pauses.mayRun(queue) && consumer.consumer.handler.isStarted()) {

                consumer.consume();
            } else {
                consumer.drain();
            }
        });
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
        while (byQueue.values().stream().filter(consumer -> !consumer.drain()).count() > 0) {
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
        byQueue.values().forEach(ConsumerThreads::close);
    }

    /** Why the queues that this instance consumes do not move. */
    record ConsumerTroubles(TopologySettings settings, Consumers consumers, Subscriptions subscriptions)
            implements TroubleSource {

        @Override
        public List<Trouble> troubles() {
            List<Trouble> troubles = new ArrayList<>();
            subscriptions
                    .stopped()
                    .forEach(
                            (queue, why) -> troubles.add(
                                    stuck(
                                            "first message of",
                                            queue,
                                            "The queue %s is stopped, because its first message breaks the connection: %s"
                                                    .formatted(queue, why),
                                            "Take that message out with RabbitMQ's own tools, or raise the limit that it passes. Then pause and resume the queue")));
            consumers
                    .waitingForMemory()
                    .forEach(queue -> troubles.add(stuck(
                            "memory for",
                            queue,
                            "Messages of other publishers wait in %s, because Redis is at 80%% of maxmemory"
                                    .formatted(queue),
                            "Raise maxmemory, or shorten waybill.retention")));
            consumers
                    .orderedQueuesStopped()
                    .forEach(
                            (queue, why) -> troubles.add(
                                    stuck(
                                            "room for",
                                            queue,
                                            "The queue %s takes no more from RabbitMQ: %s".formatted(queue, why),
                                            "Replay or discard what blocks its keys, or give them more room. It then goes on by itself")));
            consumers.receiversAway().forEach((queue, why) -> troubles.add(receiverIsAway(queue, why)));
            consumers
                    .stuckHandlers()
                    .forEach((queue, threads) -> troubles.add(stuck(
                            "handlers of",
                            queue,
                            "%s of %s passed handler-timeout and never ended"
                                    .formatted(Text.several(threads, "handler"), queue),
                            "A thread dump shows where; only a restart frees the threads")));
            return troubles;
        }

        /** Of a webhook the words are Waybill's, and of a listener its own. */
        private Trouble receiverIsAway(String queue, String why) {
            String cure = "Restore the receiver. Its messages wait and spend no attempts";
            return settings.queue(queue).map(QueueSettings::webhook).isPresent()
                    ? stuck("receiver of", queue, "The receiver of %s is away: %s".formatted(queue, why), cure)
                    : stuck("receiver of", queue, "The receiver of %s is away".formatted(queue), cure)
                            .quoting(why);
        }

        private static Trouble stuck(String what, String queue, String problem, String cure) {
            return Trouble.Level.STUCK
                    .of(Trouble.Subject.QUEUES, what + " " + queue, problem, cure)
                    .ofQueue(queue);
        }
    }
}
