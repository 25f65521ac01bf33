package dev.waybill.chaos;

import java.util.concurrent.locks.LockSupport;

/** A schedule of load or faults is a matter of time, where a test's wait is not. */
final class Clock {
    private Clock() {}

    static void waitUntil(long epochMillis) {
        while (System.currentTimeMillis() < epochMillis) {
            LockSupport.parkUntil(epochMillis);
        }
    }

    static void pause(long millis) {
        waitUntil(System.currentTimeMillis() + millis);
    }
}
