package dev.waybill.http;

import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.steadily;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The contract of the routes that publish. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PublishIT {
    @AutoClose
    private final Rig rig = new Rig();

    private final Service service = rig.start(Rig.work() + "limits: {headers: 1000, header-bytes: 96KB}");
    private final Tap queue = rig.amqp().tap("work");

    @Test
    void aMessageIsStoredConfirmedAndArrivesAsItWasGiven() {
        Answer answer = service.publish("""
                {"routingKey": "work.a", "payload": {"z": 1.10, "a": [ 12345678901234567890123, 1e400 ]},
                 "headers": {"text": "é", "count": 7, "share": 0.5, "flag": true},
                 "type": "kind", "correlationId": "4711", "replyTo": "back"}""").is(202);
        String id = answer.at("/id");

        assertThat(answer.header("Location")).isEqualTo("/api/messages/" + id);
        assertThat(answer.at("/state")).isEqualTo("pending");
        assertThat(UUID.fromString(id).version()).isEqualTo(7);
        assertThat(service.awaitState(id, "confirmed").each("/timeline", "/event"))
                .containsExactly("accepted", "confirmed");
        Delivery arrived = queue.awaitOne(id);
        assertThat(arrived.getBody()).asString(UTF_8).isEqualTo("{\"z\":1.10,\"a\":[12345678901234567890123,1e400]}");
        assertThat(arrived.getProperties())
                .extracting("deliveryMode", "contentType", "type", "correlationId", "replyTo")
                .containsExactly(2, "application/json", "kind", "4711", "back");
        assertThat(arrived.getProperties().getHeaders())
                .containsEntry("count", 7L)
                .containsEntry("share", 0.5)
                .containsEntry("flag", true)
                .extractingByKey("text")
                .hasToString("é");
        service.get("/api/messages/" + id + "/payload").isProblem(404, "confirmed");
    }

    @Test
    void anIdIsAcceptedOnceAndKeepsItsContent() {
        service.publish("once", "work.a", "{\"a\": 1}");
        service.awaitState("once", "confirmed");

        Answer again = service.with("Idempotency-Key", "\"once\"")
                .publish("{\"routingKey\": \"work.a\", \"payload\": { \"a\":1 }}");

        assertThat(again.is(200).at("/state")).isEqualTo("confirmed");
        service.publish(message("once", "work.a", "{\"a\": 2}")).isProblem(422, "once");
        service.publish(message("once", "work.b", "{\"a\": 1}")).isProblem(422, "once");
        queue.awaitOne("once");
        steadily(ofMillis(300), () -> assertThat(queue.ids()).containsOnlyOnce("once"));
    }

    @Test
    void anIdWithEveryAllowedCharacterCanBeLookedUp() {
        String id = "a.b_c:d@e=f+g~h-" + "x".repeat(184);
        String location = service.publish(message(id, "work.a", "1")).is(202).header("Location");

        assertThat(service.get(location).is(200).at("/id")).isEqualTo(id);
        assertThat(service.get("/actuator/outbox/" + id).is(200).at("/id")).isEqualTo(id);
        service.waybill("nobody").isProblem(404, "nobody");
        service.get("/actuator/outbox/nobody").isProblem(404, "nobody");
    }

    /** Either would make the client throw or the broker close the channel, and so spoil other verdicts. */
    @Test
    void whatAmqpCannotCarryIsRefusedAndHarmsNoOtherMessage() {
        service.publish(message("long", "é".repeat(128), "1")).isProblem(400, "routingKey", "255");
        service.publish("{\"id\": \"cc\", \"routingKey\": \"work.a\", \"payload\": 1, \"headers\": {\"CC\": \"x\"}}")
                .isProblem(400, "headers.CC");
        service.publish("after", "work." + "x".repeat(250), "1");
        service.publish("after-unroutable", "nowhere", "1");

        service.waybill("long").is(404);
        service.waybill("cc").is(404);
        assertThat(service.awaitState("after", "confirmed").at("/attempts")).isEqualTo("1");
        assertThat(service.awaitState("after-unroutable", "parked").at("/lastError/code"))
                .isEqualTo("unroutable");
    }

    @Test
    void directReplyToIsRefusedOnEveryRoute() {
        String direct =
                "{\"id\": \"direct\", \"routingKey\": \"work.a\", \"payload\": 1, \"replyTo\": \"amq.rabbitmq.reply-to\"}";

        service.publish(direct).isProblem(400, "replyTo");
        service.post("/api/exchanges/waybill/messages?routingKey=work.a&id=direct&replyTo=amq.rabbitmq.reply-to", "1")
                .isProblem(400, "replyTo");
        for (Answer batch : List.of(
                service.post("/api/batches", "[" + direct + "]"),
                service.post("/api/batches", "application/x-ndjson", direct))) {
            assertThat(batch.is(207).at("/results/0/status")).isEqualTo("400");
            assertThat(batch.at("/results/0/detail")).contains("replyTo");
        }
        service.waybill("direct").is(404);
    }

    @Test
    void whatOnlyLooksAsIfTheBrokerWouldRefuseItIsConfirmed() {
        // Numbers take more room in a frame than they count for, and 1,000 names of 97 bytes fill 96 KiB.
        String fullestHeaders = IntStream.range(0, 1000)
                .mapToObj("\"%097d\": 1"::formatted)
                .collect(joining(",", "\"headers\": {", "}"));
        String longest = "x".repeat(255);

        for (String fields : List.of(
                "\"replyTo\": \"amq.rabbitmq.reply-to.g1h2\"",
                "\"replyTo\": \"AMQ.RABBITMQ.REPLY-TO\"",
                "\"headers\": {\"x-cc\": 1, \"x-priority\": \"high\", \"expiration\": -1, \"\\u0000\": 4.9e-324}",
                "%s, \"type\": \"%s\", \"correlationId\": \"%2$s\", \"replyTo\": \"%2$s\""
                        .formatted(fullestHeaders, longest))) {
            service.with("Prefer", "wait=30")
                    .publish("{\"routingKey\": \"work.*.#..\\u0000\", \"payload\": 1, " + fields + "}")
                    .is(201);
        }
    }

    @Test
    void aWrongMediaTypeSaysWhichHeaderToAdd() {
        String body = message("form", "work.a", "1");

        // What curl -d sends by itself.
        service.post("/api/messages", "application/x-www-form-urlencoded", body)
                .isProblem(415, "'Content-Type: application/json'");
        service.post("/api/messages", null, body).isProblem(415, "missing", "'Content-Type: application/json'");
        service.post("/api/batches", "text/plain", body).isProblem(415, "application/x-ndjson");
        service.post("/api/messages", "application/json; charset=ISO-8859-1", body)
                .isProblem(415, "UTF-8");
        service.waybill("form").is(404);
    }

    @Test
    void bodiesAsPeopleSaveThemAreTheSameAsCleanOnes() {
        String one = message("saved-1", "work.a", "{\"a\": \"é\"}");
        String two = message("saved-2", "work.a", "2");
        service.post("/api/batches", "application/x-ndjson", one + "\n" + two + "\n")
                .is(200);

        // A 200 for a known id shows that the content is the same.
        service.post(
                        "/api/messages",
                        "Application/JSON; charset=UTF-8",
                        "\uFEFF\r\n" + one.replace(", ", ",\r\n") + "\r\n\r\n")
                .is(200);
        assertThat(service.post("/api/batches", "Application/X-NDJSON", "\uFEFF" + one + "\r\n\r\n \r\n" + two)
                        .is(200)
                        .each("/results", "/status"))
                .containsExactly("200", "200");
        assertThat(service.post("/api/batches", "\uFEFF[\r\n" + one + ",\r\n\r\n" + two + "]")
                        .is(200)
                        .each("/results", "/status"))
                .containsExactly("200", "200");
    }

    @Test
    void aBatchAnswersForEachMessageInOrder() {
        Answer answer = service.post(
                        "/api/batches",
                        "[%s, {\"payload\": {\"a\": [1]}}, %s, %s, 7]"
                                .formatted(
                                        message("b-1", "work.a", "1"),
                                        message("b-1", "work.a", "1"),
                                        message("b-1", "work.a", "2")))
                .is(207);

        assertThat(answer.each("/results", "/status")).containsExactly("202", "400", "200", "422", "400");
        assertThat(answer.at("/results/1/detail")).contains("routingKey");
        assertThat(List.of(answer.at("/accepted"), answer.at("/rejected"))).containsExactly("2", "3");
        queue.awaitOne("b-1");
    }

    @Test
    void aBatchThatIsTooLongOrBrokenStoresNothing() {
        String line = message("never", "work.a", "1");

        service.post("/api/batches", "application/x-ndjson", (line + "\n").repeat(1001))
                .isProblem(413, "1000");
        service.post("/api/batches", "[" + line + ", {").isProblem(400, "JSON");
        service.post("/api/batches", "application/x-ndjson", "[\n  " + line + "\n]")
                .isProblem(400, "JSON array", "application/json");
        service.waybill("never").is(404);
    }

    @Test
    void aRawBodyIsTakenAsItIs() {
        String form = "application/x-www-form-urlencoded";
        service.post("/api/exchanges/waybill/messages?routingKey=work.raw&id=raw", form, "a=%zz& b\r\n")
                .is(202);

        Delivery arrived = queue.awaitOne("raw");
        assertThat(arrived.getBody()).asString(UTF_8).isEqualTo("a=%zz& b\r\n");
        assertThat(arrived.getProperties().getContentType()).isEqualTo(form);
        service.post("/api/exchanges/other/messages?routingKey=a", "text/plain", "a")
                .isProblem(400, "exchange", "waybill");
        service.post("/api/exchanges/waybill/messages?routingkey=a", "text/plain", "a")
                .isProblem(400, "routingkey", "routingKey");
        service.post("/api/exchanges/waybill/messages?routingKey=a", "text/plain", "a".repeat((1 << 20) + 1))
                .isProblem(413, "1048576");
    }

    @Test
    void preferWaitHoldsTheAnswerUntilTheFirstVerdict() {
        Api waiting = service.with("Prefer", "wait=30");

        assertThat(waiting.publish(message("w-1", "work.a", "1")).is(201).at("/state"))
                .isEqualTo("confirmed");
        assertThat(waiting.publish(message("w-2", "nowhere", "1")).is(202).at("/lastError/code"))
                .isEqualTo("unroutable");
        assertThat(waiting.publish(message("w-1", "work.a", "1")).is(200).at("/state"))
                .isEqualTo("confirmed");
    }

    @Test
    void aDelayedMessageIsNotSentBeforeItsTime() {
        Answer answer = service.publish(
                        "{\"id\": \"soon\", \"routingKey\": \"work.a\", \"payload\": 1, \"delay\": \"PT1S\"}")
                .is(202);
        Instant due = Instant.parse(answer.at("/acceptedAt")).plusSeconds(1);

        assertThat(answer.at("/state")).isEqualTo("scheduled");
        assertThat(Instant.parse(answer.at("/nextAttemptAt"))).isEqualTo(due);
        Answer sent = service.awaitState("soon", "confirmed");
        assertThat(sent.each("/timeline", "/event")).containsExactly("accepted", "due", "confirmed");
        assertThat(Instant.parse(sent.at("/timeline/1/at"))).isAfterOrEqualTo(due);
    }

    @Test
    void aScheduledMessageCanBeListedReadAndDiscarded() {
        OffsetDateTime tomorrow =
                OffsetDateTime.now(ZoneOffset.ofHours(2)).plusDays(1).withNano(0);
        service.publish(
                        "{\"id\": \"later\", \"routingKey\": \"work.later\", \"payload\": \"<b>\", \"contentType\": \"text/html\", \"deliverAt\": \"%s\"}"
                                .formatted(tomorrow))
                .is(202);

        Answer listed = service.get("/api/messages?state=Scheduled&routingKey=work.later");
        assertThat(listed.each("/items", "/nextAttemptAt"))
                .containsExactly(tomorrow.toInstant().toString());
        Answer payload = service.get("/api/messages/later/payload");
        assertThat(payload.text()).isEqualTo("<b>");
        assertThat(payload.header("Content-Type")).isEqualTo("application/octet-stream");
        assertThat(payload.header("Content-Disposition")).startsWith("attachment");
        service.post("/api/messages/later/replay").isProblem(409, "scheduled");
        service.delete("/api/messages/later").is(204);
        service.delete("/api/messages/later").isProblem(409, "discarded");
        assertThat(service.get("/api/messages?state=scheduled&routingKey=work.later")
                        .at("/items"))
                .isEqualTo("[]");
    }

    @Test
    void messagesInAnyStateAreFoundByCorrelationId() {
        for (String key : List.of("work.a", "nowhere")) {
            service.publish(
                            "{\"id\": \"c-%s\", \"routingKey\": \"%1$s\", \"payload\": 1, \"correlationId\": \"order {1} é\"}"
                                    .formatted(key))
                    .is(202);
        }
        service.awaitState("c-work.a", "confirmed");
        service.awaitState("c-nowhere", "parked");

        String path = "/api/messages?correlationId=order+%7B1%7D+%C3%A9";
        assertThat(service.get(path).each("/items", "/id")).containsExactlyInAnyOrder("c-work.a", "c-nowhere");
        assertThat(service.get(path + "&state=parked").each("/items", "/id")).containsExactly("c-nowhere");
        assertThat(service.get("/api/messages?correlationId=order").at("/items"))
                .isEqualTo("[]");
    }

    @ParameterizedTest
    @CsvSource({
        "/api/messages?state=parked&colour=red, colour",
        "/api/messages?state=parked&cursor=abc, cursor",
        "/api/messages?state=discarded, state",
        "/api/messages, state",
        "/api/dead-letters?since=yesterday, since",
        "/api/dead-letters?until=2030-01-01T00:00:00, until",
        "/api/dead-letters?limit=501, limit",
        "/api/dead-letters?queue=a&queue=b, queue",
        "/api/queues?cursor=x, cursor",
        "/api/replays?cursor=-, cursor"
    })
    void aBadQueryIsRefusedByName(String path, String name) {
        service.get(path).isProblem(400, name);
    }
}
