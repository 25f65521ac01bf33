package dev.waybill.inbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.config.StageThreads;
import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.inbox.InboxStore.Decision;
import dev.waybill.inbox.RetryPolicy.Outcome;
import dev.waybill.topology.QueueSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;

/** Starts, stops and watches the threads of one {@link QueueConsumer}, and sees that no delivery is held for long. */
final class ConsumerThreads {

    /** A thread that ignores its interrupt cannot be ended. Past this many, they are no longer replaced. */
    private static final int MAX_STUCK = 100;

    /** Each run that waits for a later answer has a thread. Past this many, it keeps its place as well. */
    private static final int MAX_ASIDE = 1000;

    /** A listener that acks in groups may wait for a message that no longer comes. Within the time that a shutdown has. */
    private static final Duration LONGEST_UNWANTED_WAIT = Duration.ofSeconds(15);

    /** Leases were taken ahead for quick handlers. If those have turned slow, another instance can do better. */
    private static final Duration LONGEST_LEASED_WAIT = Duration.ofSeconds(2);

    final QueueConsumer consumer;
    final DeliverySource source;
    private final CrashIsolation isolation;
    private final List<Thread> loops = new ArrayList<>();
    private final Set<Thread> handlers = new HashSet<>();
    private int started;
    private boolean closed;

    ConsumerThreads(
            QueueConsumer consumer,
            Subscriptions subscriptions,
            DeliverySource.Ordered ordered,
            CrashIsolation isolation) {
        this.consumer = consumer;
        this.isolation = isolation;
        QueueSettings queue = consumer.queue;
        this.source = queue.ordered()
                ? ordered.sourceFor(
                        queue,
                        new DeliverySource.Stages(
                                consumer::arrive,
                                consumer.arrived::add,
                                consumer.slots::capacity,
                                consumer.timeouts::isStillRunning,
                                () -> consumer.outages.outage().isPresent(),
                                consumer.reports.repeats()))
                : queue.waitsInPlace()
                        ? new InPlaceSource(queue, subscriptions, consumer.arrived::add)
                        : subscriptions.to(
                                queue.name(),
                                queue.concurrency(),
                                queue.prefetch(),
                                (message, redelivered, acknowledger) ->
                                        consumer.arrive(Delivery.of(queue, message, redelivered, acknowledger)));
    }

    /** Starts and subscribes if need be, and fits the prefetch to the handlers' pace. Call it several times a second. */
    void consume() {
        startLoops();
        consumer.active = true;
        source.consume(consumer.slots.usefulPrefetch());
    }

    /** Takes no more, requeues what waits, and lets running handlers finish. Says whether all of that is done. */
    boolean drain() {
        boolean drained = source.drain();
        consumer.active = false;
        return drained;
    }

    void close() {
        source.close();
        synchronized (this) {
            closed = true;
            loops.forEach(Thread::interrupt);
            handlers.forEach(Thread::interrupt);
        }
        consumer.mover.close();
    }

    /** Waits on a handler's thread, whose place another takes meanwhile. */
    void awaitAside(Admission admission, Future<?> answer) throws InterruptedException, ExecutionException {
        Delivery delivery = admission.delivery();
        isolation.release(admission);
        int aside = consumer.slots.aside() < MAX_ASIDE ? 1 : 0;
        consumer.slots.addAside(aside);
        try {
            startMissingHandlers();
            if (delivery.acknowledger() instanceof InPlaceSource.Held held) {
                held.letOthersPass();
            }
            for (long wantedAt = System.nanoTime(); !hasCome(answer); ) {
                wantedAt = consumer.isWanted(delivery) ? System.nanoTime() : wantedAt;
                if (System.nanoTime() - wantedAt > LONGEST_UNWANTED_WAIT.toNanos()) {
                    throw new Handler.NotTried(Duration.ZERO);
                }
            }
        } finally {
            consumer.slots.addAside(-aside);
        }
    }

    private static boolean hasCome(Future<?> answer) throws InterruptedException, ExecutionException {
        try {
            answer.get(500, MILLISECONDS);
            return true;
        } catch (TimeoutException notYet) {
            return false;
        }
    }

    private synchronized void startLoops() {
        if (loops.isEmpty()) {
            String queue = consumer.queue.name();
            loops.add(StageThreads.repeat("lease-" + queue, consumer::leaseGroup));
            loops.add(StageThreads.repeat("settle-" + queue, consumer::settleGroup));
            loops.add(StageThreads.repeat("watch-" + queue, this::watch));
            source.loops().forEach((name, pass) -> loops.add(StageThreads.repeat(name, pass)));
        }
    }

    private void watch() throws InterruptedException {
        MILLISECONDS.sleep(50);
        consumer.timeouts.expire().forEach(consumer::timedOut);
        putOffWhatHasWaitedLeased();
        startMissingHandlers();
        Predicate<Delivery> unwanted = delivery -> !consumer.isWanted(delivery);
        isolation.putOffIf(consumer, unwanted.or(Delivery::isHeldTooLong));
        consumer.arrived
                .removeIf(unwanted)
                .forEach(delivery -> delivery.acknowledger().requeue());
        consumer.arrived.removeIf(Delivery::isHeldTooLong).forEach(consumer.mover::handBack);
        if (source.isFull()) {
            // What cannot run now must not keep out the messages behind it.
            consumer.arrived.removeOneSetAside().ifPresent(consumer.mover::handBack);
        }
    }

    /** Newest first, since each goes back to the front of the line. */
    private void putOffWhatHasWaitedLeased() {
        for (Iterator<Admission> newestFirst = consumer.leased.descendingIterator(); newestFirst.hasNext(); ) {
            Admission waiting = newestFirst.next();
            boolean tooLong = waiting.decision() == Decision.RUN
                    ? System.nanoTime() - waiting.askedAt() > LONGEST_LEASED_WAIT.toNanos()
                    : waiting.delivery().isHeldTooLong();
            if (tooLong && consumer.leased.removeLastOccurrence(waiting)) {
                consumer.finish(Outcome.of(waiting, Outcome.Kind.PUT_OFF));
            }
        }
    }

    private synchronized void startMissingHandlers() {
        // A handler may have left something behind that interrupts its thread later.
        handlers.removeIf(thread -> !thread.isAlive());
        while (handlers.size() < needed()) {
            handlers.add(StageThreads.repeat("handler-" + consumer.queue.name() + "-" + ++started, this::work));
        }
    }

    private void work() throws InterruptedException {
        consumer.runNext();
        if (leaveIfSpare()) {
            throw new InterruptedException();
        }
    }

    private synchronized boolean leaveIfSpare() {
        return handlers.size() > needed() && handlers.remove(Thread.currentThread());
    }

    private int needed() {
        return closed
                ? 0
                : consumer.queue.concurrency()
                        + consumer.slots.aside()
                        + Math.min(consumer.timeouts.replaceable(), MAX_STUCK);
    }
}
