package dev.waybill.inbox;

import dev.waybill.broker.QueueSettings;
import dev.waybill.message.Durations;
import dev.waybill.message.Failure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes a delivery from its arrival to its handler's end: asks the inbox about it, and runs it if it may. */
final class Handling {

    private final QueueSettings queue;
    private final Inbox inbox;
    private final Deliveries deliveries;
    private final Outcomes outcomes;
    private final Workers workers;
    private final Solitude solitude;
    private final OutageGate gate;

    Handling(
            QueueSettings queue,
            Inbox inbox,
            Deliveries deliveries,
            Outcomes outcomes,
            Workers workers,
            Solitude solitude,
            OutageGate gate) {
        this.queue = queue;
        this.inbox = inbox;
        this.deliveries = deliveries;
        this.outcomes = outcomes;
        this.workers = workers;
        this.solitude = solitude;
        this.gate = gate;
    }

    /** Returns at once, so that prefetched deliveries are leased together. */
    void receive(Delivery delivery) {
        if (deliveries.admit(delivery)) {
            consult(delivery);
        }
    }

    private void consult(Delivery delivery) {
        delivery.leaseEnded();
        deliveries.then(
                delivery, inbox.lease(delivery), lease -> decide(delivery, lease), () -> consultLater(delivery));
    }

    private void consultLater(Delivery delivery) {
        deliveries.later(delivery, () -> consult(delivery));
    }

    private void decide(Delivery delivery, Inbox.Lease lease) {
        switch (lease.decision()) {
            case RUN, RUN_ALONE -> workers.submit(() -> run(delivery, lease));
            case FINISHED -> outcomes.repeated(delivery);
            case BUSY -> consultLater(delivery);
            case DELAYED -> outcomes.delay(delivery, lease.attempts(), lease.generation());
            case DEAD -> outcomes.deadLetter(delivery, lease.generation());
            case CRASHED ->
                fail(
                        delivery,
                        lease,
                        new Failure(Failures.CRASHED, "the process ended while this message was the only one running"),
                        () -> {});
        }
    }

    private void run(Delivery delivery, Inbox.Lease lease) {
        gate.awaitTurn(() -> deliveries.isUnwanted(delivery));
        if (deliveries.isUnwanted(delivery)) {
            deliveries.giveBack(delivery);
            return;
        }
        boolean alone = lease.decision() == Inbox.Decision.RUN_ALONE;
        Runnable leave = solitude.enter(alone);
        // It may have waited for longer than its lease could be renewed, and be running elsewhere by now.
        boolean leased = alone
                ? inbox.beginAlone(delivery).exceptionally(unavailable -> false).join()
                : delivery.leaseAge()
                                .compareTo(inbox.leaseTime().multipliedBy(3).dividedBy(4))
                        < 0;
        if (!leased) {
            leave.run();
            consultLater(delivery);
            return;
        }
        // A lone run keeps the others out until its outcome is recorded, or their crash would be charged to it.
        Runnable onEnd = alone ? () -> {} : leave;
        long startedAt = System.nanoTime();
        workers.runTimed(
                () -> delivery.listener.invoke(ListenerView.of(delivery, lease.attempts() + 1)),
                thrown -> {
                    onEnd.run();
                    ended(delivery, lease, startedAt, thrown, leave);
                },
                () -> {
                    onEnd.run();
                    String detail = "the handler did not end within " + Durations.format(queue.handlerTimeout());
                    fail(delivery, lease, new Failure(Failures.TIMEOUT, detail), leave);
                });
    }

    private void ended(
            Delivery delivery, Inbox.Lease lease, long startedAt, @Nullable Throwable thrown, Runnable recorded) {
        if (thrown == null) {
            gate.succeeded(startedAt);
            outcomes.handled(delivery, recorded);
            return;
        }
        Optional<ReceiverUnavailableException> outage = Failures.outage(thrown);
        if (outage.isEmpty() || gate.failed(delivery.metOutage(), outage.get())) {
            fail(delivery, lease, Failures.of(thrown), recorded);
            return;
        }
        if (lease.decision() == Inbox.Decision.RUN_ALONE) {
            inbox.endAlone(delivery).exceptionally(unavailable -> false).join();
        }
        recorded.run();
        // To the back of the line, so that the next probe is another message.
        workers.submit(() -> run(delivery, lease));
    }

    private void fail(Delivery delivery, Inbox.Lease lease, Failure failure, Runnable recorded) {
        outcomes.failed(delivery, lease, failure, recorded, () -> consultLater(delivery));
    }
}
