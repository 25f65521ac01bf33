package dev.waybill.redis;

import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import dev.waybill.servers.TcpProxy;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Waybill asks of Redis before it writes. */
class SafetyChecksIT {
    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void aRedisThatCanEvictStopsTheStartAndLaterStopsTheWrites() {
        RedisServer redis = rig.use(Servers.redis("--maxmemory-policy", "allkeys-lru"));
        assertThatThrownBy(() -> rig.start(""))
                .rootCause()
                .hasMessageContainingAll("maxmemory-policy allkeys-lru", "noeviction");

        redis.call("CONFIG", "SET", "maxmemory-policy", "noeviction");
        Service service = rig.start("");
        redis.call("CONFIG", "SET", "maxmemory-policy", "volatile-ttl");

        eventually(() -> service.get("/actuator/health/readiness").is(503));
        service.publish(message("a", "a", "1")).isProblem(503, "maxmemory-policy volatile-ttl");
    }

    @ParameterizedTest
    @CsvSource({
        "appendonly, no, yes",
        "appendfsync, everysec, always",
        "appendfsync, no, always",
        "no-appendfsync-on-rewrite, yes, no"
    })
    void aRedisThatMayForgetStopsTheStartAndLaterStopsTheWrites(String setting, String weak, String safe) {
        RedisServer redis = rig.use(Servers.redis("--" + setting, weak));
        assertThatThrownBy(() -> rig.startUnready(""))
                .rootCause()
                .hasMessageContainingAll(
                        setting + " " + weak, "--appendonly yes --appendfsync always", "redis-durability: unchecked");

        redis.call("CONFIG", "SET", setting, safe);
        Service service = rig.start("");
        eventually(() -> service.publish(message("a", "a", "1")).is(202));
        redis.call("CONFIG", "SET", setting, weak);

        eventually(() -> service.publish(message("a", "a", "1")).isProblem(503, setting + " " + weak));
        rig.start("outbox: {redis-durability: Unchecked}").publish("b", "a", "1");
    }

    @Test
    void whereConfigIsDeniedWritesShowWhetherRedisSyncsThem() {
        RedisServer redis = rig.use(Servers.redis("--appendfsync", "everysec"));
        redis.call("ACL", "SETUSER", "limited", "on", ">secret", "~*", "+@all", "-@dangerous", "+info");
        rig.set("spring.data.redis.username", "limited").set("spring.data.redis.password", "secret");
        boolean hasWaitaof =
                !redis.call("COMMAND", "INFO", "WAITAOF").toString().equals("[]");

        assertThatThrownBy(() -> rig.startUnready(""))
                .rootCause()
                .hasMessageContaining(hasWaitaof ? "replies before a write is on disk" : "+config|get");
        redis.call("CONFIG", "SET", "appendfsync", "always");
        if (hasWaitaof) {
            rig.start("").publish("a", "a", "1");
            redis.call("ACL", "SETUSER", "limited", "-waitaof");
        }
        assertThatThrownBy(() -> rig.startUnready("")).rootCause().hasMessageContaining("+config|get");
    }

    @Test
    void anotherPartitionCountOrANewerFormatStopsTheStart() {
        rig.start("outbox: {partitions: 2}").close();
        rig.redis().call("HSET", rig.name() + ":{0}:meta", "format", 1);

        assertThatThrownBy(() -> rig.start("outbox: {partitions: 3}"))
                .rootCause()
                .hasMessageContainingAll("waybill.outbox.partitions is 3", "set it to 2");
        assertThat(rig.redis().call("HGET", rig.name() + ":{0}:meta", "format"))
                .as("a refused start raises no format")
                .isEqualTo("1");
        rig.redis().call("HSET", rig.name() + ":{0}:meta", "format", 3);
        assertThatThrownBy(() -> rig.start("outbox: {partitions: 2}"))
                .rootCause()
                .hasMessageContaining("format 3");
    }

    @Test
    void unreachableServersDoNotStopTheStart() {
        TcpProxy redis = rig.redisProxy();
        TcpProxy broker = rig.brokerProxy();
        redis.refuse();
        broker.refuse();

        Service service = rig.listening().startUnready(Rig.work());

        service.get("/actuator/health/readiness").is(503);
        redis.heal();
        broker.heal();
        eventually(() -> service.publish("a", "work.a", ScriptedListener.OK));
        service.awaitDelivery("a", "handled");
    }

    @Test
    void aRedisThatIsStillLoadingIsWaitedFor() {
        RedisServer redis = rig.use(Servers.redis(
                "--enable-debug-command",
                "yes",
                "--key-load-delay",
                "1000",
                "--loading-process-events-interval-bytes",
                "1024"));
        redis.call("DEBUG", "POPULATE", 200_000);
        redis.call("BGREWRITEAOF");
        eventually(() -> assertThat(redis.info("aof_rewrite_in_progress")).isZero());
        CompletableFuture.runAsync(() -> redis.call("DEBUG", "LOADAOF"));
        eventually(() -> assertThat(redis.info("loading")).isOne());

        Service service = rig.startUnready("");

        service.publish(message("a", "a", "1")).isProblem(503, "loading");
    }
}
