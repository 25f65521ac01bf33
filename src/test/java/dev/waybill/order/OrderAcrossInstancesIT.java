package dev.waybill.order;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.client.OutgoingMessage;
import dev.waybill.client.WaybillTemplate;
import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import dev.waybill.servers.TcpProxy;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Order with two instances, in each publish mode, and when one of them is in trouble. */
class OrderAcrossInstancesIT {
    @AutoClose
    private final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(strings = {"correlated", "batch", "single", "transaction"})
    void everyWayInKeepsTheOrderThroughRetriesAndCutConnections(String mode) {
        Receiver receiver = rig.receiver();
        Map<String, List<String>> handled = new ConcurrentHashMap<>();
        Set<String> running = ConcurrentHashMap.newKeySet();
        AtomicInteger overlaps = new AtomicInteger();
        receiver.answer(call -> {
            String key = call.header("waybill-ordering-key");
            overlaps.addAndGet(running.add(key) ? 0 : 1);
            LockSupport.parkNanos(1_000_000);
            boolean fails =
                    Math.floorMod(call.id().hashCode(), 7) >= 3 + Integer.parseInt(call.header("waybill-attempt")) + 1;
            if (!fails) {
                handled.computeIfAbsent(key, none -> new CopyOnWriteArrayList<>())
                        .add(call.id());
            }
            running.remove(key);
            return fails ? 500 : 204;
        });
        TcpProxy network = rig.brokerProxy();
        String settings = Rig.work("ordered: true, requeues: 1, retry-delays: [50ms]", receiver.setting())
                + "publish: {max-attempts: 50, mode: " + mode + "}";
        List<Service> services = List.of(rig.start(settings), rig.start(settings));
        List<String> keys = Api.ids("k", 10);

        for (int number = 0; number < 16; number++) {
            Service service = services.get(number / 4 % 2);
            for (String key : keys) {
                String id = key + "-" + number;
                switch (number % 4) {
                    case 0 ->
                        service.publish(Keyed.message(id, "work.a", key, "1")).is(202);
                    case 1 ->
                        Keyed.batch(service, Keyed.message(id, "work.a", key, "1"))
                                .is(200);
                    case 2 ->
                        service.post(
                                        "/api/exchanges/waybill/messages?routingKey=work.a&id=%s&orderingKey=%s"
                                                .formatted(id, key),
                                        "text/plain",
                                        "x")
                                .is(202);
                    default ->
                        service.bean(WaybillTemplate.class)
                                .send(OutgoingMessage.of("work.a", 1).withId(id).withOrderingKey(key));
                }
            }
            if (number == 5) {
                network.dropReplies();
            } else if (number == 6) {
                network.cut();
                network.heal();
            }
        }

        eventually(() -> keys.forEach(key -> assertThat(handled.get(key)).isEqualTo(Api.ids(key, 16))));
        assertThat(overlaps).hasValue(0);
        Keyed.awaitNothingKeptForAnyKey(rig);
    }

    @Test
    void aRunThatOutlastsItsTimeoutKeepsItsKeyFromEveryInstance() {
        String settings = Rig.work("ordered: true, on-dead: skip, requeues: 0, retry-delays: [], handler-timeout: 3s");
        Service service = rig.listening().start(settings);
        rig.start(settings);
        service.publish(Keyed.message("hung", "work.a", "k", ScriptedListener.HANG))
                .is(202);
        service.publish(Keyed.message("next", "work.a", "k", ScriptedListener.OK))
                .is(202);

        service.awaitDelivery("hung", "dead");
        steadily(ofSeconds(1), () -> assertThat(rig.effects().runs()).containsExactly("hung"));
        rig.effects().release();

        eventually(() -> assertThat(rig.effects().handled()).containsExactly("hung", "next"));
        service.awaitDelivery("hung", "handled");
        service.awaitDeadLetters(0);
        Keyed.awaitNothingKeptForAnyKey(rig);
    }

    @Test
    void anInstanceThatLosesRedisLeavesTheQueueToAnother() {
        String settings = Rig.work("ordered: true, handler-timeout: 5m");
        TcpProxy redis = rig.listening().redisProxy();
        Service first = rig.start(settings);
        first.awaitValue("/api/queues", "/items/0/consumers", "1");
        Service second = rig.direct().start(settings);

        second.publish("keyless", "work.a", ScriptedListener.HOLD);
        rig.effects().awaitRuns("keyless", 1);

        redis.refuse();
        List<String> ids = Keyed.publish(second, "work.a", "k", 300, ScriptedListener.OK);

        eventually(() -> assertThat(rig.effects().handled()).isEqualTo(ids));
        redis.heal();
    }

    @Test
    void aPauseLetsGoOfTheQueueAndKeepsTheOrder() {
        Service service = rig.listening().start(Rig.work("ordered: true"));
        service.publish(Keyed.message("running", "work.a", "k", ScriptedListener.HOLD))
                .is(202);
        service.publish("keyless", "work.a", ScriptedListener.HOLD);
        eventually(() -> assertThat(rig.effects().runs()).hasSize(2));

        service.post("/api/queues/work/pause").is(200);
        List<String> ids = Keyed.publish(service, "work.a", "k", 300, ScriptedListener.OK);
        service.awaitOutbox(0, 0);
        rig.effects().release();
        service.awaitValue("/api/queues", "/items/0/consumers", "0");
        assertThat(rig.effects().handled()).containsExactlyInAnyOrder("running", "keyless");
        assertThat(service.get("/api/messages?orderingKey=k&limit=500").each("/items", "/id"))
                .isEqualTo(ids);
        service.post("/api/queues/work/resume").is(200);

        eventually(() -> assertThat(rig.effects().runs().stream().skip(2)).isEqualTo(ids));
    }
}
