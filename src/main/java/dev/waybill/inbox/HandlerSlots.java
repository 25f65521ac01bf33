package dev.waybill.inbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

/** How many leased deliveries one queue has in hand, and how many more its handlers could start soon, by their pace. */
final class HandlerSlots {
    /** Quick handlers get leases for this long ahead, so that they do not wait for Redis between messages. */
    private static final long LEASE_AHEAD = MILLISECONDS.toNanos(100);

    private static final long PREFETCH_AHEAD = SECONDS.toNanos(10);

    private final int concurrency;
    private int taken;

    /** The runs that have a slot, and only wait for their listener's answer. */
    private int aside;

    private boolean reservedForOne;

    /** A moving average. Handlers count as slow until one has ended. */
    private long usualNanos = Long.MAX_VALUE;

    HandlerSlots(int concurrency) {
        this.concurrency = concurrency;
    }

    synchronized int awaitRoom() throws InterruptedException {
        while (reservedForOne || taken >= capacity()) {
            wait();
        }
        return capacity() - taken;
    }

    synchronized void take() {
        taken++;
    }

    synchronized void release() {
        taken--;
        notifyAll();
    }

    synchronized void addAside(int runs) {
        aside += runs;
        notifyAll();
    }

    synchronized int aside() {
        return aside;
    }

    synchronized void noteRun(long nanos) {
        usualNanos = Math.max(1, usualNanos == Long.MAX_VALUE ? nanos : usualNanos + (nanos - usualNanos) / 8);
    }

    synchronized int usefulPrefetch() {
        return concurrency + 2 * aside + startedWithin(PREFETCH_AHEAD);
    }

    /** Takes a slot ahead of all others and waits until it is free, or until it is the only one that is taken. */
    synchronized void reserve(boolean alone) throws InterruptedException {
        taken++;
        reservedForOne = alone;
        while (taken > (alone ? 1 + aside : capacity())) {
            wait();
        }
    }

    synchronized boolean isReservedForOne() {
        return reservedForOne;
    }

    synchronized void endReservation() {
        reservedForOne = false;
        notifyAll();
    }

    synchronized int capacity() {
        return aside + startedWithin(LEASE_AHEAD);
    }

    private int startedWithin(long nanos) {
        return concurrency * (int) (1 + Math.min(nanos / usualNanos, 2000));
    }
}
