package dev.waybill.operations;

import static dev.waybill.rig.Patience.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Amqp;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** An operator's calls, made on one instance while another consumes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OperatingIT {
    private static final String ODD_NAME = "eu/50%;a\\b";

    @AutoClose
    private final Rig rig = new Rig();

    private final Receiver receiver = rig.receiver();
    private Api operator;
    private Api viewer;
    private Api other;

    @BeforeAll
    void start() {
        receiver.behave((call, exchange) -> {
            exchange.getResponseHeaders().add("X-Request", "r-17");
            exchange.getResponseHeaders().add("Set-Cookie", "private");
            exchange.sendResponseHeaders(
                    UTF_8.decode(call.body().duplicate()).toString().contains("good") ? 200 : 422, 0);
            exchange.getResponseBody().write("line one\nline two".getBytes(UTF_8));
        });
        String both = "{name: %s, bindings: [{exchange: waybill, routing-key: 'both.#'}], %s}";
        Function<String, String> settings = hook -> Rig.queues(
                        Rig.queue("work", "requeues: 0, retry-delays: []"),
                        both.formatted("hooked", hook),
                        both.formatted("beside", ""),
                        Rig.queue("bulk", hook),
                        "{name: '" + ODD_NAME + "'}")
                + "outbox: {partitions: 3}\npayload-retention: 1h\n" + Rig.TOKENS;
        Service plain = rig.startUnready(settings.apply(""));
        operator = plain.with("Authorization", "Bearer o-secret");
        viewer = plain.with("Authorization", "Bearer v-secret");
        other = rig.listening()
                .startUnready(settings.apply(receiver.setting()))
                .with("Authorization", "Bearer o-secret");
        operator.awaitTopology();
        other.awaitTopology();
    }

    @Test
    void aTraceReachesOperatorsOnly() {
        operator.publish("thrown", "work.a", ScriptedListener.FAIL);
        operator.publish("answered", "both.a", "1");

        assertThat(operator.get(letterOf("thrown")).at("/trace"))
                .startsWith(
                        "java.lang.IllegalStateException: scripted failure\n\tat dev.waybill.rig.ScriptedListener.handle(")
                .contains("frames that call the listener");
        assertThat(operator.get(letterOf("answered")).at("/trace"))
                .startsWith("HTTP 422")
                .containsIgnoringCase("x-request: r-17")
                .endsWith("line one\nline two")
                .doesNotContain("private");
        assertThat(viewer.get(letterOf("thrown")).is(200).text()).doesNotContain("ScriptedListener");
        viewer.get("/api/messages/thrown/payload").is(403);
        assertThat(operator.get("/api/messages/thrown/payload").text()).isEqualTo("{\"act\":\"fail\"}");
    }

    @Test
    void aMendedDeadLetterGoesOnlyToItsQueueAndEachWaybillNamesTheOther() {
        Tap beside = rig.amqp().tap("beside");
        operator.publish(
                        "{\"id\": \"bad\", \"routingKey\": \"both.x\", \"type\": \"t\", \"correlationId\": \"mended\", \"headers\": {\"a\": 1}, \"payload\": 1}")
                .is(202);
        String letter = letterOf("bad");
        operator.post(letter + "/replay", "{\"routingKey\": \"x\"}").isProblem(400, "routingKey is not a known field");
        operator.post(letter + "/replay", "{\"payload\": 1, \"payloadBase64\": \"\"}")
                .isProblem(400, "at most one");
        operator.post(letter + "/replay", "{\"headers\": {\"CC\": \"x\"}}").isProblem(400, "headers.CC");
        operator.post(letter + "/replay", "[]").isProblem(400, "JSON object");
        assertThat(operator.post(letter + "/replay", "application/x-www-form-urlencoded", " {}")
                        .is(202)
                        .at("/id"))
                .isEqualTo("bad");
        eventually(() -> assertThat(receiver.callsOf("bad")).hasSize(2));

        String copy = operator.post(letterOf("bad") + "/replay", "{\"payload\": {\"good\": 1.10}}")
                .is(202)
                .at("/id");

        assertThat(other.awaitDelivery(copy, "handled").at("/replaces")).isEqualTo("bad");
        Receiver.Call call = receiver.callsOf(copy).get(0);
        assertThat(UTF_8.decode(call.body()).toString()).isEqualTo("{\"good\":1.10}");
        assertThat(Stream.of("routing-key", "type", "header-a", "attempt").map(name -> call.header("waybill-" + name)))
                .containsExactly("both.x", "t", "1", "1");
        assertThat(operator.awaitDelivery("bad", "discarded").at("/replacedBy")).isEqualTo(copy);
        assertThat(operator.get("/api/messages?correlationId=mended").each("/items", "/id"))
                .containsExactly("bad", copy);
        operator.awaitState(copy, "confirmed");
        String again =
                "{\"source\": \"confirmed\", \"id\": \"%s\", \"exchange\": \"waybill\", \"header\": \"a:1\", \"toQueue\": \"beside\"}";
        Answer job = awaitDone(operator.post("/api/replays", again.formatted(copy)));
        assertThat(List.of(job.at("/leftOut/forAnotherQueue"), job.at("/replayed")))
                .containsExactly("1", "0");
        assertThat(beside.ids()).doesNotContain(copy);
        operator.post(letter + "/replay", "{\"payload\": 1}").is(404);
    }

    @Test
    void anotherPublishersMessageIsMendedWithItsTypedHeadersKept() {
        rig.amqp()
                .publish(
                        "both.a",
                        Amqp.withId(null)
                                .builder()
                                .type("foreign")
                                .contentType("text/plain; charset=ISO-8859-1")
                                .headers(Map.of("bytes", new byte[] {1}, "gone", 1, "tags", List.of("a")))
                                .build(),
                        new byte[] {0});
        String key = operator.awaitAnswer(
                        "/api/dead-letters?type=foreign",
                        found -> assertThat(found.at("/items/0/key")).isNotEmpty())
                .at("/items/0/key");

        String copy = operator.post(
                        "/api/dead-letters/" + key + "/replay",
                        "{\"payload\": \"good é\", \"headers\": {\"bytes\": \"AQ==\", \"tags\": [\"a\"], \"new\": true}}")
                .is(202)
                .at("/id");

        other.awaitDelivery(copy, "handled");
        Receiver.Call call = receiver.callsOf(copy).get(0);
        assertThat(Stream.of(
                                "Content-Type",
                                "Content-Encoding",
                                "waybill-header-gone",
                                "waybill-header-new",
                                "waybill-header-tags")
                        .map(call::header))
                .containsExactly("text/plain; charset=ISO-8859-1", null, null, "true", "[\"a\"]");
        assertThat(call.body().array()).isEqualTo("good é".getBytes(ISO_8859_1));
    }

    @Test
    void aMendedParkedMessageTakesTheOriginalsPlaceInItsKeysLine() {
        String message = "{\"id\": \"%s\", \"routingKey\": \"%s\", \"orderingKey\": \"k\", \"payload\": \"good\"}";
        operator.publish(message.formatted("stray", "nowhere")).is(202);
        operator.publish(message.formatted("behind", "nowhere.else")).is(202);
        operator.awaitState("stray", "parked");
        operator.post("/api/messages/behind/replay", "{\"payload\": 1}").isProblem(409, "pending");

        Answer copy = other.post("/api/messages/stray/replay", "{\"routingKey\": \"bulk.line\"}")
                .is(202);

        operator.awaitState("behind", "parked");
        operator.awaitDelivery(copy.at("/id"), "handled");
        assertThat(List.of(copy.at("/replaces"), copy.at("/orderingKey"), copy.at("/routingKey")))
                .containsExactly("stray", "k", "bulk.line");
        assertThat(operator.awaitState("stray", "discarded").at("/replacedBy")).isEqualTo(copy.at("/id"));
        assertThat(awaitDone(operator.post("/api/discards", "{\"source\": \"parked\", \"id\": \"behind\"}"))
                        .at("/discarded"))
                .isEqualTo("1");
    }

    @Test
    void filtersByTypeExchangeAndHeaderSelectForListsAndBulkActions() {
        for (int i = 0; i < 12; i++) {
            operator.publish(
                            "{\"id\": \"f-%d\", \"routingKey\": \"%s\", \"type\": \"f%d\", \"headers\": {\"pad\": \"%s\", \"tenant\": %s}, \"payload\": 1}"
                                    .formatted(
                                            i,
                                            i < 9 ? "bulk.f" : "unbound",
                                            i % 3,
                                            "x".repeat(i % 2 * 5000),
                                            i % 2 == 0 ? "17" : "\"a:b\""))
                    .is(202);
        }
        operator.awaitValue("/api/queues?queue=bulk", "/items/0/deadLetters", "9");
        operator.awaitState("f-9", "parked");
        operator.awaitState("f-11", "parked");
        // As the release 8328178 stored it.
        String key = letterOf("f-3").replaceFirst(".*/", "");
        rig.redis().call("HDEL", "%s:{%s}:l:%s".formatted(rig.name(), key.split("-", 2)[0], key), "type", "exchange");

        assertThat(ids("dead-letters?type=f0&exchange=waybill")).containsExactlyInAnyOrder("f-0", "f-3", "f-6");
        assertThat(ids("dead-letters?type=f0&header=tenant:%2017")).containsExactlyInAnyOrder("f-0", "f-6");
        assertThat(ids("dead-letters?type=f0&exchange=other")).isEmpty();
        assertThat(ids("messages?state=parked&header=tenant:a:b")).containsExactlyInAnyOrder("f-9", "f-11");
        assertThat(ids("messages?state=confirmed&type=f1&header=tenant:a:b")).containsExactlyInAnyOrder("f-1", "f-7");
        viewer.get("/api/dead-letters?header=tenant").isProblem(400, "a colon");
        operator.post("/api/discards", "{\"source\": \"dead-letters\", \"error\": \"\"}")
                .isProblem(400, "\"all\": true");
        operator.post("/api/discards", "{\"source\": \"confirmed\", \"all\": true}")
                .isProblem(400, "parked, dead-letters");

        Answer discard =
                awaitDone(operator.post("/api/discards", "{\"source\": \"dead-letters\", \"header\": \"tenant:17\"}"));
        Answer replay = awaitDone(other.post("/api/replays", "{\"source\": \"dead-letters\", \"queue\": \"bulk\"}"));

        assertThat(List.of(discard.at("/discarded"), replay.at("/replayed"))).containsExactly("5", "4");
        viewer.awaitValue("/api/replays/" + replay.at("/id"), "/died", "4");
        assertThat(ids("dead-letters?queue=bulk")).containsExactlyInAnyOrder("f-1", "f-3", "f-5", "f-7");
        assertThat(ids("discards")).contains(discard.at("/id")).doesNotContain(replay.at("/id"));
        viewer.get("/api/replays/" + discard.at("/id")).is(404);
    }

    @Test
    void confirmedMessagesAreSentAgainToOneQueuePastItsRepeatFilter() {
        operator.publishAll(Api.ids("again", 5), "bulk.again", "\"good\"");
        Api.ids("again", 5).forEach(id -> operator.awaitDelivery(id, "handled"));
        String body = "{\"source\": \"confirmed\", \"routingKey\": \"bulk.again\"%s}";
        operator.post("/api/replays", body.formatted("")).isProblem(400, "toQueue is missing");
        operator.post("/api/replays", body.formatted(", \"toQueue\": \"x\"")).isProblem(400, "waybill.queues");
        operator.post("/api/replays", "{\"source\": \"parked\", \"toQueue\": \"bulk\"}")
                .isProblem(400, "only for the source confirmed");

        for (int round = 2; round <= 3; round++) {
            assertThat(awaitDone(operator.post("/api/replays", body.formatted(", \"toQueue\": \"bulk\"")))
                            .at("/replayed"))
                    .isEqualTo("5");
            int calls = round;
            eventually(() -> assertThat(Api.ids("again", 5))
                    .allSatisfy(id -> assertThat(receiver.callsOf(id)).hasSize(calls)));
            Api.ids("again", 5).forEach(id -> operator.awaitDelivery(id, "handled"));
        }
        assertThat(receiver.callsOf("again-0").stream().map(call -> call.header("webhook-id")))
                .doesNotHaveDuplicates();
        assertThat(receiver.callsOf("again-0").stream()
                        .map(call -> call.header("waybill-accepted-at"))
                        .distinct())
                .hasSize(1);
    }

    @Test
    void oneInstanceSeesAndPausesWhatAnotherConsumes() {
        viewer.awaitValue("/api/queues?queue=work", "/items/0/consumer", "listener");
        assertThat(viewer.get("/api/queues").each("/items", "/consumer"))
                .containsExactly("listener", "webhook", "none", "webhook", "none");
        operator.publish("running", "work.a", ScriptedListener.HOLD);
        viewer.awaitValue("/api/queues?queue=work", "/items/0/held", "1");
        viewer.awaitValue("/api/messages/running", "/waitingFor", "in work, its handler to end");

        assertThat(operator.post("/api/queues/work/pause").at("/waitingFor")).contains("resume");
        rig.effects().release();
        viewer.awaitValue("/api/queues?queue=work", "/items/0/consumers", "0");
        other.publish("paused", "work.a", ScriptedListener.OK);
        other.awaitValue("/api/messages/paused", "/waitingFor", "in work, an operator to resume the queue");
        other.post("/api/queues/work/resume").is(200);

        assertThat(operator.awaitDelivery("paused", "handled").at("/waitingFor"))
                .isEmpty();
        String encoded = URLEncoder.encode(ODD_NAME, UTF_8);
        assertThat(operator.post("/api/queues/" + encoded + "/pause").is(200).at("/name"))
                .isEqualTo(ODD_NAME);
        viewer.post("/api/queues/" + encoded + "/resume").is(403);
        assertThat(operator.post("/api/queues/resume?queue=" + encoded).is(200).at("/paused"))
                .isEqualTo("false");
        viewer.get("/api/messages/paused%2Fpayload").is(400);
    }

    private String letterOf(String id) {
        return "/api/dead-letters/"
                + operator.awaitAnswer(
                                "/api/dead-letters?id=" + id,
                                found -> assertThat(found.at("/items/0/key")).isNotEmpty())
                        .at("/items/0/key");
    }

    private List<String> ids(String list) {
        return viewer.get("/api/" + list).is(200).each("/items", "/id");
    }

    private Answer awaitDone(Answer started) {
        return viewer.awaitValue(started.is(202).header("Location"), "/state", "done");
    }
}
