package dev.waybill.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.config.StageThreads;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.beans.factory.DisposableBean;

/**
 * Renews this instance's leases: on the messages that it sends, the deliveries that it runs, and the turns of ordering
 * keys. A lease is short, so that another instance soon goes on if this one dies, freezes or loses Redis.
 */
public final class LeaseRenewer implements DisposableBean {

    /** One lease, from when Redis has given it until {@link #end}. */
    public final class Lease {

        private final long nanos;
        private final Supplier<CompletableFuture<Reply>> renewal;
        private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
        private volatile long renewedAt;
        private volatile boolean renewing;
        private volatile boolean lost;

        private Lease(Duration time, long askedAt, Supplier<CompletableFuture<Reply>> renewal) {
            this.nanos = time.toNanos();
            this.renewedAt = askedAt;
            this.renewal = renewal;
        }

        /** False once it may be about to lapse, when another instance could start the same work. */
        public boolean isCurrent() {
            return !ended.isDone() && System.nanoTime() - renewedAt < nanos / 4 * 3;
        }

        /** Whether Redis has said that it has passed to another. */
        public boolean isLost() {
            return lost;
        }

        public void end() {
            kept.remove(this);
            ended.complete(true);
        }

        public CompletableFuture<?> ending() {
            return ended.copy();
        }

        private void renewIfDue(long now) {
            if (!renewing && !lost && now - renewedAt > nanos / 4) {
                renewing = true;
                renewal.get().whenComplete((reply, redisIsAway) -> {
                    if (reply != null) {
                        lost = reply.number() == 0;
                        renewedAt = lost ? renewedAt : now;
                    }
                    renewing = false;
                });
            }
        }
    }

    private final Set<Lease> kept = ConcurrentHashMap.newKeySet();

    // Not @Scheduled: those methods stop during the shutdown, while a handler may still run under its lease.
    private final Thread thread = StageThreads.repeat("waybill-leases", this::renewWhatIsDue);

    LeaseRenewer() {}

    /**
     * Keeps a lease.
     *
     * @param askedAt by {@link System#nanoTime}
     * @param renewal calls a script that answers 1, or 0 if the lease has passed to another
     */
    public Lease keep(Duration time, long askedAt, Supplier<CompletableFuture<Reply>> renewal) {
        Lease lease = new Lease(time, askedAt, renewal);
        kept.add(lease);
        return lease;
    }

    @Override
    public void destroy() {
        thread.interrupt();
    }

    private void renewWhatIsDue() throws InterruptedException {
        MILLISECONDS.sleep(50);
        long now = System.nanoTime();
        kept.forEach(lease -> lease.renewIfDue(now));
    }
}
