package dev.waybill.webhook;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.standardwebhooks.Webhook;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Crowd;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.net.http.HttpHeaders;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Delivery over HTTP. Each test has a queue of its own, and all share one receiver. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WebhookIT {
    private static final String SECRET =
            "whsec_" + Base64.getEncoder().encodeToString("thirty-two bytes for a test only".getBytes(UTF_8));

    @AutoClose
    private final Rig rig = new Rig();

    private final Receiver receiver = rig.receiver();
    private final Receiver bystander = rig.receiver();
    private final Service service = rig.start("queues: ["
            + String.join(
                    ", ",
                    Rig.queue("signed", "webhook: {url: '" + receiver.url() + "', secret: '" + SECRET + "'}"),
                    Rig.queue("failing", receiver.setting(), "requeues: 2", "retry-delays: [100ms, 200ms]"),
                    "{name: second, bindings: [{exchange: waybill, routing-key: 'failing.#'}], " + bystander.setting()
                            + "}",
                    Rig.queue("once", receiver.setting(), "requeues: 0", "retry-delays: []", "handler-timeout: 3s"),
                    Rig.queue("away", receiver.setting(), "requeues: 1", "retry-delays: [100ms]"))
            + "]");

    @Test
    void aCallCarriesTheMessageAndVerifiesWithTheStandardWebhooksLibrary() throws Exception {
        receiver.answer(call -> 200);

        service.publish("""
                {"id": "signed", "routingKey": "signed.\u00e9", "type": "order", "correlationId": "47 11", "contentType": "text/plain; charset=UTF-8",
                 "payload": "gr\u00fc\u00dfe", "headers": {"tenant id": "a\\r\\nb", "count": 2}}""").is(202);

        service.awaitDelivery("signed", "handled");
        Receiver.Call call = receiver.callsOf("signed").get(0);
        var headers = HttpHeaders.of(call.headers(), (name, value) -> true);
        var verifier = new Webhook(SECRET);
        verifier.verify("gr\u00fc\u00dfe", headers);
        assertThatThrownBy(() -> verifier.verify("other", headers)).hasMessageContaining("signature");
        assertThat(UTF_8.decode(call.body()).toString()).isEqualTo("gr\u00fc\u00dfe");
        assertThat(Stream.of(
                                "Content-Type",
                                "waybill-exchange",
                                "waybill-routing-key",
                                "waybill-attempt",
                                "waybill-type",
                                "waybill-correlation-id",
                                "waybill-header-tenant%20id",
                                "waybill-header-count",
                                "waybill-accepted-at")
                        .map(call::header))
                .containsExactly(
                        "text/plain; charset=UTF-8",
                        "waybill",
                        "signed.%C3%A9",
                        "1",
                        "order",
                        "47 11",
                        "a%0D%0Ab",
                        "2",
                        service.waybill("signed").at("/acceptedAt"));
    }

    @Test
    void a500IsCalledFiveTimesAndOnceMoreAfterAReplayThatNoOtherQueueSees() {
        receiver.answer(call -> 500);
        service.publish("five", "failing.a", "1");
        String key = service.awaitAnswer(
                        "/api/dead-letters?id=five",
                        page -> assertThat(page.at("/items/0/key")).isNotEmpty())
                .at("/items/0/key");
        assertThat(receiver.callsOf("five"))
                .extracting(call -> call.header("waybill-attempt"))
                .containsExactly("1", "2", "3", "4", "5");

        receiver.answer(call -> 204);
        List<Integer> statuses = Crowd.of(
                2,
                2,
                caller -> service.post("/api/dead-letters/" + key + "/replay").status());

        assertThat(statuses).containsOnlyOnce(202).isSubsetOf(202, 404, 409);
        Answer waybill = service.awaitDelivery("five", "handled");
        steadily(ofMillis(500), () -> assertThat(receiver.callsOf("five")).hasSize(6));
        assertThat(receiver.callsOf("five").stream()
                        .map(call -> call.header("webhook-id"))
                        .distinct())
                .hasSize(1);
        assertThat(bystander.calls()).hasSize(1);
        assertThat(waybill.each("/timeline", "/event"))
                .containsSubsequence("accepted", "failed", "failed", "failed", "failed", "dead", "replayed", "handled")
                .contains("confirmed");
    }

    @ParameterizedTest
    @CsvSource({"400, rejected", "413, rejected", "415, rejected", "422, rejected", "404, failed", "302, failed"})
    void anAnswerDecidesTheOutcomeAndNoRedirectIsFollowed(int status, String code) {
        receiver.behave((call, exchange) -> {
            exchange.getResponseHeaders().add("Location", receiver.url());
            exchange.sendResponseHeaders(status, -1);
        });

        service.publish("status-" + status, "once.a", "1");

        Answer waybill = service.awaitDelivery("status-" + status, "dead");
        assertThat(waybill.at("/deliveries/0/lastError/code")).isEqualTo(code);
        assertThat(waybill.at("/deliveries/0/lastError/detail")).contains("" + status);
        assertThat(receiver.callsOf("status-" + status)).hasSize(1);
    }

    @Test
    void anEndlessAnswerIsCutAndNoAnswerTimesOut() {
        CompletableFuture<Boolean> testOver = new CompletableFuture<>();
        receiver.behave((call, exchange) -> {
            if (call.id().equals("silent")) {
                testOver.join();
            }
            exchange.sendResponseHeaders(500, 0);
            while (!testOver.isDone()) {
                exchange.getResponseBody().write("why ".repeat(1000).getBytes(UTF_8));
            }
        });

        service.publishAll(List.of("endless", "silent"), "once.a", "1");

        assertThat(service.awaitDelivery("endless", "dead").at("/deliveries/0/lastError/detail"))
                .startsWith("the webhook answered 500 why why")
                .endsWith("…")
                .hasSize(498);
        assertThat(service.awaitDelivery("silent", "dead").at("/deliveries/0/lastError/code"))
                .isEqualTo("timeout");
        testOver.complete(true);
    }

    @Test
    void anOutageSpendsNoAttemptsAndIsProbedSlowlyWithDifferentMessages() {
        receiver.answer(call -> 503);
        service.publishAll(ids("away", 30), "away.a", "1");
        Supplier<List<String>> probes = () -> receiver.calls().stream()
                .map(Receiver.Call::id)
                .filter(id -> id.startsWith("away-"))
                .toList();

        eventually(() -> assertThat(Set.copyOf(probes.get())).hasSizeGreaterThan(4));
        steadily(ofSeconds(3), () -> assertThat(probes.get()).hasSizeLessThan(20));
        receiver.answer(call -> 200);

        for (String id : ids("away", 30)) {
            assertThat(service.awaitDelivery(id, "handled").at("/deliveries/0/attempts"))
                    .isEqualTo("1");
        }
    }

    @Test
    void retryAfterIsHonoured() {
        receiver.behave((call, exchange) -> {
            exchange.getResponseHeaders().add("Retry-After", "2");
            exchange.sendResponseHeaders(receiver.callsOf("later").size() == 1 ? 429 : 200, -1);
        });

        service.publish("later", "signed.a", "1");

        service.awaitDelivery("later", "handled");
        assertThat(receiver.callsOf("later").get(1).at())
                .isAfterOrEqualTo(receiver.callsOf("later").get(0).at().plusSeconds(2));
    }

    @Test
    void aMessageThatAloneGets503SpendsItsAttempts() {
        receiver.answer(call -> call.id().equals("cursed") ? 503 : 200);
        AtomicInteger others = new AtomicInteger();

        service.publish("cursed", "away.a", "1");

        eventually(() -> {
            service.publish("other-" + others.incrementAndGet(), "away.a", "1");
            assertThat(service.waybill("cursed").at("/deliveries/0/state")).isEqualTo("dead");
        });
    }
}
