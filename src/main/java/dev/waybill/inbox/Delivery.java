package dev.waybill.inbox;

import dev.waybill.message.Digest;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One delivery of a message to this instance, from its arrival until it is settled or given back. */
final class Delivery {

    /** The listener, with the conversion of its parameter. */
    interface Listener {
        void invoke(org.springframework.amqp.core.Message message) throws Throwable;
    }

    final QueuedMessage queued;
    final QueuedMessage.Identity identity;
    final Acknowledger acknowledger;
    final Listener listener;
    final boolean redelivered;
    /** Proves this delivery's lease. */
    final String owner = Digest.random();

    private volatile Inbox.@Nullable Lease lease;
    private volatile long leasedAt;
    private volatile OptionalLong lastOutage = OptionalLong.empty();
    private final AtomicInteger waits = new AtomicInteger();

    Delivery(QueuedMessage queued, boolean redelivered, Acknowledger acknowledger, Listener listener) {
        this.queued = queued;
        this.identity = queued.identity();
        this.redelivered = redelivered;
        this.acknowledger = acknowledger;
        this.listener = listener;
    }

    /** Notes a lease that was asked for at this time, and so lasts at least its length from then. */
    void leased(Inbox.Lease granted, long askedAt) {
        leasedAt = askedAt;
        lease = granted;
    }

    void renewed(long askedAt) {
        leasedAt = askedAt;
    }

    void leaseEnded() {
        lease = null;
    }

    Inbox.@Nullable Lease lease() {
        return lease;
    }

    Duration leaseAge() {
        return Duration.ofNanos(System.nanoTime() - leasedAt);
    }

    /** Notes an outage answer, and returns when the one before it came. */
    OptionalLong metOutage() {
        OptionalLong before = lastOutage;
        lastOutage = OptionalLong.of(System.nanoTime());
        return before;
    }

    /** How long to wait before looking again: 25 ms at first, doubling to 1.6 s. */
    long nextWaitMillis() {
        return 25L << Math.min(waits.getAndIncrement(), 6);
    }
}
