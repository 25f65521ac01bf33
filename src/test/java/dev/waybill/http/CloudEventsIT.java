package dev.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

/** CloudEvents, from the raw route to a webhook and a plain consumer. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CloudEventsIT {
    private static final String ROUTE = "/api/exchanges/waybill/messages";
    private static final String STRUCTURED = "application/cloudevents+json; charset=utf-8";
    private static final String EVENT =
            "{\"specversion\": \"1.0\", \"source\": \"/shop\", \"type\": \"work.a\", \"id\": \"%s\"%s}";

    @AutoClose
    private final Rig rig = new Rig();

    private final Receiver receiver = rig.receiver();
    private Service service;
    private Tap tap;

    @BeforeAll
    void start() {
        service = rig.start(Rig.queues(
                Rig.queue("work", receiver.setting()),
                "{name: plain, bindings: [{exchange: waybill, routing-key: '#'}]}"));
        tap = rig.amqp().tap("plain");
    }

    @Test
    void aBinaryEventsAttributesTravelDecodedAndReachTheWebhookAsTheyCame() {
        Api sender = binary(Map.of(
                "ce-id",
                "b 1",
                "CE-Subject",
                "caf%C3%A9%20au%20lait",
                "ce-partitionkey",
                "order-1",
                "ce-share",
                "100% sure",
                "ce-source",
                "/a%20b"));

        Answer first = sender.post(ROUTE, "text/plain", "x").is(202);

        String id = first.at("/id");
        assertThat(sender.post(ROUTE, "text/plain", "x").is(200).at("/id")).isEqualTo(id);
        assertThat(List.of(first.at("/routingKey"), first.at("/type"), first.at("/orderingKey")))
                .containsExactly("work.a", "work.a", "order-1");
        assertThat(tap.awaitOne(id).getProperties().getHeaders().get("cloudEvents_subject"))
                .hasToString("café au lait");
        service.awaitDelivery(id, "handled");
        assertThat(receiver.callsOf(id))
                .singleElement()
                .satisfies(call -> assertThat(Stream.of("id", "subject", "share", "source", "specversion")
                                .map(name -> call.header("ce-" + name)))
                        .containsExactly("b 1", "caf%C3%A9%20au%20lait", "100% sure", "/a%20b", "1.0"));
        assertThat(binary(Map.of("ce-id", "b 1"))
                        .post(ROUTE, "text/plain", "x")
                        .is(202)
                        .at("/id"))
                .isNotEqualTo(id);
        assertThat(sender.post(ROUTE + "?id=mine", "text/plain", "x").is(202).at("/id"))
                .isEqualTo("mine");
    }

    @Test
    void aStructuredEventKeepsItsBytesAndABatchGivesEachItsResult() {
        String event = EVENT.formatted("s-1", ", \"data\": {\"n\": 1.10}, \"subject\": null");
        String id = service.post(ROUTE, STRUCTURED, event).is(202).at("/id");
        String keyed = ", \"partitionkey\": \"k\"";

        Answer batch = service.post(
                ROUTE,
                "application/cloudevents-batch+json",
                List.of(
                                EVENT.formatted("s-2", keyed),
                                EVENT.formatted("s-2", keyed),
                                EVENT.formatted("", keyed),
                                EVENT.formatted("s-3", keyed),
                                "7",
                                EVENT.formatted("s-4", ""))
                        .toString());

        assertThat(new String(tap.awaitOne(id).getBody(), UTF_8)).isEqualTo(event);
        assertThat(batch.is(207).each("/results", "/status")).containsExactly("202", "200", "400", "409", "400", "202");
        assertThat(tap.awaitOne(batch.at("/results/5/id")).getProperties().getContentType())
                .isEqualTo("application/cloudevents+json");
        String large = EVENT.formatted("s-5", ", \"data\": \"" + "x".repeat(1 << 20) + "\"" + keyed);
        assertThat(service.post(
                                ROUTE,
                                "application/cloudevents-batch+json",
                                List.of(large, EVENT.formatted("s-6", keyed)).toString())
                        .each("/results", "/status"))
                .containsExactly("413", "409");
        service.post(ROUTE + "?id=x", "application/cloudevents-batch+json", "[]")
                .isProblem(400, "id names one message");
        service.post(ROUTE, "application/cloudevents+xml", "<a/>").is(415);
    }

    @ParameterizedTest
    @CsvSource({
        "specversion, 0.3",
        "id, ''",
        "source, 'not a uri'",
        "type, ''",
        "time, yesterday",
        "dataschema, /relative",
        "subject, ''",
        "bad_name, x",
        "partitionkey, ''"
    })
    void anAttributeThatBreaksTheSpecificationIsNamedInBothModes(String name, String value) {
        Map<String, String> attributes =
                new HashMap<>(Map.of("specversion", "1.0", "id", "1", "source", "/shop", "type", "work.a"));
        attributes.put(name, value);

        binary(Map.of("ce-" + name, value)).post(ROUTE, "text/plain", "x").isProblem(400, "attribute " + name);
        service.post(ROUTE, STRUCTURED, JsonMapper.shared().writeValueAsString(attributes))
                .isProblem(400, "attribute " + name);
    }

    @Test
    void whatOnlyOneModeCanGetWrongIsNamedToo() {
        service.with("ce-id", "1").post(ROUTE, "text/plain", "x").isProblem(400, "specversion is missing");
        binary(Map.of("ce-subject", "%C0%A0")).post(ROUTE, "text/plain", "x").isProblem(400, "subject", "UTF-8");
        binary(Map.of("ce-subject", "a%0Ab"))
                .post(ROUTE, "text/plain", "x")
                .isProblem(400, "subject", "control character");
        binary(Map.of()).with("ce-id", "2").post(ROUTE, "text/plain", "x").isProblem(400, "id is given more than once");
        service.post(ROUTE, STRUCTURED, EVENT.formatted("1", ", \"rate\": 1.5")).isProblem(400, "attribute rate");
        service.post(ROUTE, STRUCTURED, EVENT.formatted("1", ", \"Upper\": 1")).isProblem(400, "attribute Upper");
        service.post(ROUTE, STRUCTURED, EVENT.formatted("1", ", \"data_base64\": 5"))
                .isProblem(400, "data_base64");
        service.post(ROUTE, STRUCTURED, EVENT.formatted("1", ", \"data\": 1, \"data_base64\": \"\""))
                .isProblem(400, "only one of");
        service.post(ROUTE, STRUCTURED, "").isProblem(400, "JSON object");
    }

    @Test
    void aRequestWithARoutingKeyIsOneMessageWhateverItsHeadersSay() {
        Answer broken = binary(Map.of("ce-specversion", "9", "ce-partitionkey", "k"))
                .post(ROUTE + "?routingKey=other&id=as-is", "text/plain", "x")
                .is(202);
        String batch = service.post(ROUTE + "?routingKey=other", "application/cloudevents-batch+json", "[1, 2]")
                .is(202)
                .at("/id");

        assertThat(List.of(broken.at("/routingKey"), broken.at("/orderingKey"), broken.at("/type")))
                .containsExactly("other", "", "");
        assertThat(tap.awaitOne("as-is").getProperties().getHeaders().get("cloudEvents_specversion"))
                .hasToString("9");
        assertThat(new String(tap.awaitOne(batch).getBody(), UTF_8)).isEqualTo("[1, 2]");
    }

    private Api binary(Map<String, String> changed) {
        Map<String, String> headers =
                new HashMap<>(Map.of("ce-specversion", "1.0", "ce-id", "1", "ce-source", "/shop", "ce-type", "work.a"));
        headers.putAll(changed);
        return service.with(headers.entrySet().stream()
                .flatMap(header -> Stream.of(header.getKey(), header.getValue()))
                .toArray(String[]::new));
    }
}
