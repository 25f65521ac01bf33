package dev.waybill.outbox;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.await;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Load;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.RabbitServer;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A broker that is stopped, killed or blocked. */
@Order(1)
class BrokerFaultsIT {
    private static final String LARGE = "{\"act\": \"ok\", \"filler\": \"" + "x".repeat(100_000) + "\"}";

    @AutoClose
    private static final RabbitServer BROKER = Servers.rabbit();

    @AutoClose
    private final Rig rig = new Rig(BROKER);

    @Test
    void anOutageLongerThanTheWholeScheduleParksNothing() {
        Service service = rig.start(Rig.work());
        BROKER.stop();
        service.awaitBroker("disconnected");

        service.publishAll(ids("waiting", 5000), "work.a", "1");

        steadily(ofSeconds(2), () -> assertThat(service.outbox().at("/pending")).isEqualTo("5000"));
        assertThat(service.outbox().each("/messages", "/attempts")).hasSize(50).containsOnly("0");
        service.get("/actuator/health/readiness").is(200);
        assertThat(service.get("/actuator/health").is(503).at("/components/rabbit/details/connection"))
                .contains("RabbitMQ cannot be reached");
        BROKER.start();
        service.awaitOutbox(0, 0);
        rig.amqp().tap("work").awaitAll(ids("waiting", 5000));
    }

    @Test
    void everyAcceptedIdReachesTheQueueThoughEachProcessIsKilledUnderLoad() {
        RedisServer redis = rig.use(Servers.redis());
        ServiceProcess service = rig.launch(Rig.work() + "outbox: {lease: 2s}");
        Load load = rig.own(new Load("1", service));

        load.awaitMore(100);
        service.kill();
        service.start().awaitTopology();
        load.awaitMore(100);
        BROKER.kill();
        load.awaitMore(100);
        BROKER.start();
        service.awaitTopology();
        load.awaitMore(100);
        redis.kill();
        eventually(() -> assertThat(load.refusals()).contains(503));
        redis.start();
        load.awaitMore(100);
        load.close();

        service.awaitOutbox(0, 0);
        rig.amqp().tap("work").awaitAll(load.accepted());
    }

    @Test
    void underAMemoryAlarmPostsAreAnsweredConsumersGoOnAndSigtermEndsTheProcess() {
        String settings = Rig.work() + "publish: {max-attempts: 1, confirm-timeout: 5s}";
        ServiceProcess service = rig.listening().launch(settings);
        service.pause("work");
        service.publishAll(ids("early", 20), "work.a", ScriptedListener.OK);
        service.awaitOutbox(0, 0);

        BROKER.ctl("set_vm_memory_high_watermark", "absolute", "1");
        try {
            eventually(() ->
                    assertThat(BROKER.ctl("eval", "rabbit_alarm:get_alarms().")).contains("memory"));
            // Far more than the socket's buffers hold, so a request that touched the broker would never be answered.
            ids("blocked", 150).forEach(id -> service.publish(id, "work.a", LARGE));
            service.awaitBroker("blocked");
            assertThat(service.get("/actuator/health").at("/components/rabbit/details/alarm"))
                    .contains("low on memory");
            eventually(() -> assertThat(service.log()).containsPattern("ERROR.*alarm .low on memory"));
            service.post("/api/queues/work/resume").is(200);
            eventually(() -> assertThat(rig.effects().handled()).containsAll(ids("early", 20)));
            steadily(
                    ofSeconds(6),
                    () -> assertThat(service.outbox().at("/parked")).isEqualTo("0"));

            service.signal("TERM");
            await().atMost(ofSeconds(45)).until(() -> !service.isAlive());
        } finally {
            BROKER.ctl("set_vm_memory_high_watermark", "0.6");
        }

        rig.start(settings).awaitOutbox(0, 0);
        rig.effects()
                .awaitHandled(Stream.concat(ids("early", 20).stream(), ids("blocked", 150).stream())
                        .toList());
    }
}
