package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/**
 * One connection to Redis, or to a Redis Cluster. It never reconnects, so a script is never sent twice, and a
 * {@code WAIT} always follows its write on the same socket.
 *
 * @param replicas with these, a script's reply comes only when they have all that it wrote or read
 */
record RedisSession(RedisNodes nodes, @Nullable ReplicaWait replicas, FreeMemory memory) {
    CompletableFuture<Reply> run(Script script, String prefix, byte[][] arguments) {
        CompletableFuture<byte[][]> complete = script.needsFreeMemory()
                ? memory.insertInto(arguments, prefix)
                : CompletableFuture.completedFuture(arguments);
        ReplicaWait wait = replicas;
        if (wait == null) {
            return complete.thenCompose(all -> eval(nodes.any(), script, prefix, all));
        }
        return complete.thenCompose(all -> nodes.masterOf(prefix)
                .thenCompose(node -> wait.around(() -> eval(node, script, prefix, all), node, prefix)));
    }

    private static CompletableFuture<Reply> eval(
            RedisClusterAsyncCommands<byte[], byte[]> node, Script script, String prefix, byte[][] arguments) {
        // Scripts build their keys from the first. That one never exists, so while Redis Cluster
        // moves the slot it refuses the whole call, where it would otherwise fail it half way.
        byte[][] keys = {prefix.getBytes(UTF_8), (prefix + "meta").getBytes(UTF_8)};
        return node.evalsha(script.sha(), ScriptOutputType.MULTI, keys, arguments)
                .toCompletableFuture()
                .exceptionallyCompose(failure -> failure instanceof RedisNoScriptException
                        ? node.eval(script.source(), ScriptOutputType.MULTI, keys, arguments)
                        : CompletableFuture.failedFuture(failure))
                .thenApply(Reply::new);
    }

    /** Tells a script how much its node can still take: a recent reading, less what this connection has sent there since. */
    static final class FreeMemory {
        private static final long READING_LASTS = MILLISECONDS.toNanos(100);

        /** What Redis may spend on an argument beside its bytes, with room to spare. */
        private static final int OVERHEAD = 96;

        private record Reading(long at, AtomicLong bytes) {}

        private final RedisNodes nodes;
        private final Map<String, Reading> byPrefix = new ConcurrentHashMap<>();

        FreeMemory(RedisNodes nodes) {
            this.nodes = nodes;
        }

        /** Puts the figure behind the first argument, which all scripts share. */
        CompletableFuture<byte[][]> insertInto(byte[][] arguments, String prefix) {
            long cost = Stream.of(arguments)
                    .mapToLong(argument -> argument.length + OVERHEAD)
                    .sum();
            return reading(prefix, cost).thenApply(reading -> {
                String free = Long.toString(reading.bytes().getAndAdd(-cost));
                return ObjectUtils.addObjectToArray(arguments, free.getBytes(UTF_8), 1);
            });
        }

        /** The cost is a generous estimate, so where it does not fit, only a new reading may refuse anything. */
        private CompletableFuture<Reading> reading(String prefix, long cost) {
            Reading last = byPrefix.get(prefix);
            if (last != null
                    && System.nanoTime() - last.at() < READING_LASTS
                    && last.bytes().get() > 2 * cost) {
                return CompletableFuture.completedFuture(last);
            }
            return nodes.info(prefix, "memory").thenApply(info -> {
                Reading fresh = new Reading(System.nanoTime(), new AtomicLong(info.freeMemory()));
                byPrefix.put(prefix, fresh);
                return fresh;
            });
        }
    }
}
