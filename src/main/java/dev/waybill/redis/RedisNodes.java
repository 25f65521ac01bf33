package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ArrayOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.ProtocolKeyword;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/** The server behind one connection, or the servers of a Redis Cluster, and what they say of themselves. */
final class RedisNodes {
    private final StatefulConnection<byte[], byte[]> connection;
    private final RedisClusterAsyncCommands<byte[], byte[]> commands;

    private final boolean failsOver;
    private final boolean sentinelsKnowAReplica;

    /** Connects. The second argument is null where there are no sentinels. */
    RedisNodes(AbstractRedisClient client, @Nullable String sentinelMaster) {
        failsOver = sentinelMaster != null || client instanceof RedisClusterClient;
        sentinelsKnowAReplica = sentinelMaster != null && knowAReplica((RedisClient) client, sentinelMaster);
        if (client instanceof RedisClusterClient cluster) {
            cluster.refreshPartitions();
            StatefulRedisClusterConnection<byte[], byte[]> opened = cluster.connect(ByteArrayCodec.INSTANCE);
            connection = opened;
            commands = opened.async();
        } else {
            StatefulRedisConnection<byte[], byte[]> opened = ((RedisClient) client).connect(ByteArrayCodec.INSTANCE);
            connection = opened;
            commands = opened.async();
        }
    }

    /** For a command with a key, which finds its node by itself. */
    RedisClusterAsyncCommands<byte[], byte[]> any() {
        return commands;
    }

    /** The master that has the keys with this prefix. */
    CompletableFuture<RedisClusterAsyncCommands<byte[], byte[]>> masterOf(String prefix) {
        if (connection instanceof StatefulRedisClusterConnection<byte[], byte[]> cluster) {
            RedisURI master = cluster.getPartitions()
                    .getMasterBySlot(SlotHash.getSlot(prefix))
                    .getUri();
            return cluster.getConnectionAsync(master.getHost(), master.getPort())
                    .thenApply(StatefulRedisConnection::async);
        }
        return CompletableFuture.completedFuture(commands);
    }

    CompletableFuture<ServerInfo> info(String prefix, String section) {
        return masterOf(prefix).thenCompose(node -> node.info(section)).thenApply(ServerInfo::new);
    }

    /** A setting of a partition's master, or null where {@code CONFIG} is denied. */
    CompletableFuture<@Nullable String> config(String prefix, String name) {
        return masterOf(prefix)
                .thenCompose(node -> node.configGet(name))
                .handle((values, failure) -> isDenied(failure) ? null : values.get(name));
    }

    /**
     * Makes a write, and says whether it was on disk by its reply; null where Redis does not tell, as before 7.2. Only for
     * a connection that is not in use, since the answer is about its latest write.
     */
    CompletableFuture<@Nullable Boolean> syncsAWrite(String prefix) {
        var codec = ByteArrayCodec.INSTANCE;
        return masterOf(prefix)
                .thenCompose(node -> fence(node, prefix)
                        .thenCompose(written -> node.dispatch(
                                new Unlisted("WAITAOF"),
                                new ArrayOutput<>(codec),
                                new CommandArgs<>(codec).add(0).add(0).add(0))))
                .handle((counts, failure) ->
                        isDenied(failure) ? null : counts.get(0).equals(1L));
    }

    /** Makes a write that means nothing. It is a script, since Redis refuses a plain one when it is out of memory. */
    static CompletionStage<Long> fence(RedisClusterAsyncCommands<byte[], byte[]> master, String prefix) {
        return master.eval(
                "#!lua flags=allow-oom\nreturn redis.call('INCR', KEYS[1])",
                ScriptOutputType.INTEGER,
                new byte[][] {(prefix + "fence").getBytes(UTF_8)});
    }

    /** Whether Sentinel or Cluster replaces a master by itself. */
    boolean failsOver() {
        return failsOver;
    }

    /** Whether they knew of a replica of this partition's master, even one that is down, when this connection began. */
    boolean couldPromoteAReplica(String prefix) {
        if (connection instanceof StatefulRedisClusterConnection<byte[], byte[]> cluster) {
            String master = cluster.getPartitions()
                    .getMasterBySlot(SlotHash.getSlot(prefix))
                    .getNodeId();
            return cluster.getPartitions().stream().anyMatch(node -> master.equals(node.getSlaveOf()));
        }
        return sentinelsKnowAReplica;
    }

    /** Names the server process. Empty on Redis Cluster, where all connections of a client share one map of the slots. */
    String server() {
        return connection instanceof StatefulRedisConnection<byte[], byte[]> single
                ? new ServerInfo(single.sync().info("server")).field("run_id")
                : "";
    }

    boolean isOpen() {
        return connection.isOpen();
    }

    void close() {
        connection.closeAsync();
    }

    private static boolean knowAReplica(RedisClient client, String master) {
        try (var sentinel = client.connectSentinel()) {
            return sentinel.sync().replicas(master).stream()
                    .anyMatch(replica -> !"0".equals(replica.get("slave-priority")));
        } catch (RedisCommandExecutionException denied) {
            return true;
        }
    }

    /** Throws any other failure than that Redis lacks a command, or does not allow it. */
    private static boolean isDenied(@Nullable Throwable failure) {
        if (failure != null
                && !(NestedExceptionUtils.getMostSpecificCause(failure) instanceof RedisCommandExecutionException error
                        && String.valueOf(error.getMessage()).matches("(?s)(NOPERM|ERR).*"))) {
            throw new CompletionException(failure);
        }
        return failure != null;
    }

    /** A command for which Lettuce has no method. */
    private record Unlisted(String word) implements ProtocolKeyword {

        @Override
        public byte[] getBytes() {
            return word.getBytes(UTF_8);
        }
    }

    /** An answer to {@code INFO}. Waybill asks outside its scripts, because some hosted kinds of Redis deny it inside. */
    record ServerInfo(String text) {

        /** One that is online with the offset 0 is still loading its first copy, and can confirm nothing. */
        private static final Pattern REPLICA_IN_SYNC =
                Pattern.compile("^slave\\d+:.*\\bstate=online,offset=[1-9]\\d*,lag=(\\d+)", Pattern.MULTILINE);

        /** Empty text for a field that this server does not report. */
        String field(String name) {
            return text.lines()
                    .filter(line -> line.startsWith(name + ":"))
                    .map(line -> line.substring(name.length() + 1))
                    .findFirst()
                    .orElse("");
        }

        /** How many bytes may still be added. A fifth of {@code maxmemory} stays free, since draining needs some too. */
        long freeMemory() {
            long max = number("maxmemory");
            return max == 0 ? Long.MAX_VALUE / 2 : max / 5 * 4 - number("used_memory");
        }

        boolean hasReplicas() {
            return text.contains("\nslave0:");
        }

        /** For each replica that is in sync, the seconds since it was last heard. */
        List<Long> replicaLags() {
            return hasReplicas()
                    ? REPLICA_IN_SYNC
                            .matcher(text)
                            .results()
                            .map(replica -> Long.parseLong(replica.group(1)))
                            .toList()
                    : List.of();
        }

        private long number(String name) {
            String value = field(name);
            return value.isEmpty() ? 0 : Long.parseLong(value);
        }
    }
}
