package dev.waybill.inbox;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.config.Telemetry;
import dev.waybill.inbox.Delivery.Answerable;
import dev.waybill.inbox.DeliveryMover.DeadLetterKeeper;
import dev.waybill.inbox.Handler.NotTried;
import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.inbox.InboxStore.Decision;
import dev.waybill.inbox.RetryPolicy.Outcome;
import dev.waybill.inbox.WaitingLine.SetAside;
import dev.waybill.message.Durations;
import dev.waybill.message.Failure;
import dev.waybill.message.Refusal;
import dev.waybill.rabbit.RabbitPublisher;
import dev.waybill.rabbit.Topology;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/**
 * Takes each delivery of one queue through four steps: lease it in the inbox, run its handler, record the outcome in the
 * inbox, and only then answer the broker. Nothing is acked that is not recorded, so after a crash the broker delivers it
 * again, and the inbox knows what is still to do:
 *
 * <ul>
 *   <li>Leased, with no outcome: it waits until the lease lapses, and runs again with no attempt spent. If the handler
 *       had done its work, that is done twice.
 *   <li>Recorded as handled: it is acked with no run.
 *   <li>Recorded as failed: it runs again after a requeue, and is otherwise moved on with no run.
 * </ul>
 *
 * <p>{@link ConsumerThreads} repeats {@link #leaseGroup}, {@link #runNext} and {@link #settleGroup}, each on threads of its own.
 */
final class QueueConsumer {

    /** What the consumers of all queues share. */
    record Shared(
            InboxStore inbox,
            CrashIsolation isolation,
            CallPace pace,
            RabbitPublisher publisher,
            Topology topology,
            DeadLetterKeeper deadLetters,
            DeliveryMover.Moves moves,
            TopologySettings settings,
            Telemetry telemetry) {}

    static final Failure CRASHED =
            new Failure(Failures.CRASHED, "the process ended twice or more while this message was running");

    /** Pauses, restarts and lost connections all raise a delivery count, and at its limit the queue drops the message. */
    private static final int HIGH_DELIVERY_COUNT = 4;

    final QueueSettings queue;
    final Handler handler;
    final RetryPolicy policy;
    final HandlerSlots slots;
    final HandlerTimeouts timeouts;
    final OutageRule outages = new OutageRule(System::nanoTime);
    final DeliveryMover mover;
    final OutcomeReports reports;
    private final Shared shared;
    private final InboxStore inbox;

    // A delivery goes through these three in turn.
    final WaitingLine arrived;
    final BlockingDeque<Admission> leased = new LinkedBlockingDeque<>();
    private final BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();

    /** False while the queue is paused or the instance stops. */
    volatile boolean active;

    volatile long lastOutOfRoom = System.nanoTime() - Duration.ofDays(1).toNanos();

    QueueConsumer(QueueSettings queue, Handler handler, Shared shared) {
        this.queue = queue;
        this.handler = handler;
        this.shared = shared;
        this.inbox = shared.inbox();
        this.policy = new RetryPolicy(queue.requeues(), queue.retryDelays());
        this.slots = new HandlerSlots(queue.concurrency());
        this.timeouts = new HandlerTimeouts(queue.handlerTimeout(), System::nanoTime);
        this.reports = OutcomeReports.of(queue.name(), shared.telemetry().meters());
        this.arrived = new WaitingLine(
                new SetAside(
                        System::nanoTime,
                        outages,
                        delivery -> !isWanted(delivery) || timeouts.isStillRunning(delivery.identity())),
                outages);
        this.mover = new DeliveryMover(
                queue,
                shared.settings().deadLetterQueue(),
                shared.publisher(),
                shared.topology(),
                shared.deadLetters(),
                shared.moves(),
                arrived,
                reports,
                this::isWanted);
    }

    /** Runs on the thread that reads the socket. One that has come often is replaced by a fresh copy at the back of the queue. */
    void arrive(Delivery delivery) {
        if (delivery.deliveryCount() >= HIGH_DELIVERY_COUNT) {
            mover.handBack(delivery);
        } else {
            arrived.add(delivery);
        }
    }

