package dev.waybill.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.message.Refusal;
import dev.waybill.redis.RedisNodes.ServerInfo;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import java.time.Duration;
import java.util.Map;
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

    /** A master that needs no replica and has none is asked again this often, and not with each write. */
    private static final long ALONE_FOR = MILLISECONDS.toNanos(100);

    private final RedisNodes nodes;
    private final @Nullable Integer configured;

    /** The partitions whose master has had a replica since this connection began. The master forgets one that is gone. */
    private final Set<String> replicated = ConcurrentHashMap.newKeySet();

    private final Map<String, Long> aloneAt = new ConcurrentHashMap<>();

    /** The second argument is {@code redis-replicas}. */
    ReplicaWait(RedisNodes nodes, @Nullable Integer configured) {
        this.nodes = nodes;
        this.configured = configured;
    }

    /** Makes the call on this master, and gives its reply once the replicas have all that came before. An empty one needs no wait. */
    CompletionStage<Reply> around(
            Supplier<CompletableFuture<Reply>> call, RedisClusterAsyncCommands<byte[], byte[]> master, String prefix) {
        CompletableFuture<Reply> reply = call.get();
        long now = System.nanoTime();
        if (now - aloneAt.getOrDefault(prefix, now - ALONE_FOR) < ALONE_FOR) {
            return reply;
        }
        // Sent right behind the call, so that it costs no second round trip.
        CompletionStage<Integer> needed = master.info("replication").thenApply(text -> {
            ServerInfo info = new ServerInfo(text);
            int count = needed(info, prefix);
            if (count == 0 && !info.hasReplicas()) {
                aloneAt.put(prefix, now);
            }
            return count;
        });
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
