package dev.waybill.redis;

import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.ScriptedListener.OK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Manual;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.RedisCluster;
import dev.waybill.servers.RedisSentinel;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Redis Cluster and Sentinel, with only the permissions that the manual lists. */
@Tag("long")
class ClusterAclIT {
    @AutoClose
    private final Rig rig = new Rig()
            .listening()
            .set("spring.data.redis.username", "service")
            .set("spring.data.redis.password", "secret");

    @Test
    void aMessageIsHandledOnRedisClusterAndAfterItsSlotHasMoved() {
        RedisCluster cluster = rig.own(Servers.redisCluster());
        cluster.nodes().forEach(node -> Manual.grantRedis(node, rig.name(), "secret"));
        Service service = rig.set("spring.data.redis.cluster.nodes", cluster.addresses())
                .start(Rig.work() + "outbox: {partitions: 1, redis-replicas: 1}");
        assertHandles(service, "before");

        int slot = RedisCluster.slotOf("0");
        RedisServer source = cluster.masterOf(slot);
        cluster.moveSlot(
                slot,
                cluster.masters().stream()
                        .filter(master -> !master.equals(source))
                        .findFirst()
                        .orElseThrow());

        assertHandles(service, "after");
        cluster.nodes().forEach(ClusterAclIT::assertOnlyConfigWasDenied);
    }

    @Test
    void aMessageIsHandledBehindSentinel() {
        RedisSentinel redis = rig.own(Servers.redisSentinel());
        redis.nodes().forEach(node -> Manual.grantRedis(node, rig.name(), "secret"));
        Service service = rig.set("spring.data.redis.sentinel.master", RedisSentinel.MASTER_NAME)
                .set("spring.data.redis.sentinel.nodes", redis.addresses())
                .start(Rig.work() + "outbox: {redis-replicas: 1}");

        assertHandles(service, "m");
        assertOnlyConfigWasDenied(redis.master());
    }

    private static void assertHandles(Service service, String id) {
        eventually(() ->
                assertThat(service.publish(message(id, "work.a", OK)).status()).isIn(200, 202));
        service.awaitDelivery(id, "handled");
    }

    private static void assertOnlyConfigWasDenied(RedisServer node) {
        assertThat((List<?>) node.call("ACL", "LOG"))
                .allSatisfy(denial -> assertThat(denial.toString()).contains("config|get"));
    }
}
