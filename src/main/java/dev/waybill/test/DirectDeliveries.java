package dev.waybill.test;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.inbox.Delivery;
import dev.waybill.inbox.Failures;
import dev.waybill.inbox.Handler;
import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.inbox.InboxStore.Decision;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.inbox.RetryPolicy;
import dev.waybill.message.Failure;
import dev.waybill.message.Message;
import dev.waybill.topology.ApplicationTopology;
import dev.waybill.topology.ConsumedQueues;
import dev.waybill.topology.QueueSettings;
import dev.waybill.tracking.Waybill;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Stands for the broker and the inbox. It runs a listener on the calling thread, attempt after attempt, with no delay between. */
final class DirectDeliveries implements Handler.Registry {

    /** For a listener that never acks, whose queue may allow it 25 minutes. */
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

    private record Consumed(QueueSettings queue, Handler handler) {}

    private record NoBroker() implements Delivery.Answerable {
        @Override
        public void ack() {}

        @Override
        public void requeue() {}

        @Override
        public boolean isOpen() {
            return true;
        }
    }

    private final ConsumedQueues consumed;
    private final ApplicationTopology application;
    private final Map<String, Consumed> byQueue = new ConcurrentHashMap<>();
    private final Map<QueuedMessage.Identity, Waybill.Delivery> results = new ConcurrentHashMap<>();

    DirectDeliveries(ConsumedQueues consumed, ApplicationTopology application) {
        this.consumed = consumed;
        this.application = application;
    }

    @Override
    public void add(QueueSettings queue, Handler handler) {
        consumed.add(queue);
        byQueue.put(queue.name(), new Consumed(queue, handler));
    }

    @Override
    public void awaitAside(Admission admission, Future<?> answer)
            throws InterruptedException, ExecutionException, TimeoutException {
        Duration timeout =
                listenerOf(admission.delivery().queued().queue()).queue().handlerTimeout();
        answer.get(Math.min(timeout.toMillis(), LONGEST_WAIT.toMillis()), MILLISECONDS);
    }

    @Override
    public boolean hasBroker() {
        return false;
    }

    List<String> queuesFor(Message message) {
        return consumed.namesFor(message.exchange(), message.routingKey(), message.headers());
    }

    List<Waybill.Delivery> of(String id) {
        return results.entrySet().stream()
                .filter(result -> result.getKey().id().equals(id))
                .map(Map.Entry::getValue)
                .sorted(Comparator.comparing(Waybill.Delivery::queue))
                .toList();
    }

    void clear() {
        results.clear();
    }

    /** As in the inbox, a message that has an id and has been handled does not run again. */
    Waybill.Delivery deliver(String queue, Message message) {
        Delivery delivery = Delivery.of(queue, message, false, new NoBroker(), System.nanoTime());
        Waybill.Delivery before = results.get(delivery.identity());
        if (message.id() != null && before != null && before.state().equals("handled")) {
            return new Waybill.Delivery(queue, "handled", before.attempts(), null, null, null, null, true, null, null);
        }
        Waybill.Delivery result = run(listenerOf(queue), delivery);
        results.put(delivery.identity(), result);
        return result;
    }

    private Waybill.Delivery run(Consumed consumer, Delivery delivery) {
        QueueSettings queue = consumer.queue();
        Assert.state(
                consumer.handler().isStarted(),
                () -> "The listener of " + queue.name() + " is stopped, or has auto-startup: false");
        RetryPolicy policy = new RetryPolicy(queue.requeues(), queue.retryDelays());
        Failure last = null;
        for (long failed = 0; ; failed++) {
            try {
                consumer.handler().handle(new Admission(delivery, Decision.RUN, failed, 0, System.nanoTime(), null));
                return result(queue, "handled", failed + 1, last, null);
            } catch (TimeoutException noAnswer) {
                return result(
                        queue,
                        "handling",
                        failed,
                        new Failure(Failures.TIMEOUT, "the listener has neither acked nor nacked"),
                        null);
            } catch (Exception thrown) {
                last = Failures.of(thrown);
                if (Failures.outage(thrown).isPresent()) {
                    return result(queue, "waiting", failed, last, null);
                }
            }
            if (policy.after(failed + 1, last) == RetryPolicy.Step.DEAD_LETTER) {
                String own = application
                        .queue(queue.name())
                        .filter(bean -> queue.adopted())
                        .map(bean -> (String) bean.getArguments().get("x-dead-letter-exchange"))
                        .orElse(null);
                return result(queue, own == null ? "dead" : "rejected", failed + 1, last, own);
            }
        }
    }

    private static Waybill.Delivery result(
            QueueSettings queue, String state, long attempts, @Nullable Failure error, @Nullable String exchange) {
        return new Waybill.Delivery(queue.name(), state, attempts, error, null, null, null, false, exchange, null);
    }

    private Consumed listenerOf(String queue) {
        Consumed found = byQueue.get(queue);
        if (found == null) {
            throw new IllegalArgumentException(
                    "Waybill has no listener for %s in this context, only for %s. A slice test needs to @Import the listener's class"
                            .formatted(queue, new TreeSet<>(byQueue.keySet())));
        }
        return found;
    }
}
