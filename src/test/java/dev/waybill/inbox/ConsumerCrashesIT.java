package dev.waybill.inbox;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.onceStarted;
import static dev.waybill.rig.Patience.steadily;
import static dev.waybill.rig.ScriptedListener.HALT;
import static dev.waybill.rig.ScriptedListener.HOLD;
import static dev.waybill.rig.ScriptedListener.HOLD_AND_FAIL;
import static dev.waybill.rig.ScriptedListener.OK;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Effects;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.TcpProxy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Processes and connections that end in the middle of a delivery. */
@Order(1)
class ConsumerCrashesIT {
    private static final String SHORT_LEASES = "inbox: {lease: 2s}\noutbox: {lease: 2s}";

    @AutoClose
    private final Rig rig = new Rig().listening();

    private final Effects effects = rig.effects();

    @Test
    void theMessageThatKillsTheProcessIsFoundAndItsNeighboursAreSpared() {
        ServiceProcess service = rig.launch(Rig.work("requeues: 0", "retry-delays: []") + SHORT_LEASES);
        service.pause("work");
        service.publish("killer", "work.a", HALT);
        service.publishAll(ids("good", 20), "work.a", OK);
        service.awaitOutbox(0, 0);

        rig.redis().call("SREM", rig.name() + ":{0}:paused", "work");
        // Once among others, and once alone.
        for (int crash = 1; crash <= 2; crash++) {
            onceStarted(() -> assertThat(service.isAlive()).isFalse());
            assertThat(effects.runsOf("killer")).isEqualTo(crash);
            service.spawn();
        }
        service.start();

        assertThat(service.awaitDelivery("killer", "dead").at("/deliveries/0/lastError/code"))
                .isEqualTo("crashed");
        ids("good", 20).forEach(id -> service.awaitDelivery(id, "handled"));
        service.awaitDeadLetters(1);
        assertThat(effects.runsOf("killer")).isEqualTo(2);
    }

    @Test
    void aMessageWhoseHandlerWasKilledIsHandledAgainAndSpendsNothing() {
        String settings = Rig.work("requeues: 0", "retry-delays: []") + SHORT_LEASES;
        ServiceProcess victim = rig.launch(settings);
        victim.publish("slow", "work.a", HOLD);
        effects.awaitRuns("slow", 1);

        victim.kill();
        effects.release();

        assertThat(rig.start(settings).awaitDelivery("slow", "handled").at("/deliveries/0/attempts"))
                .isEqualTo("1");
        assertThat(effects.runsOf("slow")).isEqualTo(2);
    }

    @Test
    @Tag("long")
    void afterACrashWithSlowHandlersTheSurvivorUsesAllOfItsOwnAndAnotherQueueGoesOn() {
        String settings = Rig.queues(
                        Rig.queue("work", "retry-delays: []", "handler-timeout: 5m"),
                        Rig.queue("other", "retry-delays: []", rig.receiver().setting()))
                + SHORT_LEASES;
        ServiceProcess victim = rig.launch(settings);
        victim.publishAll(ids("slow", 40), "work.a", HOLD);
        victim.awaitOutbox(0, 0);
        eventually(() -> assertThat(effects.runs()).hasSize(4));

        victim.kill();
        Service survivor = rig.start(settings);

        eventually(() -> assertThat(effects.runs()).hasSize(8));
        steadily(ofSeconds(2), () -> assertThat(effects.runs()).hasSize(8));
        survivor.publish("meanwhile", "other.a", "1");
        survivor.awaitDelivery("meanwhile", "handled");
        effects.release();
        effects.awaitHandled(ids("slow", 40));
        assertThat(survivor.metric("waybill_retried_total")).isZero();
    }

    @Test
    void aLostConnectionStartsNoSecondRunWhileTheFirstGoesOn() {
        TcpProxy broker = rig.brokerProxy();
        Service service = rig.start(Rig.work() + "inbox: {lease: 3s}");
        service.publish("slow", "work.a", HOLD);
        effects.awaitRuns("slow", 1);
        service.awaitState("slow", "confirmed");

        broker.cut();
        service.publish("next", "work.a", OK);
        service.awaitDelivery("next", "handled");
        steadily(ofSeconds(4), () -> assertThat(effects.runsOf("slow")).isEqualTo(1));
        effects.release();

        service.awaitDelivery("slow", "handled");
        eventually(() -> assertThat(service.metric("waybill_repeats_total")).isPositive());
        service.close();
        assertThat(effects.runs()).containsExactly("slow", "next");
        assertThat(rig.amqp().depth("work")).isZero();
    }

    @ParameterizedTest
    @CsvSource({"'[]', 1", "'[200ms]', 2"})
    void aRecordedFailureReachesItsNextQueueThoughTheBrokerNeverHeardOfIt(String delays, int runs) {
        String settings = Rig.work("requeues: 0", "retry-delays: " + delays);
        TcpProxy broker = rig.brokerProxy();
        Service first = rig.start(settings);
        first.publish("m", "work.a", HOLD_AND_FAIL);
        effects.awaitRuns("m", 1);
        first.awaitState("m", "confirmed");

        broker.stallRequests();
        effects.release();
        first.awaitValue("/api/messages/m", "/deliveries/0/attempts", "1");
        broker.refuse();
        first.close();

        Service second = rig.direct().start(settings);
        second.awaitDeadLetters(1);
        assertThat(effects.runsOf("m")).isEqualTo(runs);
        assertThat(second.get("/api/dead-letters").at("/items/0/attempts")).isEqualTo("" + runs);
    }
}