    /** 1. Leases only what a handler can start soon, so that after a crash few messages have a lease to wait for. */
    void leaseGroup() throws InterruptedException {
        Deque<Delivery> unanswered = new ArrayDeque<>();
        for (Admission admission : inbox.lease(arrived.take(slots.awaitRoom()))) {
            switch (admission.decision()) {
                case RUN -> {
                    slots.take();
                    leased.add(admission);
                }
                // It joins the leased ones when no other suspect is running.
                case SUSPECT -> shared.isolation().add(admission, this);
                case CRASHED -> outcomes.add(Outcome.failed(admission, CRASHED));
                case FINISHED, DELAYED, DEAD -> outcomes.add(Outcome.of(admission, Outcome.Kind.KNOWN));
                case BUSY -> arrived.addForLater(admission.delivery());
                case UNANSWERED -> unanswered.addFirst(admission.delivery());
                case NO_ROOM -> {
                    lastOutOfRoom = System.nanoTime();
                    arrived.addForLater(admission.delivery());
                }
            }
        }
        if (!unanswered.isEmpty()) {
            unanswered.forEach(arrived::addAgain);
            MILLISECONDS.sleep(100);
        }
    }

    /** 2. Runs the handler for one delivery. At {@code handler-timeout} this thread is interrupted, and {@link #timedOut} is called. */
    void runNext() throws InterruptedException {
        Admission admission = leased.take();
        long takenAt = System.nanoTime();
        if (!shared.pace().awaitStart(queue, () -> mayStart(admission), admission.delivery())) {
            finish(Outcome.of(admission, Outcome.Kind.PUT_OFF));
            return;
        }
        long startedAt = System.nanoTime();
        Throwable thrown = null;
        boolean isFirstTime = true;
        timeouts.begin(admission);
        Deadline.setIn(timeouts.nanos());
        try {
            // False if a transactional listener's database has the message as handled.
            isFirstTime = handler.handle(admission);
        } catch (Throwable e) {
            thrown = e;
        }
        if (timeouts.endInTime()) {
            slots.noteRun(System.nanoTime() - takenAt);
            finish(thrown == null ? succeeded(admission, startedAt, isFirstTime) : threw(admission, thrown));
            return;
        }
        // Too late: timedOut has failed the attempt and freed the slot, and the retry has waited for this run to end.
        try {
            if (thrown == null) {
                recordLateSuccess(admission);
            }
        } finally {
            timeouts.allowRetry();
        }
    }

    /** Any of this can have changed while a leased delivery waited for a free handler. */
    private boolean mayStart(Admission admission) {
        return isWanted(admission.delivery())
                && requireNonNull(admission.lease()).isCurrent()
                && !outages.hasStoppedSince(admission.askedAt())
                && (admission.decision() == Decision.SUSPECT || !slots.isReservedForOne());
    }

    private Outcome succeeded(Admission admission, long startedAt, boolean isFirstTime) {
        outages.succeeded(admission.delivery().identity().fingerprint(), startedAt);
        return Outcome.of(admission, isFirstTime ? Outcome.Kind.HANDLED : Outcome.Kind.REPEAT);
    }

    /** Any exception fails the attempt, unless it says that the handler's receiver is unavailable, and other messages find that too. */
    private Outcome threw(Admission admission, Throwable thrown) {
        if (thrown instanceof NotTried notTried) {
            outages.stopFor(notTried.pause());
            return Outcome.of(admission, Outcome.Kind.PUT_OFF);
        }
        try {
            String message = admission.delivery().identity().fingerprint();
            // Only a ReceiverUnavailableException says so, as a webhook's 503 does.
            boolean isOutage = Failures.outage(thrown)
                    .filter(answer -> !outages.blames(message, answer))
                    .isPresent();
            return isOutage
                    ? Outcome.of(admission, Outcome.Kind.PUT_OFF)
                    : new Outcome(admission, Outcome.Kind.FAILED, Failures.of(thrown), StackTraces.of(thrown));
        } catch (RuntimeException | Error unreadable) {
            // An exception is the handler's code too: its getMessage or getCause may throw.
            return Outcome.failed(
                    admission, new Failure(Failures.FAILED, thrown.getClass().getName()));
        }
    }

    void timedOut(Admission admission) {
        slots.noteRun(timeouts.nanos());
        finish(
                handler.isReceiverAway()
                        ? Outcome.of(admission, Outcome.Kind.PUT_OFF)
                        : Outcome.failed(
                                admission,
                                new Failure(
                                        Failures.TIMEOUT,
                                        "the handler did not end within " + Durations.format(queue.handlerTimeout()))));
    }

