package dev.waybill.topology;

import dev.waybill.topology.Declaration.TopologyProblem;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A way in which a queue drops messages that it has confirmed, and the rules that find one.
 *
 * @param cause continues a sentence that starts with the queue's name
 */
record LossRisk(String cause, String cure) {

    private static final String DECLARE_ANEW =
            "Drain it, and have its owner declare it anew as a durable queue without that";

    /** A work queue or a retry queue of Waybill's. All that it sheds is dead-lettered, unless a policy spoils that. */
    static Optional<LossRisk> ofOwnQueue(QueueSetup queue) {
        return queue.value("overflow").equals("reject-publish")
                ? deletion(queue)
                : Optional.of(of(queue, "overflow", "so it dead-letters at most once"));
    }

    static Optional<LossRisk> ofDeadLetterQueue(QueueSetup queue) {
        // The collector hands dead letters back for as long as Redis is away or full, so no limit is high enough.
        String limit = queue.policy().get("delivery-limit");
        if (limit != null) {
            return Optional.of(new LossRisk(
                    "has a policy with delivery-limit " + limit + ", so it deletes what cannot be collected yet",
                    "Take delivery-limit out of that policy, or give the queue another"));
        }
        return deletion(queue).or(() -> shedding(queue));
    }

    /** Whether an adopted queue's own arguments make it drop messages, which is then meant. */
    static boolean isMeantToDrop(QueueSetup queue) {
        QueueSetup own = queue.withoutPolicy();
        return !own.durable()
                || own.autoDelete()
                || deletion(own).or(() -> shedding(own)).isPresent();
    }

    TopologyProblem asProblemOf(String queue) {
        return new TopologyProblem("queue " + queue, "The queue " + queue + " " + cause, cure);
    }

    /** The whole queue can go. */
    private static Optional<LossRisk> deletion(QueueSetup queue) {
        return queue.has("expires")
                ? Optional.of(of(queue, "expires", "so the broker deletes it when it is unused"))
                : Optional.empty();
    }

    /** Single messages can go. */
    private static Optional<LossRisk> shedding(QueueSetup queue) {
        if (queue.has("message-ttl")) {
            return Optional.of(of(queue, "message-ttl", "so it drops messages that wait for longer"));
        }
        // A quorum queue takes reject-publish-dlx for drop-head.
        boolean refusesWhenFull = queue.value("overflow").equals("reject-publish")
                || (queue.value("overflow").equals("reject-publish-dlx") && !queue.isQuorum());
        return Stream.of("max-length", "max-length-bytes")
                .filter(limit -> queue.has(limit) && !refusesWhenFull)
                .findFirst()
                .map(limit -> of(
                        queue,
                        limit,
                        "and no overflow reject-publish, so it drops its oldest messages when it is full"));
    }

    private static LossRisk of(QueueSetup queue, String setting, String consequence) {
        return new LossRisk(
                "has " + queue.describe(setting) + ", " + consequence,
                queue.isByPolicy(setting)
                        ? "Take " + setting + " out of that policy, or give the queue another"
                        : DECLARE_ANEW);
    }

    /**
     * How a queue is set up on the broker.
     *
     * @param arguments by their names without {@code x-}, as a policy has them
     * @param policy what its policy and its operator policy define together; empty where that cannot be seen
     * @param members the nodes that a quorum queue is on; 0 where that cannot be seen
     */
    record QueueSetup(
            boolean durable,
            boolean autoDelete,
            Map<String, String> arguments,
            Map<String, String> policy,
            int members) {

        private static final Pattern FROM_4_3 = Pattern.compile("4\\.([3-9]|\\d\\d)|[5-9]\\.");
        private static final Set<String> POLICY_WINS = Set.of("overflow", "delayed-retry-type");

        QueueSetup withoutPolicy() {
            return new QueueSetup(durable, autoDelete, arguments, Map.of(), members);
        }

        boolean has(String name) {
            return arguments.containsKey(name) || policy.containsKey(name);
        }

        /** The value in force, or empty text. An argument beats a policy, except for two settings of a quorum queue. */
        String value(String name) {
            return (isByPolicy(name) ? policy : arguments).getOrDefault(name, "");
        }

        /** As an operator would look for it. */
        String describe(String name) {
            return isByPolicy(name)
                    ? "a policy with %s %s".formatted(name, value(name))
                    : "the argument x-%s %s".formatted(name, value(name));
        }

        boolean isByPolicy(String name) {
            return policy.containsKey(name)
                    && (!arguments.containsKey(name) || (POLICY_WINS.contains(name) && isQuorum()));
        }

        /**
         * Whether the deliveries that a lost node held stay with it for longer than work may take to resume. From RabbitMQ 4.3
         * that is a minute, unless the queue says otherwise, or the broker's own configuration, which cannot be seen.
         */
        boolean waitsForLostNodes(String brokerVersion) {
            return members > 1
                    && FROM_4_3.matcher(brokerVersion).lookingAt()
                    && Stream.of(arguments, policy)
                            .noneMatch(source -> source.getOrDefault("consumer-disconnected-timeout", "")
                                    .matches("\\d{1,4}|10000"));
        }

        boolean isQuorum() {
            return "quorum".equals(arguments.get("queue-type"));
        }
    }
}
