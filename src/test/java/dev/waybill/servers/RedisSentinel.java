package dev.waybill.servers;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A master, two replicas and three sentinels, which fail over after a second of silence. An old master that is started
 * again takes writes, as in production, until the sentinels make it a replica; {@link #heal()} waits for that.
 */
public final class RedisSentinel extends Cluster<RedisServer> {

    public static final String MASTER_NAME = "waybill";

    private final List<RedisServer> nodes;
    private final List<RedisServer> sentinels;

    RedisSentinel(ProcessLauncher launcher) {
        nodes = Stream.generate(() -> RedisConfig.onFreePort(Optional.empty()))
                .limit(3)
                .map(config -> new RedisServer(launcher.redis(config), config))
                .toList();
        List<String> conf = List.of(
                "sentinel monitor %s %s %d 2"
                        .formatted(MASTER_NAME, Ports.LOOPBACK, nodes.get(0).port()),
                "sentinel down-after-milliseconds " + MASTER_NAME + " 1000",
                "sentinel failover-timeout " + MASTER_NAME + " 4000",
                "sentinel parallel-syncs " + MASTER_NAME + " 2");
        sentinels = Stream.generate(() -> RedisConfig.onFreePort(Optional.empty()))
                .limit(3)
                .map(config -> new RedisServer(launcher.sentinel(config.port(), conf), config))
                .toList();
    }

    /** The master and its replicas. */
    @Override
    public List<RedisServer> nodes() {
        return nodes;
    }

    public List<RedisServer> sentinels() {
        return sentinels;
    }

    /** The addresses of the sentinels. */
    @Override
    public String addresses() {
        return addressesOf(sentinels);
    }

    /** The master that the running sentinels agree on. Waits for the failover if that one is dead or frozen. */
    public RedisServer master() {
        return Waiting.forAnswer("the sentinels agree on a running master", this::agreedMaster);
    }

    @Override
    List<RedisServer> servers() {
        return Stream.concat(nodes.stream(), sentinels.stream()).toList();
    }

    // The replicas come first: a sentinel that finds none looks again only after 10 s.
    @Override
    void form() {
        startTogether(nodes);
        for (RedisServer replica : nodes.subList(1, nodes.size())) {
            replica.call("REPLICAOF", Ports.LOOPBACK, nodes.get(0).port());
            replica.call("CONFIG", "REWRITE");
            Waiting.forYes("the replica has its master's data", replica::isInSync);
        }
        heal();
    }

    @Override
    boolean isWhole() {
        return agreedMaster().isPresent()
                && nodes.stream().filter(RedisServer::isInSync).count() == 2
                && sentinels.stream().allMatch(RedisSentinel::seesAllWell);
    }

    private Optional<RedisServer> agreedMaster() {
        List<String> ports = sentinels.stream()
                .filter(RedisServer::isRunning)
                .map(sentinel -> field(sentinel.call("SENTINEL", "MASTER", MASTER_NAME), "port"))
                .distinct()
                .toList();
        return nodes.stream()
                .filter(node -> ports.equals(List.of(String.valueOf(node.port()))))
                .filter(node ->
                        node.isRunning() && ((List<?>) node.call("ROLE")).get(0).equals("master"))
                .findFirst();
    }

    private static boolean seesAllWell(RedisServer sentinel) {
        Object master = sentinel.call("SENTINEL", "MASTER", MASTER_NAME);
        List<?> replicas = (List<?>) sentinel.call("SENTINEL", "REPLICAS", MASTER_NAME);
        return field(master, "flags").equals("master")
                && field(master, "num-other-sentinels").equals("2")
                && replicas.size() == 2
                && replicas.stream()
                        .allMatch(replica -> field(replica, "flags").equals("slave")
                                && field(replica, "master-port").equals(field(master, "port")));
    }

    private static String field(Object namesAndValues, String name) {
        List<?> list = (List<?>) namesAndValues;
        return list.get(list.indexOf(name) + 1).toString();
    }
}
