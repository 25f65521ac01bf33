package dev.waybill.order;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.message.OrderingKey;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Store;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One instance with four partitions, so that most records are found through a pointer, as on Redis Cluster. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OrderedQueueIT {
    @AutoClose
    private final Rig rig = new Rig();

    private final Receiver receiver = rig.receiver();
    private final Set<String> failing = ConcurrentHashMap.newKeySet();
    private Service service;

    @BeforeAll
    void start() {
        String common = "ordered: true, requeues: 1, retry-delays: [200ms], " + receiver.setting();
        service = rig.start(Rig.queues(Rig.queue("hold", common), Rig.queue("skip", common, "on-dead: skip"))
                + "outbox: {partitions: 4}\nexchanges: [{name: waybill}, {name: other}]");
        receiver.answer(call -> failing.contains(Objects.toString(call.id(), "no id")) ? 500 : 204);
    }

    @AfterEach
    void nothingIsLeft() {
        Keyed.awaitNothingKeptForAnyKey(rig);
    }

    @Test
    void aDeadLetterHoldsOnlyItsOwnKeyUntilItIsReplayed() {
        failing.add("held-0");
        Keyed.publish(service, "hold.a", "held", 4, "1");

        Answer blocked = service.awaitValue("/api/blocked-keys", "/items/0/waiting", "3");
        Keyed.awaitCalls(receiver, "free", Keyed.publish(service, "hold.a", "free", 20, "1"));
        service.publish("keyless", "hold.a", "1");
        service.awaitDelivery("keyless", "handled");

        assertThat(Keyed.calls(receiver, "held")).containsExactly("held-0", "held-0", "held-0");
        List<Receiver.Call> attempts = receiver.callsOf("held-0");
        assertThat(Duration.between(attempts.get(1).at(), attempts.get(2).at())).isGreaterThanOrEqualTo(ofMillis(199));
        assertThat(attempts.get(2).header("waybill-ordering-key")).isEqualTo("held");
        assertThat(Stream.of("orderingKey", "exchange", "queue", "blockedBy")
                        .map(field -> blocked.at("/items/0/" + field)))
                .containsExactly("held", "waybill", "hold", "held-0");
        assertThat(Instant.parse(blocked.at("/items/0/since")))
                .isAfter(attempts.get(0).at());
        assertThat(service.get("/api/blocked-keys?queue=skip").at("/items")).isEqualTo("[]");
        Answer waiting = service.awaitDelivery("held-2", "waiting");
        assertThat(waiting.at("/deliveries/0/blockedBy")).isEqualTo("held-0");
        assertThat(waiting.at("/orderingKey")).isEqualTo("held");
        Answer page = service.get("/api/messages?orderingKey=held&limit=3");
        assertThat(page.each("/items", "/id")).containsExactly("held-0", "held-1", "held-2");
        assertThat(service.get("/api/messages?orderingKey=held&cursor=" + page.at("/next"))
                        .each("/items", "/id"))
                .containsExactly("held-3");
        eventually(() -> assertThat(service.metric("waybill_blocked_keys{queue=\"hold\""))
                .isEqualTo(1));
        assertThat(service.get("/api/overview").at("/findings")).contains("1 ordering key is blocked at hold");
        assertThat(service.get("/api/queues").at("/items/0/inLine")).isEqualTo("4");

        failing.remove("held-0");
        service.post("/api/dead-letters/" + blocked.at("/items/0/deadLetterKey") + "/replay")
                .is(202);

        Keyed.awaitCalls(
                receiver, "held", List.of("held-0", "held-0", "held-0", "held-0", "held-1", "held-2", "held-3"));
        service.awaitDeadLetters(0);
    }

    @Test
    void aReplayThatFailsAgainHoldsTheKeyAgainAndADiscardFreesIt() {
        failing.add("again-0");
        Keyed.publish(service, "hold.a", "again", 2, "1");
        String letter = service.awaitDeadLetters(1).get(0);

        service.post("/api/dead-letters/" + letter + "/replay").is(202);
        service.awaitDeadLetters(1);
        assertThat(Keyed.calls(receiver, "again")).hasSize(6).containsOnly("again-0");
        service.delete("/api/dead-letters/" + letter).is(204);

        service.awaitDelivery("again-1", "handled");
        assertThat(receiver.callsOf("again-0")).hasSize(6);
    }

    @Test
    void withSkipTheKeyGoesOnAndAReplayComesLast() {
        failing.add("skipped-0");
        Keyed.publish(service, "skip.a", "skipped", 3, "1");
        service.awaitDelivery("skipped-2", "handled");

        failing.remove("skipped-0");
        service.post("/api/dead-letters/" + service.awaitDeadLetters(1).get(0) + "/replay")
                .is(202);

        Keyed.awaitCalls(
                receiver,
                "skipped",
                List.of("skipped-0", "skipped-0", "skipped-0", "skipped-1", "skipped-2", "skipped-0"));
    }

    @Test
    void aParkedMessageHoldsItsKeyOnItsOwnExchangeUntilItIsReplayedOrDiscarded() {
        service.publish(Keyed.message("parked-0", "nowhere.a", "parked", "1")).is(202);
        service.publish(Keyed.message("parked-1", "nowhere.b", "parked", "1")).is(202);
        Answer last = service.publish(Keyed.message("parked-2", "hold.a", "parked", "1"))
                .is(202);
        rig.amqp().run(channel -> channel.queueBind("hold", "other", "#"));
        service.post("/api/exchanges/other/messages?routingKey=a&id=elsewhere&orderingKey=parked", "text/plain", "x")
                .is(202);

        service.awaitDelivery("elsewhere", "handled");
        Answer blocked = service.awaitValue("/api/blocked-keys", "/items/0/blockedBy", "parked-0");
        assertThat(List.of(blocked.at("/items/0/queue"), blocked.at("/items/0/waiting")))
                .containsExactly("", "2");
        assertThat(last.at("/blockedBy")).isEqualTo("parked-0");
        assertThat(service.waybill("parked-1").at("/attempts")).isEqualTo("0");
        assertThat(service.get("/api/messages/parked-1/payload").text()).isEqualTo("1");

        service.delete("/api/messages/parked-0").is(204);
        service.awaitValue("/api/blocked-keys", "/items/0/blockedBy", "parked-1");
        assertThat(service.waybill("parked-2").at("/blockedBy")).isEqualTo("parked-1");
        rig.amqp().bind("hold", "nowhere.b");
        service.post("/api/messages/parked-1/replay").is(202);

        Keyed.awaitCalls(receiver, "parked", List.of("parked-1", "parked-2"));
    }

    @Test
    void anIdStandsForOneMessageWhicheverPartitionsItsKeysHave() {
        for (String id : Api.ids("unique", 8)) {
            service.publish(Keyed.message(id, "hold.a", "first", "1")).is(202);

            assertThat(service.publish(Keyed.message(id, "hold.a", "first", "1"))
                            .is(200)
                            .at("/orderingKey"))
                    .isEqualTo("first");
            service.publish(Api.message(id, "hold.a", "1")).isProblem(422, "orderingKey");
            service.publish("plain-" + id, "hold.a", "1");
            for (String key : Api.ids("another", 4)) {
                service.publish(Keyed.message(id, "hold.a", key, "1")).is(422);
                service.publish(Keyed.message("plain-" + id, "hold.a", key, "1"))
                        .is(422);
            }
        }
        Keyed.awaitCalls(receiver, "unique", Api.ids("unique", 8));
    }

    @Test
    void aPointerLastsAsLongAsItsRecord() {
        List<String> ids = Keyed.publish(service, "hold.a", "pointed", 12, "1");
        service.awaitDelivery("pointed-11", "handled");
        Partitions partitions = service.bean(Store.class).partitions();
        int home = partitions.of(new OrderingKey("waybill", "pointed").line());
        List<String> away = ids.stream().filter(id -> partitions.of(id) != home).toList();

        rig.redis().call("DEL", "%s:{%d}:m:%s".formatted(rig.name(), home, away.get(0)));
        away.forEach(id -> rig.redis()
                .call("ZADD", "%s:{%d}:pointer-checks".formatted(rig.name(), partitions.of(id)), "XX", 0, id));

        eventually(() -> assertThat(rig.keys()).doesNotContain("m:" + away.get(0)));
        away.stream().skip(1).forEach(id -> service.waybill(id).is(200));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            no-payload | {"routingKey": "hold.a", "orderingKey": "%s"}                                     | 400
            key-last   | {"colour": {"orderingKey": "x"}, "payload": [1], "orderingKey": "%s"}             | 400
            bad-header | {"headers": {"a": [], "orderingKey": "x"}, "payload": 1, "orderingKey": "%s"}     | 400
            taken-id   | {"id": "%s-0", "routingKey": "hold.a", "payload": 2, "orderingKey": "%1$s"}       | 422
            """)
    void aRefusedMessageOfABatchRefusesTheLaterOnesOfItsKey(String name, String bad, String status) {
        for (String form : List.of("array", "lines")) {
            String key = name + "." + form;
            String[] messages = {
                Keyed.message(key + "-0", "hold.a", key, "1"),
                bad.formatted(key),
                Keyed.message(key + "-2", "hold.a", key, "1"),
                Keyed.message("beside-" + key, "hold.a", "x", "1"),
                Keyed.message(key + "-4", "hold.a", key, "1")
            };

            Answer answer = form.equals("array")
                    ? Keyed.batch(service, messages)
                    : service.post("/api/batches", "application/x-ndjson", String.join("\n", messages));

            assertThat(answer.is(207).each("/results", "/status")).containsExactly("202", status, "409", "202", "409");
            assertThat(answer.at("/results/4/detail")).contains("earlier message with this orderingKey");
            service.waybill(key + "-2").is(404);
        }
    }

    @Test
    void aKnownMessageDoesNotHideTheGapBeforeIt() {
        String known = Keyed.message("gap-0", "hold.a", "gap", "1");

        Answer answer = Keyed.batch(
                service,
                known,
                Keyed.message("gap-0", "hold.a", "gap", "2"),
                known,
                Keyed.message("gap-3", "hold.a", "gap", "1"));

        assertThat(answer.each("/results", "/status")).containsExactly("202", "422", "200", "409");
    }

    @Test
    void theBrokersDeadLetterOfAMessageThatHasJoinedItsLineIsDropped() {
        failing.add("joined-0");
        Keyed.publish(service, "hold.a", "joined", 1, "1");
        BasicProperties second = keyed("joined-1", "joined");
        service.awaitDelivery("joined-0", "dead");
        rig.amqp().publish("hold.a", second, new byte[0]);
        String letter =
                service.awaitValue("/api/blocked-keys", "/items/0/waiting", "1").at("/items/0/deadLetterKey");
        Map<String, Object> origin = Map.of(
                "waybill-ordering-key",
                "joined",
                "waybill-queue",
                "hold",
                "waybill-exchange",
                "waybill",
                "waybill-routing-key",
                "hold.a");

        rig.amqp()
                .run(channel -> channel.basicPublish(
                        "",
                        rig.name() + ".dead-letters",
                        second.builder().headers(origin).build(),
                        new byte[0]));

        eventually(
                () -> assertThat(rig.amqp().depth(rig.name() + ".dead-letters")).isZero());
        steadily(ofMillis(500), () -> service.awaitDeadLetters(1));
        service.delete("/api/dead-letters/" + letter).is(204);
        eventually(() -> assertThat(receiver.callsOf("joined-1")).hasSize(1));
    }

    @Test
    void aBadKeyIsRefusedWithItsLimit() {
        service.publish(Keyed.message("bad", "hold.a", "", "1")).isProblem(400, "1 to 200 bytes");
        service.publish(Keyed.message("bad", "hold.a", "é".repeat(101), "1")).isProblem(400, "1 to 200 bytes", "202");
        service.publish(Keyed.message("bad", "hold.a", "\\ud800", "1")).isProblem(400, "orderingKey", "surrogate");
        service.publish("{\"routingKey\": \"a\", \"payload\": 1, \"orderingKey\": 17}")
                .isProblem(400, "orderingKey must be a string");
        service.publish("{\"routingKey\": \"a\", \"payload\": 1, \"orderingKey\": \"k\", \"delay\": \"1s\"}")
                .isProblem(400, "orderingKey", "delay");
        service.post("/api/exchanges/waybill/messages?routingKey=a&orderingKey=", "text/plain", "x")
                .isProblem(400, "1 to 200 bytes");
        service.get("/api/messages?orderingKey=").isProblem(400, "1 to 200 bytes");

        String odd = " {a} \\u0000\\n%" + "é".repeat(96);
        service.publish(Keyed.message("odd-key", "hold.a", odd, "1")).is(202);
        assertThat(service.awaitDelivery("odd-key", "handled").at("/orderingKey"))
                .isEqualTo(" {a} \0\n%" + "é".repeat(96));
    }

    @Test
    void anotherPublishersMessagesKeepTheirOrderWithOrWithoutIds() {
        failing.add("no id");
        for (Object key : List.of("foreign", "foreign".getBytes(UTF_8))) {
            rig.amqp().publish("hold.a", keyed(null, key), "same".getBytes(UTF_8));
        }
        for (String id : List.of("foreign-0", "foreign-1", "foreign-0", "foreign-2")) {
            rig.amqp().publish("hold.a", keyed(id, "foreign"), "1".getBytes(UTF_8));
        }
        String letter =
                service.awaitValue("/api/blocked-keys", "/items/0/waiting", "4").at("/items/0/deadLetterKey");
        assertThat(Keyed.calls(receiver, "foreign")).isEmpty();

        failing.remove("no id");
        service.post("/api/dead-letters/" + letter + "/replay").is(202);

        Keyed.awaitCalls(receiver, "foreign", Api.ids("foreign", 3));
        assertThat(receiver.calls().stream().filter(call -> call.id() == null)).hasSize(3 + 2);
    }

    private static BasicProperties keyed(String id, Object key) {
        return Amqp.withId(id)
                .builder()
                .userId("guest")
                .headers(Map.of("waybill-ordering-key", key))
                .build();
    }
}
