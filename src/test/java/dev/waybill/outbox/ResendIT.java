package dev.waybill.outbox;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Crowd;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import dev.waybill.servers.TcpProxy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The scheduled resend and its cap, on one instance and on several. */
@Order(1)
class ResendIT {
    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void anUnroutableMessageIsPendingWhileItHasAttemptsLeft() {
        Service service = rig.start("publish: {max-attempts: 3, backoff: 1h, max-backoff: 1h}");
        service.publish("lost", "nowhere", "1");

        Answer view = service.awaitValue("/actuator/outbox", "/messages/0/lastError/code", "unroutable");
        assertThat(view.at("/pending")).isEqualTo("1");
        assertThat(view.at("/messages/0/lastError/detail")).contains("NO_ROUTE", "nowhere");
        service.delete("/api/messages/lost").isProblem(409, "pending");
    }

    @Test
    void anUnroutableMessageIsResentAfterGrowingPausesAndThenParked() {
        Service service = rig.start("publish: {max-attempts: 3, backoff: 1s, max-backoff: 2s}");
        service.publish("lost", "nowhere", "1");

        Answer parked = service.awaitState("lost", "parked");
        assertThat(parked.each("/timeline", "/event"))
                .containsExactly("accepted", "publish-failed", "publish-failed", "publish-failed", "parked");
        List<Instant> times =
                parked.each("/timeline", "/at").stream().map(Instant::parse).toList();
        assertThat(Duration.between(times.get(1), times.get(2))).isGreaterThanOrEqualTo(ofMillis(800));
        assertThat(Duration.between(times.get(2), times.get(3))).isGreaterThanOrEqualTo(ofMillis(1600));
        assertThat(service.awaitOutbox(0, 1).at("/messages")).isEqualTo("[]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"correlated", "batch", "single"})
    void withNoConfirmOnALiveConnectionItIsResentAndParkedAsTimeout(String mode) {
        TcpProxy broker = rig.set("waybill.publish.mode", mode).brokerProxy();
        Service service = rig.start(Rig.work() + "publish: {confirm-timeout: 300ms}");
        broker.dropConfirms();

        service.publish("unheard", "work.a", "1");

        Answer parked = service.awaitState("unheard", "parked");
        assertThat(List.of(parked.at("/attempts"), parked.at("/lastError/code")))
                .containsExactly("3", "timeout");
        rig.amqp().tap("work").awaitExactly(List.of("unheard", "unheard", "unheard"));
    }

    @Test
    void aFailureThatComesAfterAConfirmChangesNothing() {
        TcpProxy broker = rig.brokerProxy();
        TcpProxy redis = rig.redisProxy();
        Service first = rig.start(Rig.work() + "publish: {max-attempts: 1}\noutbox: {lease: 1s}");
        first.with("Prefer", "wait=30")
                .publish(message("opens-the-channel", "work.a", "1"))
                .is(201);
        broker.stallReplies();
        first.publish("late", "nowhere", "1");
        redis.refuse();
        broker.heal();
        eventually(() -> assertThat(first.metric("waybill_verdicts_total{kind=\"unroutable\"}"))
                .isOne());

        rig.amqp().bind("work", "nowhere");
        Service second = rig.direct().start(Rig.work());
        second.awaitState("late", "confirmed");
        redis.heal();
        first.awaitValue("/actuator/outbox", "/instance/inFlight", "0");

        assertThat(second.waybill("late").each("/timeline", "/event")).containsExactly("accepted", "confirmed");
        second.awaitOutbox(0, 0);
    }

    @Test
    void threeInstancesShareOneCapAndSendNothingTwice() {
        List<Service> services = Stream.generate(() -> rig.start(Rig.work() + "outbox: {partitions: 4, lease: 30s}"))
                .limit(3)
                .toList();

        services.get(0).publish("lost", "nowhere", "1");
        assertThat(services.get(1).awaitState("lost", "parked").at("/attempts")).isEqualTo("3");
        List<String> good = ids("good", 10_000);
        Crowd.of(3, 10, n -> {
            services.get(n % 3).publishAll(good.subList(n * 1000, n * 1000 + 1000), "work.a", "1");
            return n;
        });

        services.get(2).awaitOutbox(0, 1);
        assertThat(services.stream()
                        .mapToDouble(service -> service.metric("waybill_verdicts_total{kind=\"unroutable\"}"))
                        .sum())
                .isEqualTo(3);
        rig.amqp().tap("work").awaitExactly(good);

        List<Integer> statuses = Crowd.of(
                50,
                50,
                n -> services.get(n % 2)
                        .publish(message("same", "nowhere", "1"))
                        .status());
        assertThat(statuses).containsOnly(200, 202).containsOnlyOnce(202);
        assertThat(services.get(2).awaitState("same", "parked").at("/attempts")).isEqualTo("3");
        services.get(2).awaitOutbox(0, 2);
    }

    @Test
    void aFullOutboxRefusesNewIdsOnly() {
        Service service = rig.start(Rig.work() + "outbox: {max-messages: 2, max-bytes: 10KB}");
        service.publish(message("large", "nowhere", '"' + "x".repeat(11_000) + '"'))
                .isProblem(413, "max-bytes");
        service.publish("half", "nowhere", '"' + "x".repeat(6_000) + '"');
        service.publish(message("other-half", "nowhere", '"' + "x".repeat(6_000) + '"'))
                .isProblem(429, "max-bytes");
        service.awaitState("half", "parked");
        service.delete("/api/messages/half").is(204);
        service.publishAll(ids("lost", 2), "nowhere", "1");

        Answer refused = service.publish(message("third", "work.a", "1")).isProblem(429, "max-messages");

        assertThat(refused.header("Retry-After")).isEqualTo("1");
        service.waybill("third").is(404);
        service.publish(message("lost-0", "nowhere", "1")).is(200);
        service.awaitOutbox(0, 2);
        service.delete("/api/messages/lost-0").is(204);
        service.publish("third", "work.a", "1");
    }

    @Test
    void onlyAFinishedMessageExpiresAndItsIdCanThenBeUsedAgain() {
        Service service = rig.listening().start(Rig.work() + "retention: 1s");
        service.publish("parked", "nowhere", "1");
        service.publish("dead", "work.a", ScriptedListener.REJECT);
        service.awaitOutbox(0, 1);
        String key = service.awaitDeadLetters(1).get(0);
        String finished = "{\"id\": \"finished\", \"routingKey\": \"work.a\", \"correlationId\": \"c\", \"payload\": "
                + ScriptedListener.OK + "}";
        service.publish(finished).is(202);

        eventually(() -> service.waybill("finished").is(404));
        service.waybill("parked").is(200);
        service.waybill("dead").is(200);
        service.publish(finished).is(202);
        rig.effects().awaitHandled(List.of("finished", "finished"));

        service.delete("/api/messages/parked").is(204);
        service.delete("/api/dead-letters/" + key).is(204);
        eventually(() -> assertThat(rig.keys())
                .allMatch(left -> left.matches("meta|reports|instances|routes|consumers|reached:.*|t:\\d+")));
    }
}
