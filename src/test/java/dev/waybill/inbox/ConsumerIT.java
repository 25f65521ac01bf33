package dev.waybill.inbox;

import static dev.waybill.rig.Amqp.withId;
import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static dev.waybill.rig.ScriptedListener.FAIL;
import static dev.waybill.rig.ScriptedListener.HANG;
import static dev.waybill.rig.ScriptedListener.OK;
import static dev.waybill.rig.ScriptedListener.REJECT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Effects;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Each row of the consumer's outcome table, and a topology that changes under it. */
@Execution(ExecutionMode.CONCURRENT)
class ConsumerIT {
    @AutoClose
    private final Rig rig = new Rig().listening();

    private final Effects effects = rig.effects();

    @Test
    void aHandlerThatAlwaysFailsRunsAsOftenAsConfiguredOverTwoInstances() {
        String settings = Rig.work("requeues: 3", "retry-delays: []");
        Service one = rig.start(settings);
        Service other = rig.start(settings);

        one.publish("poison", "work.a", FAIL);
        other.publishAll(ids("good", 200), "work.a", OK);

        effects.awaitHandled(ids("good", 200));
        String key = one.awaitDeadLetters(1).get(0);
        steadily(ofMillis(500), () -> assertThat(effects.runsOf("poison")).isEqualTo(4));
        Answer waybill = other.waybill("poison");
        assertThat(waybill.at("/deliveries/0/state")).isEqualTo("dead");
        assertThat(waybill.at("/deliveries/0/attempts")).isEqualTo("4");
        assertThat(waybill.at("/deliveries/0/lastError/detail")).contains("scripted failure");
        assertThat(waybill.at("/deliveries/0/deadLetterKey")).isEqualTo(key);
        assertThat(one.metric("waybill_retried_total") + other.metric("waybill_retried_total"))
                .isEqualTo(3);
    }

    @Test
    void delayedRetriesFollowTheRequeuesAndKeepTheRoutingKey() {
        Service service = rig.start(Rig.work("requeues: 1", "retry-delays: [300ms, 600ms]"));

        service.publish("failing", "work.original", FAIL);
        service.publish("rejected", "work.original", REJECT);
        service.publish("error", "work.original", ScriptedListener.ERROR);

        service.awaitDeadLetters(3);
        assertThat(Stream.of("failing", "rejected", "error").map(effects::runsOf))
                .containsExactly(4, 1, 4);
        assertThat(effects.routingKeys()).containsOnly("work.original");
        assertThat(service.waybill("rejected").at("/deliveries/0/lastError/code"))
                .isEqualTo("rejected");
        assertThat(service.waybill("error").at("/deliveries/0/lastError/detail"))
                .startsWith("java.lang.StackOverflowError")
                .endsWith("x…")
                .hasSize(498);
        List<Instant> ends = service.waybill("failing")
                .json()
                .path("timeline")
                .valueStream()
                .filter(event -> event.has("queue"))
                .map(event -> Instant.parse(event.path("at").asString()))
                .toList();
        assertThat(ends).hasSize(4);
        assertThat(ends.get(2)).isAfterOrEqualTo(ends.get(1).plusMillis(300));
        assertThat(ends.get(3)).isAfterOrEqualTo(ends.get(2).plusMillis(600));
    }

    @Test
    void whatCannotBeReadIsDeadLetteredIntactAndAtOnce() {
        Service service = rig.start(Rig.work("concurrency: 1", "prefetch: 10", "retry-delays: [1h]"));

        for (int i = 0; i < 20; i++) {
            rig.amqp().publish("work.a", "broken-" + i, i % 2 == 0 ? "{\"act\": " : "");
        }
        service.publish("good", "work.a", OK);

        service.awaitDeadLetters(20);
        effects.awaitHandled(List.of("good"));
        assertThat(effects.runs()).containsExactly("good");
        assertThat(service.get("/api/dead-letters").each("/items", "/error/code"))
                .containsOnly("unreadable");
        String key = service.get("/api/dead-letters?id=broken-0").at("/items/0/key");
        assertThat(service.get("/api/dead-letters/" + key + "/payload").text()).isEqualTo("{\"act\": ");
        // Anything left unacked would be back in the queue now.
        service.close();
        assertThat(rig.amqp().depth("work")).isZero();
    }

