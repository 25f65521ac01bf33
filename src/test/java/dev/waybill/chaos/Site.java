package dev.waybill.chaos;

import static java.util.stream.Collectors.joining;

import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.Cluster;
import dev.waybill.servers.RabbitCluster;
import dev.waybill.servers.RabbitServer;
import dev.waybill.servers.RedisCluster;
import dev.waybill.servers.RedisSentinel;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Server;
import dev.waybill.servers.Servers;
import dev.waybill.servers.TcpProxy;
import dev.waybill.servers.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The servers, the proxies in front of them, the webhook's receiver and two instances of the built jar. */
final class Site implements AutoCloseable {
    static final String LISTENER_QUEUE = "listener";
    static final String WEBHOOK_QUEUE = "webhook";
    /** Gets what the webhook's queue gets, and is read only at the end. */
    static final String WITNESS_QUEUE = "witness";

    /** These two get the messages that have an ordering key. */
    static final String ORDERED_QUEUE = "ordered";

    static final String ORDERED_WEBHOOK_QUEUE = "ordered-webhook";

    static final int INBOX_LEASE_MILLIS = 4000;
    static final int INSTANCES = 2;
    static final Path BUILT_JAR = Path.of("target/waybill.jar");

    /** The settings that an operator changes between restarts. */
    record Tuning(String mode, int concurrency, int requeues, int delayMillis) {
        static final Tuning FIRST = new Tuning("correlated", 6, 2, 200);

        static Tuning random(Random random) {
            return new Tuning(
                    List.of("correlated", "batch", "transaction").get(random.nextInt(3)),
                    6 + random.nextInt(4),
                    1 + random.nextInt(3),
                    100 * (1 + random.nextInt(4)));
        }
    }
    /** Waybill's default on Redis Cluster. */
    private static final int PARTITIONS = 16;

    /** Schedules are short, and budgets larger than the faults of a run can use up. */
    private static final String SETTINGS = """
            waybill:
              publish: {mode: %s, max-attempts: 8, backoff: 100ms, max-backoff: 500ms, confirm-timeout: 5s}
              outbox: {lease: 3s, missing-after: 4s, %s}
              inbox: {lease: %dms}
              queues:
                - name: listener
                  bindings: [{exchange: waybill, routing-key: listener}]
                  concurrency: %d
                  requeues: %d
                  retry-delays: &delays [%dms, %<dms, %<dms, %<dms, %<dms]
                  prefetch: 10
                - name: webhook
                  bindings: [{exchange: waybill, routing-key: webhook}]
                  retry-delays: *delays
                  prefetch: 10
                  webhook: {url: '%s'}
                - name: witness
                  bindings: [{exchange: waybill, routing-key: webhook}]
                  retry-delays: []
                - name: ordered-webhook
                  bindings: [{exchange: waybill, routing-key: ordered-webhook}]
                  retry-delays: *delays
                  webhook: {url: '%<s'}
                  %s
                - name: ordered
                  bindings: [{exchange: waybill, routing-key: ordered}]
                  retry-delays: *delays
                  %<s
            """;

    final Path folder;
    final RabbitCluster rabbitCluster;
    final List<RabbitServer> brokers;
    final List<TcpProxy> brokerProxies;
    /** Null for a single Redis. */
    final Cluster<RedisServer> redisCluster;

    final List<RedisServer> redisNodes;
    final TcpProxy redisProxy;
    final WebhookReceiver receiver;

    /** While it is set, the operator replays nothing that is missing. */
    volatile boolean operatorWaits;

    final List<ServiceProcess> instances;

    /** Further settings under {@code waybill.outbox}. */
    private final String outbox;

    /** For millions of messages. */
    final boolean large;

    private final boolean ordered;

