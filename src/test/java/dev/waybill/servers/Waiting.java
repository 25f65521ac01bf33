package dev.waybill.servers;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for a server without touching the JVM's uncaught-exception handler, which tests may be using. */
final class Waiting {

    private Waiting() {}

    static void until(String what, Callable<Boolean> condition) {
        await(what)
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(25))
                .atMost(Instance.PATIENCE)
                .until(condition);
    }
}
