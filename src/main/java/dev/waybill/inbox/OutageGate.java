package dev.waybill.inbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.message.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets one queue's handlers start only one at a time, and ever more slowly, while their receiver is away. */
final class OutageGate {

    private static final long FIRST_PAUSE = MILLISECONDS.toNanos(100);
    private static final long LONGEST_PAUSE = SECONDS.toNanos(4);
    /** Deliveries are held unacked meanwhile, which the broker allows for 30 minutes. */
    private static final Duration LONGEST_RETRY_AFTER = Duration.ofMinutes(15);

    private static final Logger log = LoggerFactory.getLogger(OutageGate.class);

    private final String queue;
    /** Fair, so that the probes are different messages. */
    private final Lock line = new ReentrantLock(true);

    private long pause;
    private String lastAnswer = "";
    private long nextProbeAt = System.nanoTime();
    private long notBefore = nextProbeAt;
    private long lastSuccessStartedAt = nextProbeAt;

    OutageGate(String queue) {
        this.queue = queue;
    }

    /** Waits until a handler may start, or until it need not. */
    void awaitTurn(BooleanSupplier unwanted) {
        if (isOpen()) {
            return;
        }
        line.lock();
        try {
            while (!unwanted.getAsBoolean() && !takeTurn()) {
                LockSupport.parkNanos(MILLISECONDS.toNanos(20));
            }
        } finally {
            line.unlock();
        }
    }

    synchronized void succeeded(long startedAt) {
        pause = 0;
        lastSuccessStartedAt = later(lastSuccessStartedAt, startedAt);
    }

    /**
     * Notes an outage answer, and says whether it is the message's own fault: since the last such
     * answer that it got, the receiver has taken another.
     */
    synchronized boolean failed(OptionalLong itsLastOutage, ReceiverUnavailableException outage) {
        long now = System.nanoTime();
        Duration asked = outage.retryAfter();
        notBefore = later(
                notBefore, now + (asked.compareTo(LONGEST_RETRY_AFTER) < 0 ? asked : LONGEST_RETRY_AFTER).toNanos());
        lastAnswer = Text.oneLine(String.valueOf(outage.getMessage()));
        long before = pause;
        pause = Math.min(Math.max(FIRST_PAUSE, pause * 2), LONGEST_PAUSE);
        if (pause == LONGEST_PAUSE && before != pause) {
            log.warn("The receiver of {} is away ({}); its messages wait and spend no attempts", queue, lastAnswer);
        }
        nextProbeAt = now + pause;
        return itsLastOutage.isPresent() && lastSuccessStartedAt - itsLastOutage.getAsLong() > 0;
    }

    /** The receiver's last answer, while it is away and has messages waiting. */
    synchronized Optional<String> outage() {
        boolean probing = pause > 0 && System.nanoTime() - later(nextProbeAt, notBefore) < 2 * LONGEST_PAUSE;
        return probing ? Optional.of(lastAnswer) : Optional.empty();
    }

    private synchronized boolean isOpen() {
        return pause == 0 && System.nanoTime() - notBefore >= 0;
    }

    private synchronized boolean takeTurn() {
        long now = System.nanoTime();
        if (now - notBefore < 0 || (pause > 0 && now - nextProbeAt < 0)) {
            return false;
        }
        nextProbeAt = now + pause;
        return true;
    }

    private static long later(long one, long other) {
        return one - other > 0 ? one : other;
    }
}
