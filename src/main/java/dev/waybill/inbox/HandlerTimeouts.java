package dev.waybill.inbox;

import static java.util.Objects.requireNonNull;

import dev.waybill.inbox.InboxStore.Admission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Settles the race between each handler's end and its timeout. A run is known by its thread. */
final class HandlerTimeouts {
    /** A run that ignores its interrupt keeps its message from running again, until it has had this many timeouts. */
    private static final int TIMEOUTS_UNTIL_LOST = 10;

    /** The frames of a JDBC driver, of Spring's transactions, or of a transactional queue. Every listener runs in a {@code TransactionOperations}, which may do nothing. */
    private static final Pattern IN_DATABASE = Pattern.compile(
            "\\.jdbc\\.|^org\\.springframework\\.transaction\\.(?!.*TransactionOperations)|\\.InboxTransactions$");

    private record Run(Admission admission, long startedAt, boolean inDatabase) {}

    private final long timeout;
    private final LongSupplier clock;
    private final Map<Thread, Run> running = new HashMap<>();
    private final Map<Thread, Run> overdue = new HashMap<>();

    HandlerTimeouts(Duration timeout, LongSupplier clock) {
        this.timeout = timeout.toNanos();
        this.clock = clock;
    }

    long nanos() {
        return timeout;
    }

    synchronized void begin(Admission admission) {
        running.put(Thread.currentThread(), new Run(admission, clock.getAsLong(), false));
    }

    /** Says whether this thread's run has ended in time. */
    synchronized boolean endInTime() {
        // Whether ours or the handler's own, an interrupt must not reach the next message.
        Thread.interrupted();
        return running.remove(Thread.currentThread()) != null;
    }

    /** For a run that has ended late, once its success, if any, is recorded. */
    synchronized void allowRetry() {
        overdue.remove(Thread.currentThread());
    }

    /** Interrupts the runs whose time is up, and returns each of them once. */
    synchronized List<Admission> expire() {
        List<Thread> late = running.keySet().stream()
                .filter(thread -> ageOf(requireNonNull(running.get(thread))) >= timeout)
                .toList();
        List<Admission> expired = new ArrayList<>();
        for (Thread thread : late) {
            Run run = requireNonNull(running.remove(thread));
            boolean inDatabase = Stream.of(thread.getStackTrace())
                    .anyMatch(frame -> IN_DATABASE.matcher(frame.getClassName()).find());
            overdue.put(thread, new Run(run.admission(), run.startedAt(), inDatabase));
            thread.interrupt();
            expired.add(run.admission());
        }
        return expired;
    }

    /** Whether an earlier run of the same message has timed out and is still at work. */
    synchronized boolean isStillRunning(QueuedMessage.Identity message) {
        return !overdue.isEmpty()
                && overdue.values().stream()
                        .anyMatch(run -> run.admission().delivery().identity().equals(message)
                                && ageOf(run) < TIMEOUTS_UNTIL_LOST * timeout);
    }

    synchronized int stuck() {
        return overdue.size();
    }

    /** Without those that hold a connection to a database: their replacements would soon have the whole pool. */
    synchronized int replaceable() {
        return (int) overdue.values().stream().filter(run -> !run.inDatabase()).count();
    }

    private long ageOf(Run run) {
        return clock.getAsLong() - run.startedAt();
    }
}
