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
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queues that exist already, with arguments by which they drop messages. Each test has a queue of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LossyQueuesIT {
    private static final Map<String, Map<String, Object>> OWNED_ELSEWHERE = Map.of(
            "ttl", classic("x-message-ttl", 2000),
            "quorum-ttl", Map.of("x-queue-type", "quorum", "x-dead-letter-exchange", "7", "x-message-ttl", 2000),
            "expires", classic("x-expires", 600_000),
            "length", classic("x-max-length", 100),
            "bytes", Map.of("x-queue-type", "quorum", "x-max-length-bytes", 100_000),
            "limit", Map.of("x-queue-type", "quorum", "x-delivery-limit", 2),
            "stream", Map.of("x-queue-type", "stream"),
            "refusing", Map.of("x-max-length", 100, "x-overflow", "reject-publish", "x-single-active-consumer", true));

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

    @ParameterizedTest
    @CsvSource({
        "ttl, x-message-ttl 2000",
        "quorum-ttl, x-message-ttl 2000",
        "expires, x-expires 600000",
        "length, x-max-length 100",
        "bytes, x-max-length-bytes 100000",
        "limit, delivery-limit of 2",
        "stream, is a stream",
        "temporary, is auto-delete",
        "transient, is not durable"
    })
    void aConsumedQueueOfAnotherOwnerGetsNothingWhileItWouldDropIt(String queue, String cause) {
        assertHeld(queue, cause, "accept-loss");
    }

    @ParameterizedTest
    @ValueSource(strings = {"refusing", "meant", "unconsumed"})
    void aQueueThatDropsNothingOrWhoseLossesAreItsOwnersAffairGetsItsMessages(String queue) {
        service.publish(queue, queue + ".a", "1");

        service.awaitState(queue, "confirmed");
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
        rig.amqp().run(channel -> channel.queueDeclare("temporary", true, false, true, Map.of()));
        rig.amqp().run(channel -> channel.queueDeclare("transient", false, false, false, Map.of()));
        String foreign = "declare: false, retry-delays: []";
        Stream<String> lossy = Stream.concat(OWNED_ELSEWHERE.keySet().stream(), Stream.of("temporary", "transient"))
                .map(name -> Rig.queue(name, foreign, receiver.setting()));
        Stream<String> others = Stream.of(
                Rig.queue("own", "retry-delays: []", receiver.setting()),
                Rig.queue("meant", foreign, "accept-loss: true", receiver.setting()),
                Rig.queue("unconsumed", foreign));
        return rig.startUnready("exchanges: [{name: waybill}, {name: front, alternate-exchange: waybill}]\n"
                + Rig.queues(Stream.concat(lossy, others).toArray(String[]::new)));
    }

    private static Map<String, Object> classic(String argument, int value) {
        return Map.of("x-queue-type", "classic", argument, value);
    }
}
