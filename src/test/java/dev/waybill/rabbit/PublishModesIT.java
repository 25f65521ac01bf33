package dev.waybill.rabbit;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Api.message;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Crowd;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import dev.waybill.servers.TcpProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The one contract that all four ways to publish keep. */
@ParameterizedClass
@ValueSource(strings = {"correlated", "batch", "single", "transaction"})
@Order(1)
@Execution(ExecutionMode.CONCURRENT)
class PublishModesIT {
    @AutoClose
    private final Rig rig = new Rig();

    PublishModesIT(String mode) {
        rig.set("waybill.publish.mode", mode).set("waybill.publish.max-attempts", 2);
    }

    @Test
    void aReturnedMessageIsNeverConfirmedAndArrivesOnceItIsBoundAndReplayed() {
        Service service = rig.start(Rig.work());
        Tap queue = rig.amqp().tap("work");

        Crowd.of(
                32,
                2000,
                n -> service.publish(message(
                                (n % 2 == 0 ? "good-" : "lost-") + n / 2, n % 2 == 0 ? "work.a" : "nowhere", "1"))
                        .is(202));

        service.awaitOutbox(0, 1000);
        queue.awaitExactly(ids("good", 1000));
        assertThat(service.metric("waybill_verdicts_total{kind=\"confirmed\"}")).isEqualTo(1000);
        assertThat(service.post(
                                "/api/replays",
                                "{\"source\": \"parked\", \"error\": \"unroutable\", \"routingKey\": \"nowhere\", \"dryRun\": true}")
                        .at("/matched"))
                .isEqualTo("1000");

        rig.amqp().bind("work", "nowhere");
        service.post("/api/messages/lost-0/replay").is(202);
        service.post("/api/replays", "{\"source\": \"parked\", \"perSecond\": 100000}")
                .is(202);

        service.awaitOutbox(0, 0);
        queue.awaitExactly(Stream.concat(ids("good", 1000).stream(), ids("lost", 1000).stream())
                .toList());
        assertThat(service.outbox().at("/bytes")).isEqualTo("0");
    }

    @Test
    void eachMessageThatTheBrokerWillNotHaveGetsItsOwnVerdictAndHarmsNoOther() {
        rig.amqp().run(channel -> channel.exchangeDeclare("theirs", "topic", true));
        Service service = rig.start(
                Rig.work() + "exchanges: [{name: waybill}, {name: theirs, declare: false}]\nlimits: {payload: 3MB}");
        rig.amqp().declare("full", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
        rig.amqp().bind("full", "full");
        rig.amqp().run(channel -> channel.exchangeDelete("theirs"));
        List<String> batch = new ArrayList<>();
        for (int n = 0; n < 200; n++) {
            batch.add(message("good-" + n, "work.a", "1"));
            if (n % 50 == 25) {
                batch.add("{\"id\": \"gone-%d\", \"exchange\": \"theirs\", \"routingKey\": \"a\", \"payload\": 1}"
                        .formatted(n / 50));
            }
        }
        batch.add(60, message("nacked", "full", "1"));
        batch.add(120, message("huge", "work.a", '"' + "x".repeat(Rig.BROKER_LIMIT) + '"'));

        service.post("/api/batches", "application/x-ndjson", String.join("\n", batch))
                .is(200);

        service.awaitOutbox(0, 6);
        for (String id : ids("gone", 4)) {
            assertParked(service, id, "refused", "NOT_FOUND");
        }
        assertParked(service, "nacked", "nacked", "nack");
        assertParked(service, "huge", "refused", "message size");
        rig.amqp().tap("work").awaitAll(ids("good", 200));
        assertThat(ids("good", 200))
                .allSatisfy(id -> assertThat(service.waybill(id).each("/timeline", "/event"))
                        .containsExactly("accepted", "confirmed"));
    }

    @Test
    void aLostConnectionSpendsNoAttemptAndAnAlternateExchangeCountsAsRouted() {
        TcpProxy broker = rig.brokerProxy();
        Service service = rig.start("""
                exchanges: [{name: waybill, alternate-exchange: rest}, {name: rest, type: fanout}]
                queues: [{name: rest, bindings: [{exchange: rest}]}]""");
        service.with("Prefer", "wait=30").publish(message("first", "a", "1")).is(201);

        broker.stallRequests();
        service.publishAll(ids("cut", 100), "a", "1");
        broker.refuse();
        service.awaitBroker("disconnected");
        broker.heal();

        service.awaitOutbox(0, 0);
        rig.amqp().tap("rest").awaitAll(ids("cut", 100));
        assertThat(ids("cut", 100))
                .allSatisfy(
                        id -> assertThat(service.waybill(id).at("/attempts")).isEqualTo("1"));
    }

    private static void assertParked(Service service, String id, String code, String words) {
        Answer waybill = service.waybill(id);
        assertThat(List.of(waybill.at("/state"), waybill.at("/attempts"), waybill.at("/lastError/code")))
                .as(waybill::toString)
                .containsExactly("parked", "2", code);
        assertThat(waybill.at("/lastError/detail")).contains(words);
    }
}
