package dev.waybill.servers;

import java.util.EnumSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The faults that a proxy has switched on. */
final class Faults {

    enum Kind {
        REFUSE,
        STALL_REQUESTS,
        STALL_REPLIES,
        DROP_REPLIES,
        DROP_CONFIRMS
    }

    private final Set<Kind> active = EnumSet.noneOf(Kind.class);

    synchronized void add(Kind kind) {
        active.add(kind);
    }

    synchronized boolean has(Kind kind) {
        return active.contains(kind);
    }

    synchronized void clear() {
        active.clear();
        notifyAll();
    }

    /** Blocks while the fault is on. Whoever makes {@code giveUp} true must call {@link #wake()}. */
    synchronized void waitOut(Kind kind, BooleanSupplier giveUp) throws InterruptedException {
        while (active.contains(kind) && !giveUp.getAsBoolean()) {
            wait();
        }
    }

    synchronized void wake() {
        notifyAll();
    }
}
