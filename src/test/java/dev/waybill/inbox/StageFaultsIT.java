package dev.waybill.inbox;

import static dev.waybill.rig.Amqp.withId;
import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static dev.waybill.rig.ScriptedListener.BROKEN_EXCEPTION;
import static dev.waybill.rig.ScriptedListener.HOLD_AND_FAIL;
import static dev.waybill.rig.ScriptedListener.LATE_INTERRUPT;
import static dev.waybill.rig.ScriptedListener.OK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.config.Schedules;
import dev.waybill.outbox.Relay;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Effects;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import dev.waybill.servers.TcpProxy;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import java.lang.reflect.Proxy;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Faults inside the stages, which must cost neither a handler, nor a message's turn, nor its attempts. */
class StageFaultsIT {
    @AutoClose
    private final Rig rig = new Rig().listening();

    private final Effects effects = rig.effects();

    @Test
    void theOnlyHandlerOutlivesABrokenExceptionAndAStrayInterrupt() {
        Service service = rig.start(Rig.work("concurrency: 1", "requeues: 0", "retry-delays: []", "prefetch: 5"));

        service.publish("broken", "work.a", BROKEN_EXCEPTION);
        assertThat(service.awaitDelivery("broken", "dead").at("/deliveries/0/lastError/code"))
                .isEqualTo("failed");
        service.publish("interrupts", "work.a", LATE_INTERRUPT);
        service.awaitDelivery("interrupts", "handled");
        steadily(ofSeconds(1), () -> assertThat(effects.runs()).hasSize(2));

        service.publish("next", "work.a", OK);
        service.awaitDelivery("next", "handled");
    }

    @Test
    void anObservationHandlerThatThrowsAtAnyStepCostsNoAttemptAndNoSecondRun() {
        Service service = rig.start(Rig.work("requeues: 0", "retry-delays: []") + "publish: {max-attempts: 1}");
        AtomicReference<String> brokenStep = new AtomicReference<>();
        service.bean(ObservationRegistry.class).observationConfig().observationHandler((ObservationHandler<?>)
                Proxy.newProxyInstance(
                        getClass().getClassLoader(),
                        new Class<?>[] {ObservationHandler.class},
                        (proxy, method, arguments) -> {
                            if (method.getName().equals(brokenStep.get())) {
                                throw new IllegalStateException(rig.name() + " is broken in " + method.getName());
                            }
                            return method.getName().equals("supportsContext")
                                    ? arguments[0].getClass() == ReceiverContext.class
                                    : null;
                        }));

        for (String step : List.of("onStart", "onScopeOpened", "onScopeClosed", "onStop", "onError")) {
            brokenStep.set(step);
            boolean fails = step.equals("onError");
            service.publish(step, "work.a", fails ? ScriptedListener.REJECT : OK);

            service.awaitState(step, "confirmed");
            Answer waybill = service.awaitDelivery(step, fails ? "dead" : "handled");
            assertThat(waybill.at("/attempts")).isEqualTo("1");
            assertThat(waybill.at("/deliveries/0/lastError/code")).isEqualTo(fails ? "rejected" : "");
            assertThat(effects.runsOf(step)).isOne();
            assertThat(Service.log()).contains(rig.name() + " is broken in " + step);
        }
        eventually(() -> assertThat(service.bean(Relay.class).inFlight()).isZero());
    }

    @Test
    void aHandlerThatOutlastsTheSchedulesAtShutdownKeepsItsLease() {
        Service service = rig.start(Rig.work("retry-delays: []", "handler-timeout: 5m") + "inbox: {lease: 4s}");
        service.publish("slow", "work.a", ScriptedListener.HOLD);
        effects.awaitRuns("slow", 1);

        service.bean(Schedules.class).stop();

        // The field has the lease's end. One renewal may have been under way at the stop.
        Set<Object> leases = new HashSet<>();
        eventually(() -> {
            leases.add(rig.redis().call("HGET", rig.name() + ":{0}:m:slow", "d:work"));
            assertThat(leases).hasSizeGreaterThan(2);
        });
        assertThat(effects.runsOf("slow")).isOne();
    }

    @Test
    void deliveriesKeepTheirPlacesWhileRedisIsAway() {
        TcpProxy redis = rig.redisProxy();
        // This prefetch cannot grow. A change puts a new consumer beside the old, and the broker orders only for each.
        Service service = rig.start(Rig.work("concurrency: 1", "requeues: 0", "retry-delays: []", "prefetch: 2"));
        service.awaitValue("/api/queues", "/items/0/consumers", "1");

        redis.refuse();
        ids("m", 20).forEach(id -> rig.amqp().publish("work.a", id, OK));
        // The consumer has taken its prefetch, and waits for Redis.
        eventually(() -> assertThat(rig.amqp().depth("work")).isLessThan(20));
        steadily(ofSeconds(2), () -> assertThat(effects.runs()).isEmpty());
        redis.heal();

        effects.awaitHandled(ids("m", 20));
        assertThat(effects.runs()).isEqualTo(ids("m", 20));
    }

    @Test
    void equalMessagesWithNoIdEachRunThoughOneOfThemHasDied() {
        Service service = rig.start(Rig.work("requeues: 0", "retry-delays: []", "prefetch: 5"));
        for (int i = 0; i < 8; i++) {
            rig.amqp().publish("work.a", withId(null), HOLD_AND_FAIL.getBytes(UTF_8));
        }
        effects.awaitRuns("null", 1);
        steadily(ofSeconds(1), () -> assertThat(effects.runs()).hasSize(1));

        // The dead letter of a ninth is collected while the first has the lease.
        var dead = withId(null)
                .builder()
                .headers(
                        Map.of("waybill-queue", "work", "waybill-exchange", "waybill", "waybill-routing-key", "work.a"))
                .build();
        rig.amqp()
                .run(channel ->
                        channel.basicPublish("", rig.name() + ".dead-letters", dead, HOLD_AND_FAIL.getBytes(UTF_8)));
        service.awaitDeadLetters(1);

        effects.release();

        service.awaitDeadLetters(9);
        assertThat(effects.runs()).hasSize(8);
    }
}
