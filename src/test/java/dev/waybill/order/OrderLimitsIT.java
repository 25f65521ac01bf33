package dev.waybill.order;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import dev.waybill.rig.ServiceProcess;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What happens at the bounds of the lines, and to a queue that was not made for order. */
class OrderLimitsIT {
    @AutoClose
    private final Rig rig = new Rig().listening();

    @Test
    void pastTheBoundTheQueueStopsAndSaysWhyAndAReplayStillFreesIt() {
        Service service =
                rig.start(Rig.work("ordered: true, requeues: 0, retry-delays: []") + "order: {max-bytes: 30KB}");

        List<String> ids = Keyed.publish(service, "work.a", "k", 400, ScriptedListener.FAIL);

        service.awaitAnswer(
                "/actuator/health/consumers",
                health -> assertThat(health.at("/details/room for work")).contains("waybill.order.max-bytes"));
        service.awaitValue("/api/queues", "/items/0/consumers", "0");
        assertThat(Integer.parseInt(service.get("/api/queues").at("/items/0/inLine")))
                .isBetween(15, 30);
        assertThat(service.get("/api/overview").at("/findings")).contains("work takes no more from RabbitMQ");

        rig.effects().mend();
        service.post("/api/replays", "{\"source\": \"dead-letters\"}").is(202);

        eventually(() -> assertThat(rig.effects().handled()).isEqualTo(ids));
        service.awaitValue("/actuator/health/consumers", "/details/room for work", "");
        Keyed.awaitNothingKeptForAnyKey(rig);
    }

    @Test
    void aBlockedKeyLeavesHalfOfTheOutboxToOthersAndAFullOutboxLeavesNoGap() {
        Service service = rig.start(Rig.work() + "outbox: {max-messages: 10, max-bytes: 100KB}");
        service.publish(Keyed.message("parked", "nowhere", "k", "\"" + "x".repeat(40_000) + "\""))
                .is(202);
        service.awaitState("parked", "parked");

        Answer behind = Keyed.batch(
                service,
                Api.ids("k", 8).stream()
                        .map(id -> Keyed.message(id, "work.a", "k", "1"))
                        .toArray(String[]::new));
        Answer sizes = Keyed.batch(
                service,
                Keyed.message("large", "work.a", "other", "\"" + "x".repeat(80_000) + "\""),
                Keyed.message("small", "work.a", "other", "1"),
                Keyed.message("never-fits", "work.a", "second", "\"" + "x".repeat(200_000) + "\""),
                Keyed.message("after-it", "work.a", "second", "1"),
                Keyed.message("free", "work.a", "third", ScriptedListener.OK));

        assertThat(String.join(" ", behind.each("/results", "/status"))).isEqualTo("202 202 202 202 202 429 429 429");
        assertThat(behind.at("/results/5/detail")).contains("a parked message blocks this orderingKey");
        assertThat(sizes.each("/results", "/status")).containsExactly("429", "429", "413", "409", "202");
        service.awaitDelivery("free", "handled");
    }

    @Test
    void anExistingQueueIsRefusedWithTheStepsWhichLoseNothing() {
        rig.start(Rig.work()).close();
        Service service = rig.startUnready(Rig.work("ordered: true"));
        service.awaitAnswer(
                "/actuator/health/rabbit",
                health -> assertThat(health.text()).contains("was made with ordered: false", "delete the queue"));
        List<String> ids = Keyed.publish(service, "work.a", "k", 5, ScriptedListener.OK);
        steadily(ofMillis(500), () -> assertThat(rig.amqp().depth("work")).isZero());

        rig.amqp().delete("work");

        eventually(() -> assertThat(rig.effects().handled()).isEqualTo(ids));
        rig.startUnready(Rig.work())
                .awaitAnswer(
                        "/actuator/health/rabbit",
                        health -> assertThat(health.text()).contains("was made with ordered: true"));
    }

    @Test
    void anotherOwnersQueueNeedsASingleActiveConsumer() {
        rig.amqp().declare("work", Map.of());
        Service service = rig.startUnready(Rig.work("ordered: true, declare: false"));
        service.awaitAnswer(
                "/actuator/health/rabbit",
                health -> assertThat(health.text()).contains("lacks the argument x-single-active-consumer"));
        List<String> ids = Keyed.publish(service, "work.a", "k", 5, ScriptedListener.OK);

        rig.amqp().delete("work");
        rig.amqp().declare("work", Map.of("x-queue-type", "quorum", "x-single-active-consumer", true));

        eventually(() -> assertThat(rig.effects().handled()).isEqualTo(ids));
    }

    @Test
    @Tag("nightly")
    void tenThousandWaitBehindOneDeadLetterInASmallHeapAndFollowItsReplay() {
        ServiceProcess service = rig.launch(Rig.work("ordered: true, requeues: 0, retry-delays: []"));
        String padded = "{\"act\": \"fail\", \"padding\": \"" + "x".repeat(1000) + "\"}";
        List<String> ids = Keyed.publish(service, "work.a", "k", 10_001, padded);
        // One key goes one message at a time, so each wait is for progress and not for the whole.
        for (int number = 500; number <= 10_000; number += 500) {
            service.awaitState("k-" + number, "confirmed");
        }
        service.awaitValue("/api/blocked-keys", "/items/0/waiting", "10000");
        service.publish(Keyed.message("other", "work.a", "other", ScriptedListener.OK))
                .is(202);
        service.awaitDelivery("other", "handled");

        rig.effects().mend();
        service.post("/api/replays", "{\"source\": \"dead-letters\"}").is(202);

        for (int number = 500; number <= 10_000; number += 500) {
            service.awaitDelivery("k-" + number, "handled");
        }
        assertThat(rig.effects().handled().stream().skip(1)).isEqualTo(ids);
        Keyed.awaitNothingKeptForAnyKey(rig);
    }

    @Test
    void largeMessagesPastTheHeapsShareKeepTheirOrder() {
        Service service = rig.start(Rig.work("ordered: true") + "inbox: {max-bytes: 1MB}");
        service.pause("work");
        List<String> ids = Api.ids("k", 40);
        for (String id : ids) {
            String padding = "x".repeat(id.hashCode() % 3 == 0 ? 900_000 : 10);
            service.publish(Keyed.message(id, "work.a", "k", "{\"act\": \"ok\", \"padding\": \"" + padding + "\"}"))
                    .is(202);
        }
        service.awaitOutbox(0, 0);

        service.post("/api/queues/work/resume").is(200);

        eventually(() -> assertThat(rig.effects().handled()).isEqualTo(ids));
    }
}
