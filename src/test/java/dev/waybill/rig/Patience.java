package dev.waybill.rig;

import static java.time.Duration.ofMillis;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** The ways in which a test waits. All are for a condition. */
public final class Patience {
    /** Only a failing test waits this long. */
    private static final Duration LIMIT = Duration.ofMinutes(2);

    /** On two cores that six classes share, a JVM can need more than a minute to start. */
    private static final Duration START_LIMIT = Duration.ofMinutes(5);

    private Patience() {}

    /** Awaitility's own gives up after 10 s, and fails on an exception in any thread, even one of another test. */
    public static ConditionFactory await() {
        return Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(100))
                .atMost(LIMIT);
    }

    public static void eventually(ThrowingRunnable assertion) {
        await().untilAsserted(assertion);
    }

    public static void onceStarted(ThrowingRunnable assertion) {
        await().atMost(START_LIMIT).untilAsserted(assertion);
    }

    /**
     * The assertion holds now, and each time that it is looked at for this long. That proves something only if the test
     * has first seen the work begin.
     */
    public static void steadily(Duration time, Runnable assertion) {
        long end = System.nanoTime() + time.toNanos();
        await().atMost(time.plus(LIMIT)).until(() -> {
            assertion.run();
            return System.nanoTime() - end >= 0;
        });
    }
}
