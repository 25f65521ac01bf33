package dev.waybill.inbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.config.StageThreads;
import dev.waybill.inbox.Delivery.Answerable;
import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.inbox.RetryPolicy.Outcome;
import dev.waybill.message.Failure;
import dev.waybill.message.Verdict;
import dev.waybill.rabbit.RabbitPublisher;
import dev.waybill.rabbit.Topology;
import dev.waybill.topology.QueueSettings;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.TaskUtils;

/**
 * Moves a delivery to another place: a retry queue, the dead-letter queue, or the back of its own queue. It publishes a
 * copy and acks only on the confirm, so a crash in between leaves two. They share one count of attempts, and once either
 * succeeds the other is acked with no run. What the broker will not take a copy of is kept as a dead letter, straight
 * from the delivery. A message that waits in place, as in an ordering key's line, is not copied for a retry.
 */
public final class DeliveryMover {
    /** Just under the delivery limit of Waybill's own queues, and under the least that it accepts of others. */
    private static final int LAST_SAFE_COUNT_OWN = 90;

    private static final int LAST_SAFE_COUNT_FOREIGN = 8;

    private enum Purpose {
        DELAY,
        DEAD_LETTER,
        HAND_BACK
    }

    private record Move(
            Purpose purpose, Delivery delivery, String target, Duration delay, long attempts, long generation) {}

    private final QueueSettings queue;
    private final String deadLetterQueue;
    private final RabbitPublisher publisher;
    private final Topology topology;
    private final DeadLetterKeeper store;
    private final Moves moves;
    private final WaitingLine line;
    private final OutcomeReports reports;
    private final Predicate<Delivery> wanted;
    private final ScheduledExecutorService thread;

    DeliveryMover(
            QueueSettings queue,
            String deadLetterQueue,
            RabbitPublisher publisher,
            Topology topology,
            DeadLetterKeeper store,
            Moves moves,
            WaitingLine line,
            OutcomeReports reports,
            Predicate<Delivery> wanted) {
        this.queue = queue;
        this.deadLetterQueue = deadLetterQueue;
        this.publisher = publisher;
        this.topology = topology;
        this.store = store;
        this.moves = moves;
        this.line = line;
        this.reports = reports;
        this.wanted = wanted;
        this.thread = Executors.newSingleThreadScheduledExecutor(StageThreads.named("move-" + queue.name() + "-"));
    }

    void delay(Outcome outcome, Optional<Duration> delay) {
        Admission admission = outcome.admission();
        if (admission.delivery().acknowledger() instanceof Answerable.InPlace turn) {
            turn.retryAfter(delay.orElse(Duration.ZERO), outcome.failedAttempts(), admission.generation());
            return;
        }
        Move move = new Move(
                Purpose.DELAY,
                admission.delivery(),
                delay.map(queue::retryQueue).orElse(""),
                delay.orElse(Duration.ZERO),
                outcome.failedAttempts(),
                admission.generation());
        soon(0, delay.isPresent() ? () -> copy(move) : () -> keep(move, "retry-delays is empty now"));
    }

    /**
     * The queue's own dead-letter exchange, if this failure would go there. A message that has been dead-lettered before and
     * cannot be read does not, or a retry loop would bring it back for ever.
     */
    @Nullable
    String ownExchangeFor(Outcome outcome) {
        Failure failure = outcome.failure();
        return failure == null
                        || (failure.code().equals(Failures.UNREADABLE)
                                && outcome.admission()
                                        .delivery()
                                        .queued()
                                        .message()
                                        .headers()
                                        .containsKey("x-death"))
                ? null
                : topology.deadLetterExchangeOf(queue.name());
    }

    void deadLetter(Outcome outcome) {
        Admission admission = outcome.admission();
        if (admission.delivery().acknowledger() instanceof Answerable.InPlace turn
                && (!queue.waitsInPlace() || ownExchangeFor(outcome) != null)) {
            turn.deadLetter(admission.generation());
        } else if (admission.delivery().acknowledger() instanceof Acknowledger broker
                && queue.declare()
                && topology.keepsMessages(queue.name())
                && topology.keepsMessages(deadLetterQueue)) {
            broker.deadLetter();
        } else {
            // Somebody else's queue may have no dead-letter target, and would then drop a nacked message.
            soon(
                    0,
                    () -> copy(new Move(
                            Purpose.DEAD_LETTER,
                            admission.delivery(),
                            deadLetterQueue,
                            Duration.ZERO,
                            0,
                            admission.generation())));
        }
    }