    Site(Topology topology, String outbox, boolean large, boolean ordered, Path folder) {
        this.ordered = ordered;

        this.outbox = outbox;
        this.large = large;
        this.folder = folder;
        redisCluster = switch (topology) {
            case SENTINEL -> Servers.redisSentinel();
            case REDIS_CLUSTER -> Servers.redisCluster();
            default -> null;
        };
        redisNodes = redisCluster == null ? List.of(Servers.redis()) : redisCluster.nodes();
        redisProxy = new TcpProxy(redisNodes.get(0).host(), redisNodes.get(0).port());
        rabbitCluster = topology == Topology.RABBIT_CLUSTER ? Servers.rabbitCluster() : null;
        brokers = rabbitCluster == null ? List.of(Servers.rabbit()) : rabbitCluster.nodes();
        brokerProxies = brokers.stream()
                .map(broker -> new TcpProxy(broker.host(), broker.port()))
                .toList();
        receiver = new WebhookReceiver(folder);
        instances = IntStream.range(0, INSTANCES)
                .mapToObj(number -> instance(number, topology))
                .toList();
    }

    /** Apart from the constructor, so that the servers' logs are kept if it fails. */
    void startInstances() {

        instances.forEach(ServiceProcess::spawn);
        instances.forEach(instance -> instance.start().awaitTopology());
    }

    /** The instance reads them at its next start. */
    Path writeSettings(int number, Tuning tuning) {
        String settings = SETTINGS.formatted(
                tuning.mode(),
                outbox,
                INBOX_LEASE_MILLIS,
                tuning.concurrency() * (large ? 4 : 1),
                tuning.requeues(),
                tuning.delayMillis(),
                receiver.url(number),
                ordered ? "ordered: true" : "");
        return Unchecked.call(() -> Files.writeString(folder.resolve("instance-" + number + ".yml"), settings));
    }

    /** A Redis that takes writes now, and holds some of Waybill's data. */
    RedisServer redisMaster(Random random) {
        return masterOf(someSlot(random));
    }

    /** Returns when every partition has a running master. */
    void awaitRedisMasters() {
        IntStream.range(0, PARTITIONS).map(Site::slotOf).forEach(this::masterOf);
    }

    /** The slot of one of the partitions. */
    static int someSlot(Random random) {
        return slotOf(random.nextInt(PARTITIONS));
    }

    @Override
    public void close() {
        instances.forEach(ServiceProcess::close);
        receiver.stop();
        Stream.concat(brokers.stream(), redisNodes.stream())
                .forEach(server -> Unchecked.call(
                        () -> Files.writeString(folder.resolve("server-" + server.port() + ".log"), server.log())));
        brokerProxies.forEach(TcpProxy::close);
        redisProxy.close();
        Stream.of(rabbitCluster, redisCluster).filter(Objects::nonNull).forEach(Cluster::close);
        brokers.forEach(Server::close);
        redisNodes.forEach(Server::close);
    }

    private static int slotOf(int partition) {
        return RedisCluster.slotOf(String.valueOf(partition));
    }

    private RedisServer masterOf(int slot) {
        if (redisCluster instanceof RedisCluster cluster) {
            return cluster.masterOf(slot);
        }
        return redisCluster instanceof RedisSentinel sentinel ? sentinel.master() : redisNodes.get(0);
    }

    private ServiceProcess instance(int number, Topology topology) {
        Path settings = writeSettings(number, Tuning.FIRST);
        List<String> arguments = new ArrayList<>(List.of(
                "--spring.config.additional-location=" + settings.toUri(),
                "--spring.main.sources=" + RecordingListener.class.getName(),
                "--chaos.instance=" + number,
                "--chaos.folder=" + folder,
                "--spring.rabbitmq.addresses="
                        + brokerProxies.stream()
                                .map(proxy -> "127.0.0.1:" + proxy.port())
                                .collect(joining(","))));
        // One instance takes Spring's client as its model, and the other makes its own.
        String redis = number == 0 ? "--spring.data.redis." : "--waybill.redis.";
        arguments.addAll(
                switch (topology) {
                    case SENTINEL ->
                        List.of(
                                redis + "sentinel.master=" + RedisSentinel.MASTER_NAME,
                                redis + "sentinel.nodes=" + redisCluster.addresses());
                    case REDIS_CLUSTER -> List.of(redis + "cluster.nodes=" + redisCluster.addresses());
                    default -> List.of(redis + "host=127.0.0.1", redis + "port=" + redisProxy.port());
                });
        return new ServiceProcess(
                BUILT_JAR, ServiceProcess.QUICK, arguments, folder.resolve("instance-" + number + ".log"));
    }
}
