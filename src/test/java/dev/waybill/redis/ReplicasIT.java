package dev.waybill.redis;

import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.RedisSentinel;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import dev.waybill.servers.TcpProxy;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a 2xx waits for when {@code redis-replicas} is not set. */
class ReplicasIT {

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void aReplicaThatIsInSyncHasEachWriteFirstUnlessTheSettingIsZero() {
        RedisServer master = rig.use(Servers.redis());
        Service service = rig.start(Rig.work());
        service.publish("alone", "work.a", "1");
        RedisServer replica = rig.own(Servers.redisReplicaOf(master));
        service.publish("copied", "work.a", "1");
        assertThat(replica.call("EXISTS", rig.name() + ":{0}:m:copied")).isEqualTo("1");

        replica.freeze();

        service.publish(message("frozen", "work.a", "1")).isProblem(503, "0 of 1");
        service.awaitAnswer(
                "/actuator/health", health -> assertThat(health.is(503).text()).contains("0 of 1 Redis replicas"));
        rig.start(Rig.work() + "outbox: {redis-replicas: 0}").publish("unwaited", "work.a", "1");
        replica.kill();
        eventually(() -> service.publish(message("frozen", "work.a", "1")).is(200));
    }

    @Test
    void aReplicaThatIsStillLoadingHoldsUpNothing() {
        RedisServer master = rig.use(Servers.redis());
        rig.own(Servers.redisReplicaOf(master));
        List<Service> services = List.of(rig.start(Rig.work()), rig.start(Rig.work() + "outbox: {redis-replicas: 1}"));
        RedisServer loading = rig.own(Servers.redis("--key-load-delay", "60000000"));

        loading.follow(master);
        eventually(
                () -> assertThat(master.call("INFO", "replication").toString()).contains("state=online,offset=0,"));

        services.forEach(service -> service.publish("to-" + service.port(), "work.a", "1"));
    }

    @Test
    @Tag("long")
    void underSentinelAMasterThatHasLostAllReplicasTakesNoPost() {
        RedisSentinel redis = rig.own(Servers.redisSentinel());
        rig.set("spring.data.redis.sentinel.master", RedisSentinel.MASTER_NAME)
                .set("spring.data.redis.sentinel.nodes", redis.addresses());
        RedisServer master = redis.master();
        List<RedisServer> replicas =
                redis.nodes().stream().filter(node -> !node.equals(master)).toList();
        rig.start(Rig.work()).close();
        replicas.forEach(RedisServer::kill);
        Service service = rig.start(Rig.work());

        service.publish(message("alone", "work.a", "1")).isProblem(503, "0 of 1");

        replicas.get(0).start();
        eventually(() -> service.publish(message("alone", "work.a", "1")).is(200));
    }

    @Test
    void aRedisThatIsOutOfMemoryStillDrains() {
        RedisServer master = rig.use(Servers.redis());
        rig.own(Servers.redisReplicaOf(master));
        TcpProxy broker = rig.brokerProxy();
        Service service = rig.start(Rig.work());
        broker.refuse();
        service.awaitBroker("disconnected");
        service.publish("waiting", "work.a", "1");

        master.call("CONFIG", "SET", "maxmemory", 1);
        broker.heal();

        service.awaitState("waiting", "confirmed");
    }
}