    /** Replaces a delivery that has no lease by a copy at the back of its queue, whose delivery count starts again. */
    void handBack(Delivery delivery) {
        if (delivery.acknowledger() instanceof Answerable.InPlace turn) {
            turn.requeue();
            return;
        }
        QueuedMessage queued = delivery.queued();
        soon(
                0,
                () -> copy(new Move(
                        Purpose.HAND_BACK,
                        delivery,
                        queue.name(),
                        Duration.ZERO,
                        queued.attempts(),
                        queued.generation())));
    }

    void close() {
        thread.shutdownNow();
    }

    private void copy(Move move) {
        if (!publisher.isReady() || !topology.keepsMessages(move.target())) {
            notCopied(move, "the queue " + move.target() + " cannot take it");
            return;
        }
        publisher
                .publish(move.delivery().queued().copyFor(move.target(), move.attempts(), move.generation()))
                .thenAccept(verdict -> soon(0, () -> copied(move, verdict)));
    }

    private void copied(Move move, Verdict verdict) {
        if (verdict.isConfirmed()) {
            moves.copied(move.delivery().identity(), move.delay());
            move.delivery().acknowledger().ack();
        } else if (verdict.kind() == Verdict.Kind.REFUSED && move.purpose() != Purpose.HAND_BACK) {
            keep(move, "the broker refused its copy: " + verdict.detail());
        } else {
            topology.checkSoon();
            notCopied(move, verdict.detail());
        }
    }

    private void notCopied(Move move, String why) {
        Delivery delivery = move.delivery();
        if (delivery.deliveryCount() >= (queue.declare() ? LAST_SAFE_COUNT_OWN : LAST_SAFE_COUNT_FOREIGN)) {
            keep(move, "it is near the queue's delivery limit, and cannot be copied: " + why);
        } else if (move.purpose() == Purpose.HAND_BACK) {
            line.addAgain(new Delivery(
                    delivery.queued(),
                    delivery.identity(),
                    delivery.redelivered(),
                    delivery.acknowledger(),
                    delivery.owner(),
                    System.nanoTime()));
        } else if (delivery.isHeldTooLong()) {
            // The inbox knows which move is owed when it comes again.
            handBack(delivery);
        } else {
            tryAgain(delivery, () -> copy(move));
        }
    }

    private void keep(Move move, String why) {
        QueuedMessage queued = move.delivery().queued();
        store.keep(
                        new QueuedMessage(queued.queue(), queued.message(), queued.isCopy(), 0, move.generation()),
                        move.delivery().identity(),
                        new Failure(Failures.FAILED, why))
                .whenComplete((kept, unavailable) -> soon(0, () -> {
                    if (kept == null || !kept) {
                        tryAgain(move.delivery(), () -> keep(move, why));
                        return;
                    }
                    if (move.purpose() != Purpose.DEAD_LETTER) {
                        reports.reportDead(queued.message(), "one that cannot be copied");
                    }
                    move.delivery().acknowledger().ack();
                }));
    }

    private void tryAgain(Delivery delivery, Runnable step) {
        soon(500, wanted.test(delivery) ? step : delivery.acknowledger()::requeue);
    }

    /** Verdicts and Redis's replies come on threads that must not wait for a socket. */
    private void soon(long millis, Runnable step) {
        thread.schedule(TaskUtils.decorateTaskWithErrorHandler(step, null, true), millis, MILLISECONDS);
    }

    /** The dead-letter store, as far as a consumer needs it. The package that has it lies above this one. */
    public interface DeadLetterKeeper {
        /** Completes with true once the store has the message, and with false if it is full. */
        CompletableFuture<Boolean> keep(QueuedMessage message, QueuedMessage.Identity identity, Failure why);
    }

    /** Where the search for missing messages plugs in. */
    public interface Moves {
        /** The message has lost its place in its queue, and comes again after this delay. */
        void copied(QueuedMessage.Identity identity, Duration delay);
    }
}
