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
    static final int INSTANCES = 2;
    /** Waybill's default on Redis Cluster. */
    private static final int PARTITIONS = 16;

    /** Schedules are short, and budgets larger than the faults of a run can use up. */
    private static final String SETTINGS = """
            waybill:
              publish: {max-attempts: 8, backoff: 100ms, max-backoff: 500ms, confirm-timeout: 5s}
              outbox: {lease: 3s, redis-replicas: %d}
              inbox: {lease: 4s}
              queues:
                - name: listener
                  bindings: [{exchange: waybill, routing-key: listener}]
                  retry-delays: &delays [200ms, 200ms, 200ms, 200ms, 200ms]
                  concurrency: 6
                  prefetch: 10
                - name: webhook
                  bindings: [{exchange: waybill, routing-key: webhook}]
                  retry-delays: *delays
                  prefetch: 10
                  webhook: {url: '%s'}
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
    final List<ServiceProcess> instances;

    Site(Topology topology, int redisReplicas, Path folder) {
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
                .mapToObj(number -> instance(number, topology, redisReplicas))
                .toList();
        instances.forEach(ServiceProcess::spawn);
        instances.forEach(instance -> instance.start().awaitTopology());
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

    private ServiceProcess instance(int number, Topology topology, int redisReplicas) {
        Path settings = folder.resolve("instance-" + number + ".yml");
        Unchecked.call(() -> Files.writeString(settings, SETTINGS.formatted(redisReplicas, receiver.url(number))));
        List<String> arguments = new ArrayList<>(List.of(
                "--spring.config.additional-location=" + settings.toUri(),
                "--spring.main.sources=" + RecordingListener.class.getName(),
                "--chaos.instance=" + number,
                "--chaos.folder=" + folder,
                "--spring.rabbitmq.addresses="
                        + brokerProxies.stream()
                                .map(proxy -> "127.0.0.1:" + proxy.port())
                                .collect(joining(","))));
        arguments.addAll(
                switch (topology) {
                    case SENTINEL ->
                        List.of(
                                "--spring.data.redis.sentinel.master=" + RedisSentinel.MASTER_NAME,
                                "--spring.data.redis.sentinel.nodes=" + redisCluster.addresses());
                    case REDIS_CLUSTER -> List.of("--spring.data.redis.cluster.nodes=" + redisCluster.addresses());
                    default ->
                        List.of("--spring.data.redis.host=127.0.0.1", "--spring.data.redis.port=" + redisProxy.port());
                });
        return new ServiceProcess(ServiceProcess.QUICK, arguments, folder.resolve("instance-" + number + ".log"));
    }
}
