package dev.waybill.topology;

import com.rabbitmq.client.AMQP;
import dev.waybill.topology.BrokerRequests.ChannelRefusal;
import dev.waybill.topology.Declaration.TopologyProblem;
import dev.waybill.topology.LossRisk.QueueSetup;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Declares the queues, and holds back the messages of each that the broker refuses or that would drop them. */
final class QueueDeclarer {
    private final TopologySettings settings;
    private final ManagementApi management;
    private final ArgumentProbe probe = new ArgumentProbe();
    private final ConsumedQueues consumed;
    private final ApplicationTopology application;

    /** The form that the broker took last comes first, since each refusal is an error in the broker's log. */
    private final Deque<Map<String, Object>> deadLetterForms = new ArrayDeque<>(QueueArguments.deadLetterForms());

    QueueDeclarer(
            TopologySettings settings,
            ManagementApi management,
            ConsumedQueues consumed,
            ApplicationTopology application) {
        this.application = application;
        this.consumed = consumed;
        this.settings = settings;
        this.management = management;
    }

    void declareAll(BrokerRequests broker, Declaration found) throws IOException {
        if (settings.queues().isEmpty()) {
            return;
        }
        String deadLetters = settings.deadLetterQueue();
        if (admit(deadLetters, List.of(), declareDeadLetterQueue(broker), found)) {
            examine(deadLetters, List.of(), management.setupOf(deadLetters), LossRisk::ofDeadLetterQueue, found);
        }
        for (QueueSettings queue : settings.queues()) {
            if (queue.declare()) {
                declareWorkQueue(queue, broker, found);
            } else {
                lookFor(queue, broker, found);
            }
            for (Duration delay : queue.queuedDelays()) {
                declareRetryQueue(queue, delay, broker, found);
            }
        }
    }

    /** The broker compares the arguments, so only a policy can still make the queue drop messages. */
    private void declareWorkQueue(QueueSettings queue, BrokerRequests broker, Declaration found) throws IOException {
        String name = queue.name();
        String deadLetters = settings.deadLetterQueue();
        ChannelRefusal refusal = declare(
                name, queue.ordered() ? QueueArguments.ordered(deadLetters) : QueueArguments.work(deadLetters), broker);
        Optional<TopologyProblem> ofOrder =
                Optional.ofNullable(refusal).flatMap(why -> OrderProblems.ofOwnQueue(queue, why));
        if (ofOrder.isPresent()) {
            found.holdQueue(name, queue.bindings(), ofOrder.get());
        } else if (admit(name, queue.bindings(), refusal, found)) {
            Optional<QueueSetup> setup = management.setupOf(name);
            setup.ifPresent(seen -> examineRedelivery(queue, seen, broker, found));
            examine(name, queue.bindings(), setup, LossRisk::ofOwnQueue, found);
        }
    }

    private void declareRetryQueue(QueueSettings queue, Duration delay, BrokerRequests broker, Declaration found)
            throws IOException {
        String name = queue.retryQueue(delay);
        if (admit(name, List.of(), declare(name, QueueArguments.retry(queue.name(), delay), broker), found)) {
            examine(name, List.of(), management.setupOf(name), LossRisk::ofOwnQueue, found);
        }
    }

    private void lookFor(QueueSettings queue, BrokerRequests broker, Declaration found) throws IOException {
        String name = queue.name();
        ChannelRefusal refusal = broker.attempt(channel -> channel.queueDeclarePassive(name));
        Optional<QueueSetup> asBean = application.setupOf(name);
        if (refusal != null && asBean.isPresent()) {
            application.doubt();
        }
        if (refusal != null || !consumed.contains(name)) {
            admit(name, queue.bindings(), refusal, found);
            return;
        }
        Optional<QueueSetup> told = management.setupOf(name).or(() -> asBean.filter(bean -> queue.adopted()));
        boolean mustKnow = told.isEmpty() && (queue.ordered() || queue.adopted());
        Optional<QueueSetup> setup = mustKnow ? probe.setupOf(name, broker) : told;
        setup.ifPresent(seen -> examineRedelivery(queue, seen, broker, found));
        OrderProblems.ofForeignQueue(queue, setup)
                .ifPresentOrElse(
                        problem -> found.holdQueue(name, queue.bindings(), problem), () -> found.addConsumable(name));
        setup.filter(seen -> queue.adopted() && seen.has("dead-letter-exchange"))
                .ifPresent(seen -> keepItsDeadLetterExchange(queue, seen.value("dead-letter-exchange"), found));
        if (queue.adopted() && setup.filter(LossRisk::isMeantToDrop).isPresent()) {
            found.addMeantToDrop(name);
        }
    }

