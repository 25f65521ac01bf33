package dev.waybill.redis;

import dev.waybill.message.Refusal;
import dev.waybill.redis.RedisNodes.ServerInfo;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds a reply back until the replicas have its write. It waits for every one that is in sync, since any of them can be
 * promoted. A master that is cut off sees none, so where a failover is automatic, at least one must have the write.
 */
final class ReplicaWait {

    private static final Duration TIMEOUT = Duration.ofMillis(1500);

    /** A replica reports each second. */
    private static final long SILENT_SECONDS = 3;

    private final RedisNodes nodes;
    private final @Nullable Integer configured;

    /** The partitions whose master has had a replica since this connection began. The master forgets one that is gone. */
    private final Set<String> replicated = ConcurrentHashMap.newKeySet();

    /** The second argument is {@code redis-replicas}. */
    ReplicaWait(RedisNodes nodes, @Nullable Integer configured) {
        this.nodes = nodes;
        this.configured = configured;
    }

    /** Makes the call on this master, and gives its reply once the replicas have all that came before. An empty one needs no wait. */
    CompletionStage<Reply> around(
            Supplier<CompletableFuture<Reply>> call, RedisClusterAsyncCommands<byte[], byte[]> master, String prefix) {
        // Asked anew for each call, since a replica can get in sync within moments. It goes out just ahead of the call,
        // so its answer is read while Redis writes to disk.
        CompletionStage<Integer> needed =
                master.info("replication").thenApply(info -> needed(new ServerInfo(info), prefix));
        CompletableFuture<Reply> reply = call.get();
        return reply.thenCompose(result -> needed.thenCompose(count -> count == 0 || result.isEmpty()
                ? reply
                : await(count, master, prefix).thenApply(all -> result)));
    }

    /** Why a write would wait in vain, or null. */
    @Nullable
    String obstacle(ServerInfo master, String prefix) {
        long heard = master.replicaLags().stream()
                .filter(lag -> lag < SILENT_SECONDS)
                .count();
        int needed = needed(master, prefix);
        return heard < needed ? shortage(heard, needed) : null;
    }

    private int needed(ServerInfo master, String prefix) {
        if (master.hasReplicas() && nodes.failsOver()) {
            replicated.add(prefix);
        }
        int least = configured != null
                ? configured
                : replicated.contains(prefix) || nodes.couldPromoteAReplica(prefix) ? 1 : 0;
        return Math.max(least, master.replicaLags().size());
    }

    private static CompletionStage<Void> await(
            int needed, RedisClusterAsyncCommands<byte[], byte[]> master, String prefix) {
        // WAIT covers only this connection's writes, and a script that finds a known id makes none.
        CompletionStage<Long> fence = RedisNodes.fence(master, prefix);
        return master.waitForReplication(needed, TIMEOUT.toMillis()).thenAcceptBoth(fence, (reached, written) -> {
            if (reached < needed) {
                throw new Refusal(Refusal.Reason.UNAVAILABLE, shortage(reached, needed));
            }
        });
    }

    private static String shortage(long reached, int needed) {
        return "only %d of %d Redis replicas confirm writes, which a failover would lose; restore the replica, or remove it for good"
                .formatted(reached, needed);
    }
}
