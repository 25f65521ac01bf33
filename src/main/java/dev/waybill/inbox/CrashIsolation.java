package dev.waybill.inbox;

import static java.util.Objects.requireNonNull;

import dev.waybill.config.StageThreads;
import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.inbox.RetryPolicy.Outcome;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import org.springframework.beans.factory.DisposableBean;

/**
 * Finds the message that kills the process. All that were running at a crash are suspects, and an instance runs those one
 * at a time, beside its other work, so a second crash points at one. Where that would make a dead letter, the suspect
 * first waits until it has its queue's handlers to itself. Other queues never wait.
 */
final class CrashIsolation implements DisposableBean {
    private record Suspect(Admission admission, QueueConsumer consumer) {}

    private final InboxStore inbox;
    private final BlockingQueue<Suspect> suspects = new LinkedBlockingQueue<>();
    private final Thread thread;
    private final Map<String, CompletableFuture<?>> running = new ConcurrentHashMap<>();

    CrashIsolation(InboxStore inbox) {
        this.inbox = inbox;
        this.thread = StageThreads.repeat("crash-suspects", this::runNext);
    }

    void add(Admission admission, QueueConsumer consumer) {
        suspects.add(new Suspect(admission, consumer));
    }

    /** Gives back the leases of one queue's waiting suspects that meet the condition. They stay suspects. */
    void putOffIf(QueueConsumer consumer, Predicate<Delivery> condition) {
        for (Suspect suspect : suspects) {
            if (suspect.consumer().equals(consumer)
                    && condition.test(suspect.admission().delivery())
                    && suspects.remove(suspect)) {
                consumer.settleSoon(Outcome.of(suspect.admission(), Outcome.Kind.PUT_OFF));
            }
        }
    }

    /** Lets the next suspect run. This one's listener has returned, and may wait for that one before it answers. */
    void release(Admission admission) {
        Optional.ofNullable(running.get(admission.delivery().owner())).ifPresent(over -> over.cancel(false));
    }

    @Override
    public void destroy() {
        thread.interrupt();
    }

    private void runNext() throws InterruptedException {
        Suspect suspect = suspects.take();
        Admission admission = suspect.admission();
        QueueConsumer consumer = suspect.consumer();
        consumer.slots.reserve(
                consumer.policy.next(Outcome.failed(admission, QueueConsumer.CRASHED)) == RetryPolicy.Step.DEAD_LETTER);
        try {
            if (inbox.markRunningAlone(admission.delivery())) {
                CompletableFuture<?> over = requireNonNull(admission.lease()).ending();
                running.put(admission.delivery().owner(), over);
                consumer.leased.addFirst(admission);
                // Until its outcome is in Redis, a crash by the next suspect would be charged to this one too.
                over.exceptionally(released -> null).join();
            } else {
                consumer.finish(Outcome.of(admission, Outcome.Kind.PUT_OFF));
            }
        } finally {
            running.clear();
            consumer.slots.endReservation();
        }
    }
}
