package dev.waybill.redis;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static dev.waybill.rig.ScriptedListener.OK;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Load;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import dev.waybill.servers.TcpProxy;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A Redis that is full, killed, silent or short of replicas. */
class RedisFaultsIT {
    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void aFullRedisGives429AndDrainsUnaided() {
        RedisServer redis = rig.use(Servers.redis("--maxmemory", "12mb"));
        TcpProxy broker = rig.brokerProxy();
        Service service = rig.start(Rig.work());
        broker.refuse();
        String payload = '"' + "x".repeat(50_000) + '"';

        List<String> accepted = ids("m", 1000).stream()
                .takeWhile(id -> service.publish(message(id, "work.a", payload)).status() == 202)
                .toList();

        assertThat(accepted).hasSizeBetween(50, 250);
        // Now it is out of memory altogether, and refuses even a script that only deletes unless that is flagged.
        redis.call("CONFIG", "SET", "maxmemory", "6mb");
        service.publish(message("refused", "work.a", payload)).isProblem(429, "maxmemory");
        service.publish(message("m-0", "work.a", payload)).is(200);
        assertThat(rig.keys()).filteredOn(key -> key.matches("[mb]:.*")).hasSize(2 * accepted.size());
        broker.heal();
        service.awaitOutbox(0, 0);
        rig.amqp().tap("work").awaitExactly(accepted);
        // For a moment after the drain, Redis still holds megabytes beside its data.
        eventually(() -> assertThat(redis.usedMemory()).isLessThan(3_000_000));
        service.publish("refused", "work.a", payload);
    }

    @Test
    void whatWaitedForTheBrokerOutlivesAKilledRedis() {
        RedisServer redis = rig.use(Servers.redis());
        TcpProxy broker = rig.brokerProxy();
        broker.refuse();
        Service service = rig.startUnready(Rig.work());
        service.publishAll(ids("m", 1000), "work.a", "1");

        redis.kill();

        Answer refused = service.publish("{\"routingKey\": \"work.a\", \"payload\": 1}")
                .isProblem(503, "Redis", "retry with the id");
        assertThat(refused.at("/id")).isNotEmpty();
        assertThat(refused.header("Retry-After")).isEqualTo("1");
        service.outbox().isProblem(503, "Redis");
        service.get("/actuator/health/readiness").is(503);
        service.get("/actuator/health/liveness").is(200);
        redis.start();
        broker.heal();
        service.awaitOutbox(0, 0);
        rig.amqp().tap("work").awaitExactly(ids("m", 1000));
    }

    @Test
    void aRetryAfterALostReplyMakesOneMessage() {
        TcpProxy redis = rig.redisProxy();
        Service service = rig.start(Rig.work() + "outbox: {lease: 1s}");
        service.with("Prefer", "wait=30")
                .publish(message("first", "work.a", "1"))
                .is(201);

        // Not sooner: a write may first ask how much memory is free, and is never sent without that answer.
        redis.dropRepliesOnceAsked("unsure");
        service.publish(message("unsure", "work.a", "1")).isProblem(503, "unsure");
        eventually(() -> assertThat(rig.keys()).contains("m:unsure"));
        redis.cut();
        redis.heal();

        eventually(() -> service.publish(message("unsure", "work.a", "1")).is(200));
        assertThat(service.awaitOutbox(0, 0).at("/bytes")).isEqualTo("0");
        rig.amqp().tap("work").awaitExactly(List.of("first", "unsure"));
    }

    @Test
    void aSilentRedisGives503DeadLettersNothingAndIsUsedAgainUnaided() {
        RedisServer redis = rig.use(Servers.redis());
        Service service = rig.listening().start(Rig.work("requeues: 0", "retry-delays: []") + "outbox: {lease: 2s}");
        Load load = rig.own(new Load(ScriptedListener.OK, service));
        load.awaitMore(100);

        redis.freeze();
        eventually(() -> assertThat(load.refusals()).contains(503));
        steadily(
                ofSeconds(5),
                () -> service.publish(message("refused", "work.a", "1")).isProblem(503, "Redis"));
        redis.thaw();
        load.awaitMore(100);
        load.close();

        eventually(() ->
                assertThat(rig.effects().handled()).containsAll(load.accepted()).doesNotHaveDuplicates());
        assertThat(load.refusals()).containsOnly(503);
        assertThat(service.metric("waybill_dead_total")).isZero();
    }

