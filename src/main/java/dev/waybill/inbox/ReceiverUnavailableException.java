package dev.waybill.inbox;

import java.time.Duration;

/**
 * Thrown by a handler whose receiver cannot be reached or says that it is busy. The queue slows
 * down, and the message spends an attempt only if others succeed meanwhile.
 */
public final class ReceiverUnavailableException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final Duration retryAfter;

    /** No handler of the queue starts on this instance for {@code retryAfter}, which may be zero. */
    public ReceiverUnavailableException(String detail, Duration retryAfter) {
        super(detail, null, false, false);
        this.retryAfter = retryAfter;
    }

    Duration retryAfter() {
        return retryAfter;
    }
}
