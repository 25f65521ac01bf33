package dev.waybill.inbox;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The end of the {@code handler-timeout} of the run on the calling thread. */
public final class Deadline {

    /** So that the run is seen to time out before it fails for the deadline. */
    private static final Duration MARGIN = Duration.ofMillis(250);

    private static final ThreadLocal<@Nullable Long> END = new ThreadLocal<>();

    private Deadline() {}

    /** Empty on any thread but a handler's. */
    public static Optional<Duration> timeLeft() {
        return Optional.ofNullable(END.get()).map(end -> MARGIN.plusNanos(Math.max(0, end - System.nanoTime())));
    }

    static void setIn(long nanos) {
        END.set(System.nanoTime() + nanos);
    }
}
