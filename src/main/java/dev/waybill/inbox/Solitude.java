package dev.waybill.inbox;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.stereotype.Component;

/** Lets a message that is suspected of killing the process run with no other handler on this instance. */
@Component
final class Solitude {

    // Not a read-write lock, because the thread of a handler that hangs cannot be the one to let go.
    private final Semaphore places = new Semaphore(Integer.MAX_VALUE, true);

    /** Waits for a place, or for all of them. Running the result leaves, however often it is run. */
    Runnable enter(boolean alone) {
        int taken = alone ? Integer.MAX_VALUE : 1;
        places.acquireUninterruptibly(taken);
        AtomicBoolean inside = new AtomicBoolean(true);
        return () -> {
            if (inside.getAndSet(false)) {
                places.release(taken);
            }
        };
    }
}
