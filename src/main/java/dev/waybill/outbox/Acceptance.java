package dev.waybill.outbox;

import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The outbox has the message: it has just stored it, or it knew the id with the same content. */
public sealed interface Acceptance {

    /**
     * Stored by this call.
     *
     * @param settled completes when this instance has settled an attempt; never, if it is left to the scheduled pass
     */
    record Stored(
            boolean scheduled, Instant acceptedAt, @Nullable Instant nextAttemptAt, CompletableFuture<?> settled)
            implements Acceptance {}

    /** Stored by an earlier call. */
    record Known() implements Acceptance {}
}
