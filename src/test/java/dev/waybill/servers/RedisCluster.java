package dev.waybill.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.cluster.SlotHash;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Three masters with a replica each, which fail over after two seconds of silence. */
public final class RedisCluster extends Cluster<RedisServer> {

    public static final int SLOTS = 16_384;

    private static final int MASTERS = 3;
    private static final int KEYS_PER_MOVE = 100;
    private static final int MOVE_TIMEOUT_MILLIS = 5000;

    private final int firstBusPort = Ports.free();
    private final List<RedisServer> nodes;

    RedisCluster(ProcessLauncher launcher) {
        nodes = IntStream.range(0, 2 * MASTERS)
                .mapToObj(i -> node(launcher, i == 0 ? firstBusPort : Ports.free()))
                .toList();
    }

    public static int slotOf(String key) {
        return SlotHash.getSlot(key.getBytes(UTF_8));
    }

    @Override
    public List<RedisServer> nodes() {
        return nodes;
    }

    /** The masters of the moment, including any that has been left without slots. */
    public List<RedisServer> masters() {
        return nodes.stream()
                .filter(node ->
                        node.isRunning() && ((List<?>) node.call("ROLE")).get(0).equals("master"))
                .toList();
    }

    /** The master that the running nodes agree on. Waits for the failover if that one is dead or frozen. */
    public RedisServer masterOf(int slot) {
        if (slot < 0 || slot >= SLOTS) {
            throw new IllegalArgumentException("There is no slot " + slot);
        }
        return Waiting.forAnswer("the nodes agree on a running master of slot " + slot, () -> {
            List<String> ports = nodes.stream()
                    .filter(RedisServer::isRunning)
                    .map(node -> masterPortAsSeenBy(node, slot))
                    .distinct()
                    .toList();
            return nodes.stream()
                    .filter(node -> node.isRunning() && ports.equals(List.of(String.valueOf(node.port()))))
                    .findFirst();
        });
    }

    /**
     * Moves a slot to another master as a resharding does, a few keys at a time while clients go on. If a node fails
     * meanwhile this throws and leaves the slot half moved; repeat the call after {@link #heal()}.
     */
    public void moveSlot(int slot, RedisServer target) {
        RedisServer source = masterOf(slot);
        if (!masters().contains(target)) {
            throw new IllegalArgumentException("The Redis on port " + target.port() + " is not a running master here");
        }
        if (source.equals(target)) {
            return;
        }
        target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", id(source));
        source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", id(target));
        for (List<?> keys = someKeys(source, slot); !keys.isEmpty(); keys = someKeys(source, slot)) {
            List<Object> migrate = new ArrayList<>(
                    List.of("MIGRATE", target.host(), target.port(), "", 0, MOVE_TIMEOUT_MILLIS, "REPLACE", "KEYS"));
            migrate.addAll(keys);
            source.call(migrate.toArray());
        }
        // The target first: the other way round, each would send clients to the other.
        target.call("CLUSTER", "SETSLOT", slot, "NODE", id(target));
        source.call("CLUSTER", "SETSLOT", slot, "NODE", id(target));
        Waiting.until(
                "every node knows that slot " + slot + " has moved",
                () -> masterOf(slot).equals(target));
    }

    @Override
    void form() {
        startTogether(nodes);
        for (int i = 0; i < nodes.size(); i++) {
            nodes.get(i).call("CLUSTER", "SET-CONFIG-EPOCH", i + 1);
        }
        for (int i = 0; i < MASTERS; i++) {
            nodes.get(i).call("CLUSTER", "ADDSLOTSRANGE", i * SLOTS / MASTERS, (i + 1) * SLOTS / MASTERS - 1);
        }
        for (RedisServer node : nodes.subList(1, nodes.size())) {
            node.call("CLUSTER", "MEET", Ports.LOOPBACK, nodes.get(0).port(), firstBusPort);
        }
        for (int i = 0; i < MASTERS; i++) {
            RedisServer replica = nodes.get(MASTERS + i);
            Object master = id(nodes.get(i));
            Waiting.forYes(
                    "the replica has heard of its master",
                    () -> replica.call("CLUSTER", "REPLICATE", master).equals("OK"));
        }
        heal();
    }

    @Override
    boolean isWhole() {
        return nodes.stream().filter(RedisServer::isInSync).count() == MASTERS
                && nodes.stream().allMatch(RedisCluster::seesAllWell);
    }

    private static boolean seesAllWell(RedisServer node) {
        List<String> view = node.call("CLUSTER", "NODES").toString().lines().toList();
        return node.call("CLUSTER", "INFO").toString().contains("cluster_state:ok")
                && view.stream().filter(line -> line.contains("slave")).count() == MASTERS
                && view.stream().noneMatch(line -> line.matches(".*(fail|handshake|disconnected).*"));
    }

    private static RedisServer node(ProcessLauncher launcher, int busPort) {
        List<String> args = new ArrayList<>(List.of("--cluster-enabled", "yes", "--cluster-node-timeout", "2000"));
        args.addAll(List.of("--cluster-port", String.valueOf(busPort)));
        // With so short a timeout, a replica would soon judge its own data too old to take over.
        args.addAll(List.of("--cluster-replica-validity-factor", "0"));
        // Keeps the pairs together, also when a master gives away its last slot.
        args.addAll(List.of("--cluster-allow-replica-migration", "no"));
        RedisConfig config = new RedisConfig(Ports.free(), Optional.empty(), args);
        return new RedisServer(launcher.redis(config), config);
    }

    /** Each range in the reply is its first slot, its last slot, and its master's host and port. */
    private static String masterPortAsSeenBy(RedisServer node, int slot) {
        for (Object item : (List<?>) node.call("CLUSTER", "SLOTS")) {
            List<?> range = (List<?>) item;
            if (Integer.parseInt((String) range.get(0)) <= slot && slot <= Integer.parseInt((String) range.get(1))) {
                return (String) ((List<?>) range.get(2)).get(1);
            }
        }
        return "none";
    }

    private static List<?> someKeys(RedisServer node, int slot) {
        return (List<?>) node.call("CLUSTER", "GETKEYSINSLOT", slot, KEYS_PER_MOVE);
    }

    private static Object id(RedisServer node) {
        return node.call("CLUSTER", "MYID");
    }
}
