package dev.waybill.servers;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.awaitility.core.ConditionFactory;

/** Waits for a server without touching the JVM's uncaught-exception handler, which tests may be using. */
final class Waiting {

    private Waiting() {}

    static void until(String what, Callable<Boolean> condition) {
        patiently(what).pollInterval(Duration.ofMillis(25)).until(condition);
    }

    /** Asks until there is an answer. A server that fails to give one is asked again, as it may be failing over. */
    static <T> T forAnswer(String what, Supplier<Optional<T>> question) {
        return patiently(what)
                .ignoreExceptionsInstanceOf(IllegalStateException.class)
                .pollInterval(Duration.ofMillis(100))
                .until(question::get, Optional::isPresent)
                .orElseThrow();
    }

    /** Like {@link #forAnswer}, for a yes. */
    static void forYes(String what, BooleanSupplier question) {
        forAnswer(what, () -> Optional.of(question.getAsBoolean()).filter(yes -> yes));
    }

    private static ConditionFactory patiently(String what) {
        return await(what)
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .atMost(Instance.PATIENCE);
    }
}
