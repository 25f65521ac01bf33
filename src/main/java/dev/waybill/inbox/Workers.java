package dev.waybill.inbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.broker.QueueSettings;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** The threads that run one queue's handlers, each for at most {@code handler-timeout}. */
final class Workers {

    /** A thread that ignores its interrupt cannot be ended. Past this many, they are no longer replaced. */
    private static final int MAX_STUCK = 100;

    /** A handler. */
    interface Work {
        void run() throws Throwable;
    }

    private final int concurrency;
    private final Duration timeout;
    private final ThreadPoolExecutor threads;
    private final ScheduledExecutorService timer;
    private int stuck;

    Workers(QueueSettings queue, ScheduledExecutorService timer) {
        this.concurrency = queue.concurrency();
        this.timeout = queue.handlerTimeout();
        this.timer = timer;
        CustomizableThreadFactory factory = new CustomizableThreadFactory("handler-" + queue.name() + "-");
        factory.setDaemon(true);
        // The prefetch bounds the queue.
        this.threads =
                new ThreadPoolExecutor(concurrency, concurrency, 0, SECONDS, new LinkedBlockingQueue<>(), factory);
    }

    void submit(Runnable task) {
        threads.execute(task);
    }

    /** Runs the work on this worker thread, and reports its end once: when it comes, or at the timeout. */
    void runTimed(Work work, Consumer<@Nullable Throwable> ended, Runnable timedOut) {
        Run run = new Run();
        Future<?> alarm = timer.schedule(
                () -> {
                    if (run.abandon()) {
                        timedOut.run();
                    }
                },
                timeout.toMillis(),
                MILLISECONDS);
        Throwable thrown = null;
        try {
            work.run();
        } catch (Throwable e) {
            thrown = e;
        }
        alarm.cancel(false);
        if (run.finish()) {
            ended.accept(thrown);
        }
    }

    synchronized int stuck() {
        return stuck;
    }

    void close() {
        threads.shutdown();
    }

    private synchronized void countStuck(int change) {
        stuck += change;
        int size = concurrency + Math.min(stuck, MAX_STUCK);
        threads.setMaximumPoolSize(Math.max(size, threads.getCorePoolSize()));
        threads.setCorePoolSize(size);
        threads.setMaximumPoolSize(size);
    }

    /** Settles the race between a handler's end and its timeout. */
    private final class Run {

        private final Thread thread = Thread.currentThread();
        private boolean over;

        synchronized boolean abandon() {
            if (over) {
                return false;
            }
            over = true;
            countStuck(+1);
            thread.interrupt();
            return true;
        }

        synchronized boolean finish() {
            // Whether ours or the handler's own, an interrupt must not reach the next message.
            Thread.interrupted();
            if (over) {
                countStuck(-1);
                return false;
            }
            over = true;
            return true;
        }
    }
}
