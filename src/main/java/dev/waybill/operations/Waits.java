package dev.waybill.operations;

import dev.waybill.inbox.Pauses;
import dev.waybill.message.Scope;
import dev.waybill.rabbit.BrokerState;
import dev.waybill.rabbit.RabbitPublisher;
import dev.waybill.topology.ConsumedQueues;
import dev.waybill.tracking.Waybill;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/** Says in words what a message waits for now. */
public final class Waits {

    private final RabbitPublisher publisher;
    private final ConsumedQueues consumed;
    private final Pauses pauses;
    private final QueueReports reports;

    Waits(RabbitPublisher publisher, ConsumedQueues consumed, Pauses pauses, QueueReports reports) {
        this.publisher = publisher;
        this.consumed = consumed;
        this.pauses = pauses;
        this.reports = reports;
    }

    /** A function that fills in {@code waitingFor}. It asks Redis about the queues at most once, and only if it has to. */
    public UnaryOperator<Waybill> explainer(Scope scope) {
        Supplier<Map<String, String>> stoppedQueues = SingletonSupplier.of(this::stoppedQueues);
        return waybill -> waybill.withWaitingFor(
                switch (waybill.state()) {
                    case "scheduled" -> "its time";
                    case "pending" -> inOutbox(waybill);
                    case "parked" -> "an operator to replay or discard it";
                    case "confirmed" -> inQueues(waybill, scope, stoppedQueues);
                    default -> null;
                });
    }

    static String resume(String pausedBecause) {
        return "an operator to resume the queue"
                + (pausedBecause.isEmpty() ? "" : ", which was paused because " + pausedBecause);
    }

    private String inOutbox(Waybill waybill) {
        if (waybill.blockedBy() != null) {
            return "an earlier message of its ordering key";
        }
        if (publisher.state() != BrokerState.CONNECTED) {
            return publisher.state() == BrokerState.BLOCKED
                    ? "RabbitMQ, which has a memory or disk alarm"
                    : "RabbitMQ, which cannot be reached";
        }
        if (waybill.waitingFor() != null) {
            return "a queue or exchange that can take it: " + waybill.waitingFor();
        }
        if (waybill.nextAttemptAt() == null) {
            return "RabbitMQ's confirm";
        }
        return waybill.attempts() > 0 ? "its next attempt, after the last error" : "an instance to send it";
    }

    private @Nullable String inQueues(Waybill waybill, Scope scope, Supplier<Map<String, String>> stoppedQueues) {
        if (scope.isLimited() && scope.queues().isEmpty()) {
            return "not known, since this token sees no queues";
        }
        Map<String, Optional<Waybill.Delivery>> byQueue = new TreeMap<>();
        List<String> awaited = waybill.onlyQueue() == null
                ? consumed.namesFor(waybill.exchange(), waybill.routingKey(), Map.of())
                : List.of(waybill.onlyQueue());
        awaited.stream()
                .filter(queue -> consumed.contains(queue) && scope.hasQueue(queue))
                .forEach(queue -> byQueue.put(queue, Optional.empty()));
        waybill.deliveries().forEach(delivery -> byQueue.put(delivery.queue(), Optional.of(delivery)));
        List<String> reasons = new ArrayList<>();
        byQueue.forEach((queue, delivery) -> {
            String reason = switch (delivery.map(Waybill.Delivery::state).orElse("")) {
                case "handled", "rejected", "discarded", "lost" -> null;
                case "dead" -> "an operator to replay or discard it";
                case "handling" -> "its handler to end";
                default ->
                    stoppedQueues
                            .get()
                            .getOrDefault(queue, delivery.map(Waits::inTurn).orElse("its turn"));
            };
            if (reason != null) {
                reasons.add("in " + queue + ", " + reason);
            }
        });
        return reasons.isEmpty() ? null : String.join("; ", reasons);
    }

    private static String inTurn(Waybill.Delivery delivery) {
        if (delivery.blockedBy() != null) {
            return "an earlier message of its ordering key";
        }
        return delivery.nextAttemptAt() == null ? "its turn" : "the end of a retry delay";
    }

    private Map<String, String> stoppedQueues() {
        Map<String, String> reasons = new HashMap<>();
        reports.all().forEach((queue, report) -> reasons.compute(queue, (same, none) -> report.waitingFor()));
        pauses.reasons().forEach((queue, why) -> reasons.put(queue, resume(why)));
        return reasons;
    }
}