    @Test
    void aMasterThatHasLostItsReplicaStartsNoHandlerAndIsLookedUpAgain() {
        RedisServer replica = rig.own(Servers.redisReplicaOf(rig.use(Servers.redis())));
        Service service = rig.listening().start(Rig.work() + "outbox: {redis-replicas: 1}");
        service.publish("before", "work.a", OK);
        service.awaitDelivery("before", "handled");
        Supplier<List<String>> connections = () -> rig.redis()
                .call("CLIENT", "LIST")
                .toString()
                .lines()
                .filter(client -> client.contains(" resp=3"))
                .map(client -> client.split(" ", 2)[0])
                .toList();
        List<String> old = connections.get();

        replica.freeze();
        rig.amqp().publish("work.a", "during", OK);

        eventually(() -> assertThat(connections.get()).isNotEmpty().doesNotContainAnyElementsOf(old));
        assertThat(rig.effects().runs()).containsExactly("before");
        replica.thaw();
        rig.effects().awaitHandled(List.of("before", "during"));
    }

    @Test
    void no2xxComesWhileAnyAttachedReplicaLacksTheWrite() {
        RedisServer master = rig.use(Servers.redis());
        RedisServer current = rig.own(Servers.redisReplicaOf(master));
        RedisServer lagging = rig.own(Servers.redisReplicaOf(master));
        Service service = rig.start(Rig.work() + "outbox: {redis-replicas: 1}");
        service.publish("both", "work.a", "1");
        assertThat(List.of(current, lagging))
                .allMatch(replica ->
                        replica.call("EXISTS", rig.name() + ":{0}:m:both").equals("1"));

        lagging.freeze();
        service.publish(message("one", "work.a", "1")).isProblem(503, "1 of 2");

        lagging.kill();
        eventually(() -> service.publish(message("one", "work.a", "1")).is(200));
    }

    @Test
    void connectionsThatReachTwoMastersAreNotUsed() {
        List<RedisServer> masters = List.of(rig.redis(), rig.own(Servers.redis()));
        AtomicInteger turn = new AtomicInteger();
        AtomicInteger named = new AtomicInteger(2);
        TcpProxy address = rig.own(new TcpProxy(() -> {
            RedisServer master = masters.get(turn.getAndIncrement() % named.get());
            return new InetSocketAddress(master.host(), master.port());
        }));
        Service service = rig.set("spring.data.redis.port", address.port()).startUnready("outbox: {redis-replicas: 1}");

        service.outbox().isProblem(503, "two servers answer as the master");
        named.set(1);
        eventually(() -> service.outbox().is(200));
    }

    @Test
    void withRedisReplicasNo2xxAndNoSendComesBeforeAReplicaHasTheWrite() {
        RedisServer replica = rig.own(Servers.redisReplicaOf(rig.use(Servers.redis())));
        Service service = rig.start(Rig.work() + "outbox: {redis-replicas: 1, lease: 1s}");
        service.publish("copied", "work.a", "1");
        assertThat(replica.call("EXISTS", rig.name() + ":{0}:m:copied")).isEqualTo("1");

        replica.freeze();

        service.publish(message("alone", "work.a", "1")).isProblem(503, "0 of 1");
        service.publish(message("alone", "work.a", "1")).isProblem(503, "retry with the id alone");
        steadily(ofSeconds(3), () -> assertThat(rig.amqp().depth("work")).isLessThan(2));
        replica.thaw();
        eventually(() -> service.publish(message("alone", "work.a", "1")).is(200));
        service.awaitState("alone", "confirmed");
    }
}