    @Test
    void onlyATrueRepeatIsFilteredWhoeverPublishedIt() {
        Service service = rig.start(Rig.work() + "outbox: {lease: 1s}");
        String strange = "{a} b\n\u00e9:*";

        rig.amqp().publish("work.a", "reused", OK);
        rig.amqp().publish("work.a", "reused", OK);
        rig.amqp().publish("work.b", "reused", OK);
        rig.amqp().publish("work.a", "reused", OK + " ");
        rig.amqp().publish("work.a", new BasicProperties.Builder().build(), OK.getBytes(UTF_8));
        effects.awaitRuns("null", 1);
        // Spring throws on the mode 0, which RabbitMQ 4 lets through and 3 refuses.
        Integer mode = rig.amqp().version().startsWith("3.") ? null : 0;
        rig.amqp()
                .publish(
                        "work.a",
                        new BasicProperties.Builder().deliveryMode(mode).build(),
                        OK.getBytes(UTF_8));
        rig.amqp()
                .publish(
                        "work.a",
                        withId("typed")
                                .builder()
                                .headers(Map.of(
                                        "__TypeId__", "java.lang.Runtime", "replyChannel", 1, "x-death", "no list"))
                                .contentEncoding("no such charset")
                                .build(),
                        OK.getBytes(UTF_8));
        rig.amqp().publish("work.a", strange, REJECT);

        effects.awaitHandled(List.of("reused", "reused", "reused", "null", "null", "typed"));
        service.awaitDeadLetters(1);
        assertThat(service.get("/api/dead-letters").at("/items/0/id")).isEqualTo(strange);
        eventually(() -> assertThat(service.metric("waybill_repeats_total")).isEqualTo(1));
    }

    @Test
    void aHandlerThatNeverReturnsTimesOutAndTheQueueKeepsMoving() {
        Service service =
                rig.start(Rig.work("concurrency: 1", "requeues: 1", "retry-delays: []", "handler-timeout: 2s"));

        service.publish("hanging", "work.a", HANG);
        service.publishAll(ids("good", 20), "work.a", OK);

        effects.awaitHandled(ids("good", 20));
        assertThat(service.awaitDelivery("hanging", "dead").at("/deliveries/0/lastError/code"))
                .isEqualTo("timeout");
        assertThat(effects.runsOf("hanging")).isEqualTo(2);
        assertThat(service.get("/actuator/health").at("/components/consumers/details/handlers of work"))
                .startsWith("2 handlers");
    }

    @Test
    void aHandlerThatPassesItsTimeoutIsNotRunBesideItselfAndItsLateSuccessCounts() {
        Service service = rig.start(Rig.work("retry-delays: [50ms]", "handler-timeout: 2s"));

        service.publish("late", "work.a", HANG);

        service.awaitValue("/api/messages/late", "/deliveries/0/lastError/code", "timeout");
        steadily(ofSeconds(1), () -> assertThat(effects.runs()).containsExactly("late"));
        effects.release();
        assertThat(service.awaitDelivery("late", "handled").at("/deliveries/0/attempts"))
                .isEqualTo("1");
        eventually(() -> assertThat(service.metric("waybill_repeats_total")).isOne());
        assertThat(effects.runs()).containsExactly("late");
    }

    @Test
    void aDeletedQueueIsDeclaredAgainWithItsBindings() {
        Service service = rig.start(Rig.work() + "publish: {max-attempts: 100}");
        service.publish("before", "work.a", OK);
        service.awaitDelivery("before", "handled");

        rig.amqp().delete("work");
        service.publish("after", "work.a", OK);

        effects.awaitHandled(List.of("before", "after"));
    }

    @Test
    void aQueueWithOtherArgumentsIsNamedAndLeftAloneWhileOthersWork() {
        rig.amqp()
                .declare(
                        "work",
                        Map.of(
                                "x-queue-type",
                                "quorum",
                                "x-delivery-limit",
                                100,
                                "x-dead-letter-exchange",
                                "elsewhere"));
        Receiver receiver = rig.receiver();
        Service service =
                rig.startUnready("queues: [" + Rig.queue("work") + ", " + Rig.queue("other", receiver.setting()) + "]");

        service.awaitAnswer(
                "/actuator/health",
                health -> assertThat(health.at("/components/rabbit/details/queue work"))
                        .contains("x-dead-letter-exchange"));
        service.publish("kept", "work.a", OK);
        service.publish("handled", "other.a", OK);

        service.awaitDelivery("handled", "handled");
        assertThat(service.waybill("kept").at("/state")).isEqualTo("pending");
        assertThat(rig.amqp().depth("work")).isZero();
        assertThat(effects.runs()).isEmpty();
        assertThat(service.get("/api/queues?queue=work").at("/items/0/consumers"))
                .isEqualTo("0");
    }

    @Test
    void aPauseHoldsOnEveryInstanceAndAcrossARestart() {
        Service first = rig.start(Rig.work("concurrency: 2"));
        Service second = rig.start(Rig.work("concurrency: 2"));
        first.awaitValue("/api/queues", "/items/0/consumers", "4");

        assertThat(first.post("/api/queues/work/pause").is(200).at("/paused")).isEqualTo("true");
        second.awaitValue("/api/queues", "/items/0/consumers", "0");
        first.close();
        second.close();
        Service third = rig.start(Rig.work());
        third.publishAll(ids("m", 5), "work.a", OK);
        third.awaitValue("/api/queues", "/items/0/depth", "5");
        steadily(ofSeconds(1), () -> assertThat(effects.runs()).isEmpty());

        third.post("/api/queues/nowhere/resume").isProblem(404, "nowhere");
        third.post("/api/queues/work/resume").is(200);
        effects.awaitHandled(ids("m", 5));
    }
}
