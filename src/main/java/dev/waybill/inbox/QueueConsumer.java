package dev.waybill.inbox;

import java.util.Optional;

/** The consumer of one queue on this instance. It stops only when its running handlers are settled. */
final class QueueConsumer {

    private final ManualContainer container;
    private final Deliveries deliveries;
    private final Workers workers;
    private final OutageGate gate;

    QueueConsumer(ManualContainer container, Deliveries deliveries, Workers workers, OutageGate gate) {
        this.gate = gate;
        this.container = container;
        this.deliveries = deliveries;
        this.workers = workers;
    }

    /** Takes one step towards running, or towards not running. Says whether it is there. */
    synchronized boolean steer(boolean wanted) {
        if (!wanted) {
            deliveries.setDraining(true);
        }
        // Also when it is wanted again: only closing the channel returns what draining left unacked.
        if (container.isRunning() && deliveries.isDraining() && deliveries.isEmpty()) {
            container.stop();
        }
        if (wanted && !container.isRunning()) {
            deliveries.setDraining(false);
            container.start();
        }
        return wanted ? !deliveries.isDraining() : !container.isRunning();
    }

    /** Stops at once. For a lost connection, where the broker has taken the deliveries back already. */
    synchronized void disconnect() {
        if (container.isRunning()) {
            container.stop();
        }
    }

    int stuckHandlers() {
        return workers.stuck();
    }

    Optional<String> outage() {
        return gate.outage();
    }

    synchronized void close() {
        container.destroy();
        workers.close();
        deliveries.close();
    }
}
