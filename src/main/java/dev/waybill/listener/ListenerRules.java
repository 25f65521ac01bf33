package dev.waybill.listener;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.config.BrokerConnector;
import dev.waybill.topology.ApplicationTopology;
import dev.waybill.topology.QueueEntry;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.QueueSettings.Retries;
import dev.waybill.topology.TopologySettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.amqp.core.BatchMessageListener;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.listener.AbstractRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.api.ChannelAwareBatchMessageListener;
import org.springframework.scheduling.annotation.Async;

/** Says whether Waybill can take a listener, and what its queue's settings then are. */
record ListenerRules(TopologySettings settings, ApplicationTopology application, BrokerConnector broker) {

    /** Whether the queue would be an adopted one. An entry in waybill.queues can tune one that the application declares. */
    boolean isAdopted(String queue) {
        return settings.given().adopt()
                && (entry(queue).isEmpty() || application.queue(queue).isPresent());
    }

    boolean isConfigured(String queue) {
        return entry(queue).isPresent() && !isAdopted(queue);
    }

    /** Each goes on from the listener's name, and ends with the cure. */
    List<String> obstacles(SpringContainer listener, boolean hasDefaultFactory) {
        List<String> found = new ArrayList<>();
        var container = listener.container();
        boolean configured = listener.queues().stream().allMatch(this::isConfigured);
        if (listener.listener() instanceof BatchMessageListener
                || listener.listener() instanceof ChannelAwareBatchMessageListener
                || container.isConsumerBatchEnabled()) {
            found.add("takes batches, but each message has its own outcome. Take one message at a time");
        }
        if (!listener.answersItself() && listener.annotations().anyMatch(Async.class::isInstance)) {
            found.add(
                    "is @Async, or its class is, so it would be acked before it has run. Remove @Async, or return a CompletableFuture");
        }
        if (listener.is("exclusive") || !container.getConsumerArguments().isEmpty()) {
            found.add(
                    "is exclusive, or has a priority or other consumer arguments. Remove that; to keep order, use ordered: true");
        }
        // Waybill may have a broker of its own, for which the default factory knows no address.
        if (!broker.isReachedBy(container.getConnectionFactory()) && !(configured && hasDefaultFactory)) {
            found.add(
                    "has a container factory for another broker or virtual host than Waybill's. Remove containerFactory");
        }
        if (!configured && listener.setting("idleEventInterval", Long.class).orElseThrow() > 0) {
            found.add("gets events when it is idle, which Waybill does not publish. Remove idle-event-interval");
        }
        if (listener.queues().isEmpty()) {
            found.add("names no queue. Name one");
        }
        listener.queues().forEach(queue -> obstacleOf(queue, listener).ifPresent(found::add));
        return found;
    }

    private Optional<String> obstacleOf(String queue, SpringContainer listener) {
        if (isAdopted(queue)) {
            Optional<Queue> bean = Stream.concat(
                            application.queue(queue).stream(),
                            listener.endpoint() instanceof AbstractRabbitListenerEndpoint endpoint
                                    ? endpoint.getQueues().stream()
                                            .filter(given ->
                                                    given.getActualName().equals(queue))
                                    : Stream.empty())
                    .findFirst();
            if (queue.matches("|(spring|amq)\\.gen-.*")
                    || bean.filter(known -> !ApplicationTopology.isLasting(known))
                            .isPresent()) {
                return Optional.of(
                        "listens to a queue that is anonymous, exclusive or auto-delete, and so is meant to go with it");
            }
            if (bean.filter(known -> "stream".equals(known.getArguments().get("x-queue-type")))
                    .isPresent()) {
                return Optional.of("listens to a stream");
            }
            return queue.getBytes(UTF_8).length > 200
                    ? Optional.of("listens to a queue whose name is longer than 200 bytes")
                    : Optional.empty();
        }
        if (entry(queue).isEmpty()) {
            return Optional.of("""
        listens to %s, which is not in waybill.queues, so it would have no retries and no dead letters. Add it, or set waybill.adopt: true:
        waybill:
          queues:
            - name: %1$s
              bindings: [{exchange: %s, routing-key: "..."}]""".formatted(queue, settings.exchanges().get(0).name()));
        }
        return entry(queue)
                .map(QueueEntry::webhook)
                .map(webhook -> "listens to " + queue
                        + ", which also has a webhook, and each would get only some messages. Give each its own queue");
    }

