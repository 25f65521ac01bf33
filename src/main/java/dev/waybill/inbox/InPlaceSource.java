package dev.waybill.inbox;

import dev.waybill.inbox.Delivery.Answerable;
import dev.waybill.message.Digest;
import dev.waybill.topology.QueueSettings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The deliveries of a queue whose retries wait in place. Nothing goes back to the broker by itself or as a copy: a message
 * stays unacked here through all its attempts. On a serial queue the stages get one at a time, and the rest wait behind it.
 */
final class InPlaceSource implements DeliverySource {

    private final boolean serial;
    private final Subscription subscription;
    private final Consumer<Delivery> stages;

    // Each unanswered delivery is in one of these two, or in the stages.
    private final Deque<Held> ready = new ArrayDeque<>();
    private final Set<Held> delayed = new HashSet<>();
    private int inStages;

    /** On a serial queue, the one that all others wait for. */
    private @Nullable Held first;

    private boolean active;

    InPlaceSource(QueueSettings queue, Subscriptions subscriptions, Consumer<Delivery> stages) {
        this.serial = queue.retries() == QueueSettings.Retries.SERIAL;
        this.stages = stages;
        Subscriptions.Receiver receiver = (message, redelivered, broker) ->
                arrive(new Held(broker, Delivery.of(queue, message, redelivered, broker)));
        this.subscription = serial
                ? subscriptions.serial(queue.name(), queue.prefetch(), receiver)
                : subscriptions.to(queue.name(), queue.concurrency(), queue.prefetch(), receiver);
    }

    @Override
    public void consume(int prefetch) {
        subscription.consume(prefetch + 2 * resume());
    }

    /** It closes the connection and does not cancel, so that the broker takes all back at once, and in their order. */
    @Override
    public boolean drain() {
        synchronized (this) {
            active = false;
            if (inStages > 0) {
                return false;
            }
        }
        close();
        return true;
    }

    @Override
    public void close() {
        subscription.close();
        forgetWhatIsTakenBack();
    }

    @Override
    public int held() {
        return subscription.held();
    }

    @Override
    public boolean isFull() {
        return false;
    }

    private synchronized void arrive(Held delivery) {
        ready.add(delivery);
        feed();
    }

    /** Lets those go on whose delay is over, and says how many still wait for that. */
    private synchronized int resume() {
        active = true;
        forgetWhatIsTakenBack();
        delayed.removeIf(delivery -> System.nanoTime() - delivery.dueAt >= 0 && ready.offerFirst(delivery));
        feed();
        return delayed.size();
    }

    private synchronized void forgetWhatIsTakenBack() {
        List<Held> gone = Stream.concat(ready.stream(), delayed.stream())
                .filter(delivery -> !delivery.isOpen())
                .toList();
        for (Held delivery : gone) {
            ready.remove(delivery);
            delayed.remove(delivery);
            first = delivery.equals(first) ? null : first;
            // This only gives its bytes back.
            delivery.broker.requeue();
        }
    }

    private void feed() {
        while (active && !ready.isEmpty()) {
            Held next = first == null ? ready.element() : first;
            if (next.isInStages || !ready.remove(next)) {
                return;
            }
            first = serial ? next : null;
            next.isInStages = true;
            inStages++;
            Delivery last = next.delivery;
            stages.accept(new Delivery(
                    last.queued(), last.identity(), last.redelivered(), next, Digest.random(), System.nanoTime()));
        }
    }

    /** One unacked delivery. Only its last answer reaches the broker. */
    final class Held implements Answerable.InPlace {

        private final Acknowledger broker;
        private Delivery delivery;
        private boolean isInStages;
        private long dueAt;

        private Held(Acknowledger broker, Delivery delivery) {
            this.broker = broker;
            this.delivery = delivery;
        }

        @Override
        public void ack() {
            broker.ack();
            leaveStages(this::letOthersPass);
        }

        @Override
        public void deadLetter(long generation) {
            broker.deadLetter();
            leaveStages(this::letOthersPass);
        }

        @Override
        public void requeue() {
            leaveStages(() -> {
                ready.addFirst(this);
                if (!isOpen()) {
                    forgetWhatIsTakenBack();
                }
            });
        }

        @Override
        public void retryAfter(Duration delay, long failedAttempts, long generation) {
            leaveStages(() -> {
                QueuedMessage last = delivery.queued();
                // With its count of attempts, the inbox knows that it has waited.
                var retry = new QueuedMessage(last.queue(), last.message(), last.isCopy(), failedAttempts, generation);
                delivery = new Delivery(retry, delivery.identity(), true, broker, "", 0);
                dueAt = System.nanoTime() + delay.toNanos();
                delayed.add(this);
            });
        }

        @Override
        public boolean isOpen() {
            return broker.isOpen();
        }

        void letOthersPass() {
            synchronized (InPlaceSource.this) {
                first = equals(first) ? null : first;
                feed();
            }
        }

        private void leaveStages(Runnable then) {
            synchronized (InPlaceSource.this) {
                if (isInStages) {
                    isInStages = false;
                    inStages--;
                    then.run();
                    feed();
                }
            }
        }
    }
}