    private static void keepItsDeadLetterExchange(QueueSettings queue, String exchange, Declaration found) {
        if (queue.waitsInPlace()) {
            found.addDeadLetterExchange(queue.name(), exchange);
        } else {
            found.mention(
                    "dead-letter exchange of " + queue.name(),
                    queue.name(),
                    "What the queue %s rejects becomes a dead letter of Waybill's, and does not go to its dead-letter exchange %s"
                            .formatted(queue.name(), exchange),
                    "Give its Queue bean that exchange, and do not make it ordered");
        }
    }

    private static void examineRedelivery(
            QueueSettings queue, QueueSetup setup, BrokerRequests broker, Declaration found) {
        OrderProblems.ofDelayedRetries(queue, setup)
                .ifPresent(problem -> found.holdQueue(queue.name(), queue.bindings(), problem));
        if (setup.waitsForLostNodes(broker.version())) {
            found.mention(
                    "lost nodes of " + queue.name(),
                    queue.name(),
                    "When a RabbitMQ node is lost, the queue %s may keep that node's deliveries for a minute"
                            .formatted(queue.name()),
                    "Give it a policy with consumer-disconnected-timeout 10000 or less");
        }
    }

    private @Nullable ChannelRefusal declareDeadLetterQueue(BrokerRequests broker) throws IOException {
        ChannelRefusal refusal = declare(settings.deadLetterQueue(), deadLetterForms.getFirst(), broker);
        if (refusal == null || refusal.code() != AMQP.PRECONDITION_FAILED) {
            return refusal;
        }
        if (declare(settings.deadLetterQueue(), deadLetterForms.getLast(), broker) != null) {
            return refusal;
        }
        deadLetterForms.addFirst(deadLetterForms.removeLast());
        return null;
    }

    private static @Nullable ChannelRefusal declare(String name, Map<String, Object> arguments, BrokerRequests broker)
            throws IOException {
        return broker.attempt(channel -> channel.queueDeclare(name, true, false, false, arguments));
    }

    /** Notes the broker's answer, and says whether the queue is there as configured. */
    private static boolean admit(
            String name, List<QueueSettings.Binding> bindings, @Nullable ChannelRefusal refusal, Declaration found) {
        if (refusal == null) {
            found.addConsumable(name);
        } else {
            found.holdQueue(name, bindings, TopologyProblem.refused("queue " + name, refusal));
        }
        return refusal == null;
    }

    private void examine(
            String name,
            List<QueueSettings.Binding> bindings,
            Optional<QueueSetup> setup,
            Function<QueueSetup, Optional<LossRisk>> rules,
            Declaration found) {
        boolean accepted = settings.queues().stream()
                .filter(QueueSettings::acceptLoss)
                .anyMatch(queue -> queue.withRetryQueues().contains(name));
        if (!accepted) {
            setup.flatMap(rules).ifPresent(risk -> found.holdQueue(name, bindings, risk.asProblemOf(name)));
        }
    }

    /**
     * The arguments of the three kinds of queue. A queue's arguments cannot be changed, so these depend
     * on no setting but its name, and whether it is ordered.
     */
    static final class QueueArguments {
        /** A backstop for a message that never gets as far as being counted by the inbox. */
        static final int WORK_DELIVERY_LIMIT = 100;

        /** Without a limit RabbitMQ 4 deletes after 20 redeliveries, and with -1 RabbitMQ 3.10 deletes after one. */
        static final int NO_DELIVERY_LIMIT = Integer.MAX_VALUE;

        private QueueArguments() {}

        static Map<String, Object> work(String deadLetterQueue) {
            return deadLettering(WORK_DELIVERY_LIMIT, deadLetterQueue);
        }

        /**
         * Only one consumer at a time gets messages, so there is one order of arrival. A delivery that has yet to join its
         * key's line cannot be replaced by a copy, so nothing but the lack of a limit keeps its count from deciding its fate.
         */
        static Map<String, Object> ordered(String deadLetterQueue) {
            Map<String, Object> arguments = deadLettering(NO_DELIVERY_LIMIT, deadLetterQueue);
            arguments.put("x-single-active-consumer", true);
            return arguments;
        }

        /** Nobody consumes a retry queue: its messages expire, and so go back to the work queue. */
        static Map<String, Object> retry(String workQueue, Duration delay) {
            Map<String, Object> arguments = deadLettering(NO_DELIVERY_LIMIT, workQueue);
            arguments.put("x-message-ttl", delay.toMillis());
            return arguments;
        }

