package dev.waybill.servers;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import org.springframework.util.function.SingletonSupplier;
import org.testcontainers.DockerClientFactory;

/**
 * Starts real, private servers: in containers when a Docker engine answers, otherwise as processes. Any thread may
 * call these methods. A server that is not closed ends with the JVM.
 *
 * <p>{@code -Dservers=auto|containers|processes} (or {@code SERVERS}) forces one way, and {@code
 * -Drabbitmq.version=3.10} (or {@code RABBITMQ_VERSION}) picks the broker. Clusters always run as processes.
 */
public final class Servers {

    private static final Supplier<Launcher> LAUNCHER = SingletonSupplier.of(Servers::chooseLauncher);
    private static final Supplier<ProcessLauncher> CLUSTER_LAUNCHER =
            SingletonSupplier.of(Servers::chooseClusterLauncher);

    private Servers() {}

    /** Starts a broker with these extra lines in its {@code rabbitmq.conf}. */
    public static RabbitServer rabbit(String... confLines) {
        return start(RabbitConfig.onFreePorts(Optional.empty(), confLines));
    }

    /** Starts a broker that also speaks TLS, with the {@code ca.crt}, {@code server.crt} and {@code server.key} given. */
    public static RabbitServer rabbitWithTls(Path dir) {
        return start(RabbitConfig.onFreePorts(Optional.of(Tls.onFreePort(dir))));
    }

    /** Starts a Redis that syncs every write and evicts nothing, unless these arguments say otherwise. */
    public static RedisServer redis(String... args) {
        return start(RedisConfig.onFreePort(Optional.empty(), args));
    }

    /** Starts a Redis that also speaks TLS, with the {@code ca.crt}, {@code server.crt} and {@code server.key} given. */
    public static RedisServer redisWithTls(Path dir, String... args) {
        return start(RedisConfig.onFreePort(Optional.of(Tls.onFreePort(dir)), args));
    }

    /** Starts a replica of a Redis that has no password, and returns when it has the master's data. */
    public static RedisServer redisReplicaOf(RedisServer master) {
        RedisServer replica = redis("--replicaof", master.hostForPeers(), String.valueOf(master.port()));
        return prepared(
                replica,
                () -> Waiting.forYes(
                        "the replica has its master's data, and has said so",
                        () -> replica.isInSync() && master.hasHeardAllReplicas()),
                replica::close);
    }

    public static DatabaseServer database(DatabaseKind kind) {
        int port = Ports.free();
        return started(new DatabaseServer(LAUNCHER.get().database(kind, port), kind, port));
    }

    /** Starts three brokers as one cluster, each with these extra lines in its {@code rabbitmq.conf}. */
    public static RabbitCluster rabbitCluster(String... confLines) {
        return formed(new RabbitCluster(CLUSTER_LAUNCHER.get(), confLines));
    }

    /** Starts a Redis master, two replicas and three sentinels. */
    public static RedisSentinel redisSentinel() {
        return formed(new RedisSentinel(CLUSTER_LAUNCHER.get()));
    }

    /** Starts a Redis Cluster of three masters, with a replica each. */
    public static RedisCluster redisCluster() {
        return formed(new RedisCluster(CLUSTER_LAUNCHER.get()));
    }

    private static RabbitServer start(RabbitConfig config) {
        return started(new RabbitServer(LAUNCHER.get().rabbit(config), config));
    }

    private static RedisServer start(RedisConfig config) {
        return started(new RedisServer(LAUNCHER.get().redis(config), config));
    }

    private static <S extends Server> S started(S server) {
        return prepared(server, server::start, server::close);
    }

    private static <C extends Cluster<?>> C formed(C cluster) {
        return prepared(cluster, cluster::form, cluster::close);
    }

    private static <T> T prepared(T servers, Runnable prepare, Runnable onFailure) {
        try {
            prepare.run();
            return servers;
        } catch (RuntimeException e) {
            onFailure.run();
            throw e;
        }
    }

    private static ProcessLauncher chooseClusterLauncher() {
        ProcessLauncher launcher = new ProcessLauncher(Settings.read());
        System.out.println("Clusters: " + launcher.describe());
        return launcher;
    }

    private static Launcher chooseLauncher() {
        Settings settings = Settings.read();
        Launcher launcher = switch (settings.way()) {
            case "auto" -> dockerAnswersQuietly() ? new ContainerLauncher(settings) : new ProcessLauncher(settings);
            case "processes" -> new ProcessLauncher(settings);
            case "containers" -> {
                if (!dockerAnswers()) {
                    throw new IllegalStateException("servers=containers, but no Docker engine answers."
                            + " Install and start Docker, or leave the setting out.");
                }
                yield new ContainerLauncher(settings);
            }
            default ->
                throw new IllegalArgumentException(
                        "servers must be auto, containers or processes, not " + settings.way());
        };
        System.out.println("Servers: " + launcher.describe());
        return launcher;
    }

    // Testcontainers logs a missing engine as an error, which it is not when processes can stand in.
    private static boolean dockerAnswersQuietly() {
        if (!(LoggerFactory.getLogger("org.testcontainers") instanceof Logger logger)) {
            return dockerAnswers();
        }
        Level level = logger.getLevel();
        logger.setLevel(Level.OFF);
        try {
            return dockerAnswers();
        } finally {
            logger.setLevel(level);
        }
    }

    private static boolean dockerAnswers() {
        return DockerClientFactory.instance().isDockerAvailable();
    }
}
