package dev.waybill.message;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A call that was not carried out. The message names the cause and the cure, for the caller to read. */
public final class Refusal extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** Why the call was refused. Only after {@code UNAVAILABLE} may it have changed anything. */
    public enum Reason {
        INVALID,
        TOO_LARGE,
        UNSUPPORTED_TYPE,
        NOT_FOUND,
        WRONG_STATE,
        /** The broker is there, and would not have the message. */
        NOT_TAKEN,
        OTHER_CONTENT,
        FULL,
        /** There is room, but not for more of this ordering key. */
        KEY_FULL,
        UNAVAILABLE,
        /** The token is limited, and this is outside its limits. */
        FORBIDDEN
    }

    private final Reason reason;
    private final boolean damaged;

    public Refusal(Reason reason, String detail) {
        this(reason, detail, false);
    }

    private Refusal(Reason reason, String detail, boolean damaged) {
        // An outage makes thousands of these a second, and none of them needs a stack trace.
        super(detail, null, false, false);
        this.reason = reason;
        this.damaged = damaged;
    }

    /** Redis works, but not for this one message, whose data somebody has damaged. */
    public static Refusal damaged(String why) {
        return new Refusal(Reason.UNAVAILABLE, "Redis fails on this message's data (" + why + ")", true);
    }

    public boolean isDamaged() {
        return damaged;
    }

    public static Refusal invalid(String detail) {
        return new Refusal(Reason.INVALID, detail);
    }

    /** Waits for the future, and throws its failure as it is. */
    public static <T> T await(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Whether a future failed with a refusal for this reason. */
    public static boolean is(Reason reason, @Nullable Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        return cause instanceof Refusal refusal && refusal.reason == reason;
    }

    public Reason reason() {
        return reason;
    }

    public String detail() {
        return String.valueOf(getMessage());
    }

    /** Has the second future end as the first does. */
    public static <T> void forward(CompletableFuture<T> from, CompletableFuture<T> to) {
        from.whenComplete((result, failure) -> {
            if (failure == null) {
                to.complete(result);
            } else {
                to.completeExceptionally(failure);
            }
        });
    }
}
