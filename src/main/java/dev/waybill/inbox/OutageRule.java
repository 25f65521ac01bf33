package dev.waybill.inbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.message.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Tells a receiver that is away from a message that it will not take, by trying other messages. While it is away the
 * queue slows down and no attempt is spent. A message is known by its fingerprint.
 */
final class OutageRule {
    /** When this many messages are turned away with no success between them, it is taken for an outage. */
    private static final int STRIKES = 3;

    private static final long FIRST_PAUSE = MILLISECONDS.toNanos(100);
    private static final long LONGEST_PAUSE = SECONDS.toNanos(4);
    private static final Duration LONGEST_RETRY_AFTER = Duration.ofMinutes(15);

    /** A receiver gets this long to restart in peace. If it still answers then, the fault may lie with the messages. */
    private static final long SEARCH_AFTER = SECONDS.toNanos(8);

    private static final long SEARCH_INTERVAL = MILLISECONDS.toNanos(50);
    private static final int MOST_REMEMBERED = 20_000;

    /** The last time that a message was turned away, and how many successes there had been at the first. */
    private record TurnedAway(long at, long successesAtFirst, boolean blamed) {}

    private final LongSupplier clock;
    private final Map<String, TurnedAway> turnedAway = new LinkedHashMap<>();

    private long successes;
    private int strikes;
    private long pause;
    private boolean receiverAnswers;
    private String lastAnswer = "";

    // Times, by the clock.
    private long lastSuccessStartedAt;
    private long outageBeganAt;
    private long lastStoppedAt;
    private long notBefore;
    private long nextProbeAt;
    private long nextSearchAt;

    OutageRule(LongSupplier clock) {
        this.clock = clock;
        long now = clock.getAsLong();
        lastSuccessStartedAt = now;
        lastStoppedAt = now;
        notBefore = now;
        nextProbeAt = now;
        nextSearchAt = now;
    }

    synchronized void succeeded(String message, long startedAt) {
        if (turnedAway.containsKey(message)) {
            // It takes what it had turned away, so it was away, and that says nothing about any message.
            turnedAway.clear();
        }
        successes++;
        strikes = 0;
        pause = 0;
        lastSuccessStartedAt = later(lastSuccessStartedAt, startedAt);
    }

    /**
     * Notes an outage answer, and says whether it is the message's own fault. It is if the receiver has taken another
     * since it last turned this one away. Once several have passed it so, it stays to blame until an outage begins.
     */
    synchronized boolean blames(String message, ReceiverUnavailableException answer) {
        long now = clock.getAsLong();
        TurnedAway before = turnedAway.remove(message);
        boolean blamed = before != null
                && (isPassed(before)
                        || (before.blamed()
                                && successes - before.successesAtFirst() >= STRIKES
                                && answer.wasReached()
                                && strikes < STRIKES));
        turnedAway.put(message, new TurnedAway(now, before == null ? successes : before.successesAtFirst(), blamed));
        if (turnedAway.size() > MOST_REMEMBERED) {
            turnedAway.remove(turnedAway.keySet().iterator().next());
        }
        receiverAnswers = answer.wasReached();
        lastAnswer = Text.oneLine(String.valueOf(answer.getMessage()));
        if (answer.retryAfter().compareTo(Duration.ZERO) > 0) {
            stopFor(Collections.min(List.of(answer.retryAfter(), LONGEST_RETRY_AFTER)));
        }
        if (!blamed) {
            slowDown(now, before == null);
        }
        return blamed;
    }

    /** No message starts for this long. */
    synchronized void stopFor(Duration time) {
        lastStoppedAt = clock.getAsLong();
        notBefore = later(notBefore, lastStoppedAt + time.toNanos());
    }

    /** Whether the message has to wait for its turn as a probe. */
    synchronized boolean wasTurnedAway(String message) {
        TurnedAway last = turnedAway.get(message);
        return last != null && pause > 0 && !last.blamed() && !isPassed(last);
    }

    /** Whether a message that has not been turned away may start now. A yes takes its turn. */
    synchronized boolean mayTryAnother() {
        long now = clock.getAsLong();
        if (now - notBefore < 0 || strikes < STRIKES) {
            return now - notBefore >= 0;
        }
        if (receiverAnswers && now - outageBeganAt >= SEARCH_AFTER && now - nextSearchAt >= 0) {
            nextSearchAt = now + SEARCH_INTERVAL;
            return true;
        }
        return mayProbe();
    }

    /** Whether it is time to see if the receiver is back. A yes takes the turn. */
    synchronized boolean mayProbe() {
        long now = clock.getAsLong();
        if (now - later(notBefore, nextProbeAt) < 0) {
            return false;
        }
        nextProbeAt = now + pause;
        return true;
    }

    /** Whether a message that was let through at this time has been overtaken by an outage or a Retry-After. */
    synchronized boolean hasStoppedSince(long time) {
        return lastStoppedAt - time > 0 && (strikes >= STRIKES || clock.getAsLong() - notBefore < 0);
    }

    /** The receiver's last answer, while it is away and has messages waiting. */
    synchronized Optional<String> outage() {
        boolean probing = pause > 0 && clock.getAsLong() - later(nextProbeAt, notBefore) < 2 * LONGEST_PAUSE;
        return probing ? Optional.of(lastAnswer) : Optional.empty();
    }

    private void slowDown(long now, boolean anotherMessage) {
        if (anotherMessage && ++strikes == STRIKES) {
            outageBeganAt = now;
            lastStoppedAt = now;
        }

        pause = Math.min(Math.max(FIRST_PAUSE, pause * 2), LONGEST_PAUSE);

        nextProbeAt = now + pause;
    }

    private boolean isPassed(TurnedAway last) {
        return lastSuccessStartedAt - last.at() > 0;
    }

    private static long later(long one, long other) {
        return one - other > 0 ? one : other;
    }
}
