package dev.waybill.config;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Starts the threads of loops, such as a consumer's stages. */
public final class StageThreads {
    /** One round of a stage's loop. */
    public interface Pass {
        void run() throws InterruptedException;
    }

    private static final Logger log = LoggerFactory.getLogger(StageThreads.class);

    private StageThreads() {}

    /** Repeats the pass until the thread is interrupted. Whatever else a pass throws is logged, and the loop goes on. */
    public static Thread repeat(String name, Pass pass) {
        return start(name, () -> {
            while (!Thread.currentThread().isInterrupted()) {
                try {
                    pass.run();
                } catch (InterruptedException stopped) {
                    return;
                } catch (RuntimeException | Error e) {
                    log.error("{} failed, and goes on. What it held stays unacked on the broker", name, e);
                    LockSupport.parkNanos(SECONDS.toNanos(1));
                }
            }
        });
    }

    static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** For an executor whose threads do not keep the program alive. */
    public static ThreadFactory named(String prefix) {
        CustomizableThreadFactory threads = new CustomizableThreadFactory(prefix);
        threads.setDaemon(true);
        return threads;
    }
}
