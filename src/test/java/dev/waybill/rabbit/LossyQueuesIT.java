package dev.waybill.rabbit;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queues that exist already, with arguments by which they drop messages. Each test has a queue of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LossyQueuesIT {
    private static final Map<String, Map<String, Object>> OWNED_ELSEWHERE = Map.of(
            "ttl", classic("x-message-ttl", 1),
            "quorum-ttl", Map.of("x-queue-type", "quorum", "x-dead-letter-exchange", "7", "x-message-ttl", 1),
            "length", classic("x-max-length", 0),
            "bytes", classic("x-max-length-bytes", 0));

    @AutoClose
    private final Rig rig = new Rig();

    private final Receiver receiver = rig.receiver();
    private final Service service = start();

    @Test
    void nothingIsConfirmedIntoAQueueThatWasRefusedAndItsMessagesArriveOnceItIsMended() {
        assertHeld("own", "x-message-ttl", "Drain and delete it");
        service.publish(
                        "{\"id\": \"falls-through\", \"exchange\": \"front\", \"routingKey\": \"own.a\", \"payload\": 1}")
                .is(202);
        service.awaitAnswer(
                "/api/messages/falls-through",
                waybill -> assertThat(waybill.at("/waitingFor")).contains("x-message-ttl"));
        steadily(
                ofMillis(500),
                () -> assertThat(service.waybill("falls-through").at("/state")).isEqualTo("pending"));

        rig.amqp().delete("own");

        assertThat(service.awaitDelivery("own", "handled").at("/attempts")).isEqualTo("1");
        service.awaitDelivery("falls-through", "handled");
    }

    @Test
    void whatAConsumedQueueOfAnotherOwnerDropsIsMissed() {
        for (String queue : OWNED_ELSEWHERE.keySet()) {
            service.pause(queue);
            service.publish(queue, queue + ".a", "1");
            service.awaitState(queue, "confirmed");
            eventually(() -> assertThat(rig.amqp().depth(queue)).isZero());
            service.post("/api/queues/" + queue + "/resume").is(200);
        }

        OWNED_ELSEWHERE
                .keySet()
                .forEach(id -> service.awaitValue("/api/messages/" + id, "/deliveries/0/lastError/code", "missing"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"meant", "unconsumed"})
    void aQueueWhoseLossesAreItsOwnersAffairGetsItsMessagesUnwatched(String queue) {
        service.publish(queue, queue + ".a", "1");

        assertThat(service.awaitState(queue, "confirmed").at("/notWatched")).contains("no watched queue");
        assertThat(service.get("/actuator/health").at("/components/rabbit/details/queue " + queue))
                .isEmpty();
    }

    private void assertHeld(String queue, String cause, String cure) {
        service.awaitAnswer(
                "/actuator/health",
                health -> assertThat(health.at("/components/rabbit/details/queue " + queue))
                        .contains(cause, cure));
        double held = service.metric("waybill_verdicts_total{kind=\"held\"}");
        service.publish(queue, queue + ".a", "1");
        service.publish("after-" + queue, "meant.a", "1");

        service.awaitState("after-" + queue, "confirmed");
        assertThat(service.metric("waybill_verdicts_total{kind=\"held\"}")).isGreaterThan(held);
        assertThat(service.waybill(queue).at("/state")).isEqualTo("pending");
        assertThat(service.waybill(queue).at("/attempts")).isEqualTo("0");
        assertThat(service.get("/api/overview").json().path("findings")).anySatisfy(finding -> {
            assertThat(finding.path("problem").asString()).contains("queue " + queue, cause);
            assertThat(finding.path("cure").asString()).contains(cure);
        });
        eventually(
                () -> assertThat(Service.log()).containsPattern("ERROR.*queue " + queue + ".*" + cause + ".*" + cure));
    }

    private Service start() {
        OWNED_ELSEWHERE.forEach(rig.amqp()::declare);
        List.of("own", "meant", "unconsumed").forEach(name -> rig.amqp().declare(name, classic("x-message-ttl", 2000)));

        String foreign = "declare: false, retry-delays: []";
        Stream<String> lossy =
                OWNED_ELSEWHERE.keySet().stream().map(name -> Rig.queue(name, foreign, receiver.setting()));
        Stream<String> others = Stream.of(
                Rig.queue("own", "retry-delays: []", receiver.setting()),
                Rig.queue("meant", foreign, "accept-loss: true", receiver.setting()),
                Rig.queue("unconsumed", foreign));
        return rig.startUnready(
                "outbox: {missing-after: 2s}\nexchanges: [{name: waybill}, {name: front, alternate-exchange: waybill}]\n"
                        + Rig.queues(Stream.concat(lossy, others).toArray(String[]::new)));
    }

    private static Map<String, Object> classic(String argument, int value) {
        return Map.of("x-queue-type", "classic", argument, value);
    }
}