        /** The arguments of a new dead-letter queue, and those of one that exists without {@code x-overflow}. */
        static List<Map<String, Object>> deadLetterForms() {
            return List.of(refusingWhenFull(NO_DELIVERY_LIMIT), quorum(NO_DELIVERY_LIMIT));
        }

        private static Map<String, Object> deadLettering(int deliveryLimit, String target) {
            Map<String, Object> arguments = refusingWhenFull(deliveryLimit);
            arguments.put("x-dead-letter-exchange", "");
            arguments.put("x-dead-letter-routing-key", target);
            // Dead-lettering is at most once without this, and also without reject-publish.
            arguments.put("x-dead-letter-strategy", "at-least-once");
            return arguments;
        }

        /** Otherwise a policy that limits the queue's length would have it drop its oldest messages. */
        private static Map<String, Object> refusingWhenFull(int deliveryLimit) {
            Map<String, Object> arguments = quorum(deliveryLimit);
            arguments.put("x-overflow", "reject-publish");
            return arguments;
        }

        private static Map<String, Object> quorum(int deliveryLimit) {
            return new HashMap<>(Map.of("x-queue-type", "quorum", "x-delivery-limit", deliveryLimit));
        }
    }

    /** Finds a queue whose arguments do not fit its setting {@code ordered}, and says how to change it with nothing lost. */
    static final class OrderProblems {
        private static final String SINGLE_CONSUMER = "single-active-consumer";

        private static final String DELAYED_RETRY = "delayed-retry-type";

        private OrderProblems() {}

        /** The broker names only the first argument that differs. The two kinds of queue differ in their delivery limit too. */
        static Optional<TopologyProblem> ofOwnQueue(QueueSettings queue, ChannelRefusal refusal) {
            int otherKindsLimit =
                    queue.ordered() ? QueueArguments.WORK_DELIVERY_LIMIT : QueueArguments.NO_DELIVERY_LIMIT;
            String text = refusal.text();
            if (!text.contains("'x-" + SINGLE_CONSUMER + "'")
                    && !text.matches(".*'x-delivery-limit'.* current is (the value )?'" + otherKindsLimit + "'.*")) {
                return Optional.empty();
            }
            return Optional.of(new TopologyProblem(
                    "queue " + queue.name(),
                    "The queue %s has ordered: %s in the settings, but was made with ordered: %s, and a queue's arguments cannot change"
                            .formatted(queue.name(), queue.ordered(), !queue.ordered()),
                    "Its new messages wait in the outbox. Stop other publishers, and let an instance with ordered: %s work until the queue and its retry queues are empty and nothing waits behind a key. Then stop that instance and delete the queue; Waybill declares it anew and sends what has waited"
                            .formatted(!queue.ordered())));
        }

        /** From RabbitMQ 4.3, a queue can hold back the messages that a consumer has returned, while later ones go on. */
        static Optional<TopologyProblem> ofDelayedRetries(QueueSettings queue, QueueSetup setup) {
            if (!queue.ordered() || setup.value(DELAYED_RETRY).matches("|disabled")) {
                return Optional.empty();
            }
            return Optional.of(new TopologyProblem(
                    "queue " + queue.name(),
                    "The queue %s is ordered, but has %s, so after a restart later messages overtake earlier ones"
                            .formatted(queue.name(), setup.describe(DELAYED_RETRY)),
                    "Give it a policy with delayed-retry-type disabled; retry-delays does that work"));
        }

        /** The set-up is empty where it cannot be seen. */
        static Optional<TopologyProblem> ofForeignQueue(QueueSettings queue, Optional<QueueSetup> setup) {
            if (!queue.ordered()
                    || setup.filter(seen -> "true".equals(seen.arguments().get(SINGLE_CONSUMER)))
                            .isPresent()) {
                return Optional.empty();
            }
            String name = queue.name();
            return Optional.of(
                    setup.isPresent()
                            ? new TopologyProblem(
                                    "queue " + name,
                                    "The queue %s has ordered: true in the settings, but lacks the argument x-%s"
                                            .formatted(name, SINGLE_CONSUMER),
                                    "Drain it with ordered: false, and have its owner declare it anew with that argument set to true")
                            : new TopologyProblem(
                                    "queue " + name,
                                    "The queue %s has ordered: true in the settings, and Waybill cannot see whether it has x-%s"
                                            .formatted(name, SINGLE_CONSUMER),
                                    "Set waybill.management-api.url, or grant Waybill's user the permission to configure the queue"));
        }
    }
}
