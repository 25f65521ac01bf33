package dev.waybill.tracking;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.message.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;

/** Waits for a message's first verdict, on no thread. */
public final class FirstVerdicts {

    /** Past this many, callers are answered at once. */
    private static final int MAX_WAITING = 2000;

    /** Another instance may send the message, and only Redis knows of that. */
    private static final long POLL_MILLIS = 250;

    private final Waybills waybills;
    private final Semaphore places = new Semaphore(MAX_WAITING);
    private volatile boolean closing;

    FirstVerdicts(Waybills waybills) {
        this.waybills = waybills;
    }

    /**
     * Gives the waybill once it has a verdict, or else as it was last seen. Never fails.
     *
     * @param settled completes if this instance has the verdict before the next poll
     */
    public CompletableFuture<Waybill> await(Waybill known, CompletableFuture<?> settled, Duration limit, Scope scope) {
        Instant due = known.nextAttemptAt();
        boolean tooLate = due != null
                && known.state().equals("scheduled")
                && due.isAfter(Instant.now().plus(limit));
        if (hasVerdict(known) || tooLate || !places.tryAcquire()) {
            return CompletableFuture.completedFuture(known);
        }
        AtomicReference<Waybill> seen = new AtomicReference<>(known);
        CompletableFuture<Boolean> over =
                new CompletableFuture<Boolean>().completeOnTimeout(true, limit.toMillis(), MILLISECONDS);
        poll(seen, scope, settled, over);
        return over.thenApply(ended -> {
            places.release();
            return requireNonNull(seen.get());
        });
    }

    @EventListener(ContextClosedEvent.class)
    void endWaits() {
        closing = true;
    }

    private void poll(
            AtomicReference<Waybill> seen, Scope scope, CompletableFuture<?> settled, CompletableFuture<Boolean> over) {
        CompletableFuture.anyOf(settled, over)
                .completeOnTimeout(false, POLL_MILLIS, MILLISECONDS)
                .thenCompose(woken -> waybills.get(requireNonNull(seen.get()).id(), scope))
                .whenComplete((read, unavailable) -> {
                    if (read != null) {
                        seen.set(read);
                    }
                    if (closing || over.isDone() || hasVerdict(requireNonNull(seen.get()))) {
                        over.complete(true);
                    } else {
                        // An attempt that an outage ended is settled too, with no verdict.
                        poll(seen, scope, settled.isDone() ? new CompletableFuture<>() : settled, over);
                    }
                });
    }

    private static boolean hasVerdict(Waybill waybill) {
        return waybill.attempts() > 0 || waybill.state().equals("discarded");
    }
}