    /** The queue's settings with these listeners, of which the first decides all but the concurrency. */
    QueueSettings settingsOf(String name, List<SpringContainer> listeners, boolean transactional) {
        SpringContainer first = listeners.get(0);
        boolean adopted = isAdopted(name);
        QueueEntry entry = entry(name).orElseGet(() -> QueueEntry.named(name));
        QueueEntry.Defaults defaults = settings.given().defaults();
        QueueSettings given = entry.with(defaults);

        boolean containerDecides =
                entry.concurrency() == null && (adopted || first.endpoint().getConcurrency() != null);
        // However many consumers there are, the broker gives such a queue's messages to one.
        boolean oneIsActive = application
                        .queue(name)
                        .filter(bean -> Boolean.TRUE.equals(bean.getArguments().get("x-single-active-consumer")))
                        .isPresent()
                && !given.ordered();
        int concurrency = containerDecides
                ? Math.min(
                        oneIsActive
                                ? 1
                                : listeners.stream()
                                        .mapToInt(SpringContainer::consumers)
                                        .sum(),
                        QueueSettings.MAX_CONCURRENCY)
                : given.concurrency();
        int prefetch = !adopted || entry.prefetch() != null
                ? given.prefetch()
                : first.prefetch() < 1
                        ? QueueSettings.MAX_PREFETCH
                        : Math.min(first.prefetch(), QueueSettings.MAX_PREFETCH);
        boolean hasTimeout = !adopted || entry.handlerTimeout() != null || defaults.handlerTimeout() != null;
        boolean needsRedeliveries = first.ownRetries(adopted) == SpringContainer.OwnRetries.BY_REDELIVERY;
        return new QueueSettings(
                name,
                given.bindings(),
                given.declare() && !adopted && !declaresItsQueue(first),
                needsRedeliveries ? QueueSettings.MAX_REQUEUES : given.requeues(),
                needsRedeliveries ? List.of() : given.retryDelays(),
                hasTimeout ? given.handlerTimeout() : QueueSettings.LONGEST_HELD,
                concurrency,
                prefetch,
                null,
                given.acceptLoss(),
                transactional,
                given.ordered(),
                given.onDead(),
                adopted,
                given.ordered()
                        ? Retries.ELSEWHERE
                        : concurrency == 1 && (adopted || containerDecides) ? Retries.SERIAL : retriesOf(name));
    }

    boolean wantsATransaction(String queue) {
        return entry(queue)
                .orElseGet(() -> QueueEntry.named(queue))
                .with(settings.given().defaults())
                .transactional();
    }

    /** What the application has set up for this listener, and that has no effect. */
    List<String> withNoEffect(SpringContainer listener, QueueSettings queue) {
        Map<String, Boolean> given = new LinkedHashMap<>();
        given.put(
                "its task executor",
                listener.setting("taskExecutorSet", Boolean.class).orElseThrow());
        given.put(
                "its consumer tags",
                listener.setting("consumerTagStrategy", Object.class).isPresent());
        given.put(
                "its ack listener",
                !listener.container()
                        .getMessageAckListener()
                        .getClass()
                        .getName()
                        .startsWith("org.springframework."));
        given.put(
                "its idle events",
                listener.setting("idleEventInterval", Long.class).orElseThrow() > 0);
        given.put(
                "its container's concurrency",
                listener.consumers() > 1
                        && listener.consumers() != queue.concurrency()
                        && (!queue.adopted() || listener.consumers() > queue.concurrency()));
        given.put(
                "its container's prefetch",
                listener.prefetch() > 0 && listener.prefetch() != 250 && listener.prefetch() != queue.prefetch());
        given.put("default-requeue-rejected", !queue.adopted() && !listener.is("defaultRequeueRejected"));
        return given.entrySet().stream()
                .filter(Map.Entry::getValue)
                .map(Map.Entry::getKey)
                .toList();
    }

    static boolean declaresItsQueue(SpringContainer listener) {
        return listener.annotations()
                .anyMatch(annotation -> annotation instanceof RabbitListener own
                        && own.bindings().length + own.queuesToDeclare().length > 0);
    }

    /** A copy would reach the queue's own dead-letter exchange with another routing key. One with no bean may have such an exchange. */
    private Retries retriesOf(String queue) {
        return isAdopted(queue)
                        && application
                                .queue(queue)
                                .filter(bean -> !bean.getArguments().containsKey("x-dead-letter-exchange"))
                                .isEmpty()
                ? Retries.IN_PLACE
                : Retries.ELSEWHERE;
    }

    private Optional<QueueEntry> entry(String queue) {
        return settings.given().queues().stream()
                .filter(entry -> entry.name().equals(queue))
                .findFirst();
    }
}