    /** So that the retry which its timeout has caused is acked with no run. */
    private void recordLateSuccess(Admission timedOut) throws InterruptedException {
        while (true) {
            InboxStore.Change change = inbox.handledLate(timedOut);
            inbox.write(Stream.of(change));
            try {
                if (change.await()) {
                    reports.handled().increment();
                }
                return;
            } catch (Refusal redisIsAway) {
                MILLISECONDS.sleep(100);
            }
        }
    }

    /** Frees the delivery's slot, and passes its outcome on. */
    void finish(Outcome outcome) {
        slots.release();
        settleSoon(outcome);
    }

    void settleSoon(Outcome outcome) {
        outcomes.add(outcome);
    }

    /** 3 and 4. Records a group of outcomes in one call, and answers the broker for each that Redis has. */
    void settleGroup() throws InterruptedException {
        List<Outcome> group = new ArrayList<>(List.of(outcomes.take()));
        outcomes.drainTo(group);
        try {
            recordAndAnswer(group);
        } catch (RuntimeException | Error unexpected) {
            // A lease that stayed would be renewed for ever, and keep its message from every instance.
            for (Outcome outcome : group) {
                outcome.admission().endLease();
                outcome.admission().delivery().acknowledger().requeue();
            }
            throw unexpected;
        }
    }

    private void recordAndAnswer(List<Outcome> group) throws InterruptedException {
        List<Optional<InboxStore.Change>> changes =
                group.stream().map(this::changeFor).toList();
        inbox.write(changes.stream().flatMap(Optional::stream));
        List<Outcome> unrecorded = new ArrayList<>();
        List<Answerable> toAck = new ArrayList<>();
        for (int i = 0; i < group.size(); i++) {
            try {
                answer(
                        group.get(i),
                        changes.get(i).map(InboxStore.Change::await).orElse(true),
                        toAck);
            } catch (Refusal redisIsAway) {
                unrecorded.add(group.get(i));
            }
        }
        Acknowledger.ackAll(toAck);
        if (!unrecorded.isEmpty()) {
            // They stay unacked until Redis has them. Forgetting a success would run its handler again.
            MILLISECONDS.sleep(100);
            outcomes.addAll(unrecorded);
        }
    }

    private Optional<InboxStore.Change> changeFor(Outcome outcome) {
        Delivery delivery = outcome.admission().delivery();
        return switch (outcome.kind()) {
            case HANDLED, REPEAT -> Optional.of(inbox.handled(delivery, outcome.kind() == Outcome.Kind.HANDLED));
            case FAILED ->
                Optional.of(inbox.failed(
                        delivery,
                        requireNonNull(outcome.failure()),
                        requireNonNullElse(mover.ownExchangeFor(outcome), outcome.trace()),
                        stepAfter(outcome),
                        policy.delayAfter(outcome.failedAttempts()).orElse(Duration.ZERO)));
            case PUT_OFF -> Optional.of(inbox.release(delivery));
            case KNOWN -> Optional.empty();
        };
    }

    private void answer(Outcome outcome, boolean recorded, List<Answerable> toAck) {
        Delivery delivery = outcome.admission().delivery();
        // A failure is not recorded if its lease has passed to another delivery. The inbox then says anew what to do.
        RetryPolicy.Step step =
                outcome.kind() == Outcome.Kind.FAILED && !recorded ? RetryPolicy.Step.WAIT_AGAIN : stepAfter(outcome);
        reports.report(outcome, step, recorded);
        outcome.admission().endLease();
        switch (step) {
            case ACK -> toAck.add(delivery.acknowledger());
            case REQUEUE -> delivery.acknowledger().requeue();
            case DELAY -> mover.delay(outcome, policy.delayAfter(outcome.failedAttempts()));
            case DEAD_LETTER, REJECT -> mover.deadLetter(outcome);
            case WAIT_AGAIN -> arrived.addAgain(delivery);
        }
    }

    private RetryPolicy.Step stepAfter(Outcome outcome) {
        RetryPolicy.Step step = policy.next(outcome);
        return step == RetryPolicy.Step.DEAD_LETTER && mover.ownExchangeFor(outcome) != null
                ? RetryPolicy.Step.REJECT
                : step;
    }

    /** False once the broker has taken it back, or it is to go back. */
    boolean isWanted(Delivery delivery) {
        return active && delivery.acknowledger().isOpen();
    }
}
