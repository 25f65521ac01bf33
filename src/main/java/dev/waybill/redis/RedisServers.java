package dev.waybill.redis;

import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where Redis is and how to speak to it. Waybill makes a client of its own from this, anew at each start. That never
 * reconnects by itself; {@link RedisConnector} does.
 *
 * @param addresses the server, its sentinels, or some nodes of a cluster
 * @param resources the application's threads, or null for Lettuce's own
 */
record RedisServers(
        List<RedisURI> addresses,
        boolean isCluster,
        ClientOptions options,
        io.lettuce.core.resource.@Nullable ClientResources resources) {

    /** The name under which sentinels know the master; null if there are none. */
    @Nullable
    String sentinelMaster() {
        return addresses.get(0).getSentinelMasterId();
    }

    AbstractRedisClient newClient() {
        for (RedisURI address : addresses) {
            address.setTimeout(Store.TIMEOUT);
            address.getSentinels().forEach(sentinel -> sentinel.setTimeout(Store.TIMEOUT));
        }
        ClientOptions once = options.mutate().autoReconnect(false).build();
        if (isCluster) {
            var cluster = resources == null
                    ? RedisClusterClient.create(addresses)
                    : RedisClusterClient.create(resources, addresses);
            cluster.setOptions(
                    once instanceof ClusterClientOptions own
                            ? own
                            : ClusterClientOptions.builder(once).build());
            return cluster;
        }
        var single = resources == null
                ? RedisClient.create(addresses.get(0))
                : RedisClient.create(resources, addresses.get(0));
        single.setOptions(once);
        return single;
    }
}
