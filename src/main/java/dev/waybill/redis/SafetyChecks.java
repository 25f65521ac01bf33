package dev.waybill.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.config.Deployment;
import dev.waybill.message.Digest;
import dev.waybill.message.Text;
import dev.waybill.redis.RedisNodes.ServerInfo;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes sure that this Redis keeps what it is given, and that what it holds is this deployment's and can be read. */
record SafetyChecks(Partitions partitions, Durability durability, NamespaceClaim namespace) {

    /** {@code check.lua} raises older data to it. */
    private static final int FORMAT = 2;

    private static final Script CHECK = Script.named("redis/check");

    /**
     * Checks the master of each partition.
     *
     * @param unused whether nothing else uses these connections yet
     * @return why some writes would fail, or null
     * @throws Unsafe when Waybill must not write to this Redis
     */
    @Nullable
    String run(RedisConnector.Sessions sessions, boolean unused) {
        RedisSession session = sessions.plain();
        ReplicaWait replicas = sessions.replicated().replicas();
        String obstacle = null;
        byte[][] arguments = Store.encode(Stream.of(0, FORMAT, partitions.count()));
        // In order: the first partition stops a wrong count before the others are marked with it.
        for (int partition = 0; partition < partitions.count(); partition++) {
            String prefix = partitions.prefix(partition);
            ServerInfo master = answer(session.nodes().info(prefix, "default"));
            durability.verify(session.nodes(), prefix, master, unused);
            Reply stored = answer(session.run(CHECK, prefix, arguments));
            verifyData(stored.get(0).number(), stored.get(1).number());
            if (!stored.get(2).text().isEmpty()) {
                obstacle = stored.get(2).text();
            } else if (obstacle == null && replicas != null) {
                obstacle = replicas.obstacle(master, prefix);
            }
        }
        namespace.renew(session);
        return obstacle;
    }

    private void verifyData(long format, long partitionCount) {
        if (format > FORMAT) {
            throw new Unsafe(
                    "Redis holds data of format %d and this release reads up to format %d; run the newer release"
                            .formatted(format, FORMAT));
        }
        if (partitionCount != partitions.count()) {
            throw new Unsafe(
                    "waybill.outbox.partitions is %d but the data in Redis has %d; set it to %2$d, or use another waybill.namespace"
                            .formatted(partitions.count(), partitionCount));
        }
    }

    /** Waits for a call that is a part of the checks. */
    static <T extends @Nullable Object> T answer(CompletableFuture<T> call) {
        try {
            return call.orTimeout(Store.TIMEOUT.toMillis(), MILLISECONDS).join();
        } catch (CompletionException e) {
            if (String.valueOf(e.getMessage()).contains("unexpected symbol near '#'")) {
                throw new Unsafe("Redis is older than 7.0 and cannot run Waybill's scripts; upgrade it");
            }
            throw e;
        }
    }

    /** A Redis that would void the promises. */
    static final class Unsafe extends IllegalStateException {

        private static final long serialVersionUID = 1L;

        Unsafe(String problem) {
            super(problem);
        }
    }

    /**
     * Keeps two deployments from sharing the default namespace by accident, where each would send the other's messages to its
     * own broker. Whoever sets {@code waybill.namespace} means to share it, and is not refused.
     */
    static final class NamespaceClaim {

        private static final Script CLAIM = Script.named("redis/claim-namespace");

        /** Three of the checks that renew it. */
        private static final Duration LIVE_FOR = Duration.ofSeconds(6);

        private static final String CURE =
                ". Set waybill.namespace: to a name of this deployment's own, or to waybill if it is meant to share that data or take it over";

        private final String instance = Digest.random();
        private final String prefix;
        private final Deployment deployment;

        NamespaceClaim(Partitions partitions, Deployment deployment) {
            this.prefix = partitions.prefix(Partitions.FIRST);
            this.deployment = deployment;
        }

        void renew(RedisSession session) {
            Reply conflict = call(session, LIVE_FOR);
            if (!conflict.isEmpty()) {
                String other = Text.oneLine(conflict.get(1).text());
                throw new SafetyChecks.Unsafe((conflict.get(0).text().equals("owner")
                                ? "The namespace waybill in this Redis belongs to %s, and this is %s"
                                        .formatted(other, deployment.name())
                                : "The namespace waybill in this Redis is in use with the broker at %s, and this instance has the one at %s"
                                        .formatted(other, brokers()))
                        + CURE);
            }
        }

        /** So that the next instance may have another broker at once. */
        void release(RedisSession session) {
            try {
                call(session, Duration.ZERO);
            } catch (RuntimeException redisIsAway) {
                // The claim lapses.
            }
        }

        private Reply call(RedisSession session, Duration liveFor) {
            return SafetyChecks.answer(session.run(
                    CLAIM,
                    prefix,
                    Store.encode(Stream.of(
                            0,
                            deployment.name(),
                            instance,
                            brokers(),
                            liveFor.toMillis(),
                            deployment.hasDefaultNamespace() ? 1 : 0))));
        }

        private String brokers() {
            return String.join(" ", deployment.brokers());
        }
    }
}
