package dev.waybill.listener;

import static dev.waybill.rig.Patience.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Amqp;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.net.http.HttpRequest;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.http.MediaType;
import org.springframework.messaging.handler.annotation.Header;
import tools.jackson.databind.json.JsonMapper;

/** A listener gets the text that was sent, in whichever charset, or the message is a dead letter. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CharsetsIT {

    static class Texts {

        final Map<String, String> byId = new ConcurrentHashMap<>();

        @RabbitListener(queues = "text")
        void text(String text, @Header(AmqpHeaders.MESSAGE_ID) String id) {
            byId.put(id, text);
        }

        @RabbitListener(queues = "json")
        void json(Map<String, String> value, @Header(AmqpHeaders.MESSAGE_ID) String id) {
            byId.put(id, value.get("name"));
        }
    }

    @AutoClose
    private final Rig rig = new Rig().set("spring.main.sources", Texts.class.getName());

    private final Receiver receiver = rig.receiver();
    private final Service service =
            rig.start(Rig.queues(Rig.queue("text"), Rig.queue("json"), Rig.queue("hook", receiver.setting())));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            text | text/plain; charset=ISO-8859-1       | ISO-8859-1   | Zoë
            text | Text/Plain;Charset="windows-1252"    | windows-1252 | Zoë €
            text | text/plain; charset=utf-16           | UTF-16       | Zoë 😀
            text | text/plain                           | UTF-8        | Zoë
            json | application/json; charset=ISO-8859-1 | ISO-8859-1   | Zoë
            """)
    void theContentTypeNamesTheCharsetOnEveryWayIn(String queue, String contentType, Charset charset, String text) {
        String id = UUID.randomUUID().toString();
        byte[] body = (queue.equals("json") ? "{\"name\": \"" + text + "\"}" : text).getBytes(charset);

        rig.amqp()
                .publish(
                        queue + ".a",
                        Amqp.withId(id + "-amqp")
                                .builder()
                                .contentType(contentType)
                                .build(),
                        body);
        service.send(
                        "POST",
                        "/api/exchanges/waybill/messages?routingKey=%s.a&id=%s-raw".formatted(queue, id),
                        contentType,
                        HttpRequest.BodyPublishers.ofByteArray(body))
                .is(202);
        service.publish(JsonMapper.shared()
                        .writeValueAsString(Map.of(
                                "id",
                                id + "-payload",
                                "routingKey",
                                queue + ".a",
                                "contentType",
                                contentType,
                                "payload",
                                queue.equals("json") ? Map.of("name", text) : text)))
                .is(202);

        Map<String, String> got = service.bean(Texts.class).byId;
        List<String> ways = List.of(id + "-amqp", id + "-raw", id + "-payload");
        eventually(() -> assertThat(ways)
                .allMatch(way -> got.containsKey(way) || !deadLetter(way).isEmpty()));
        assertThat(ways).map(got::get).containsOnly(text);
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/plain", "text/plain; charset=US-ASCII", "text/plain; charset=klingon"})
    void bytesThatAreNoTextInThatCharsetAreUnreadable(String contentType) {
        String id = UUID.randomUUID().toString();

        rig.amqp()
                .publish(
                        "text.a",
                        Amqp.withId(id).builder().contentType(contentType).build(),
                        "Zoë".getBytes(ISO_8859_1));

        eventually(() -> assertThat(!deadLetter(id).isEmpty()
                        || service.bean(Texts.class).byId.containsKey(id))
                .isTrue());
        assertThat(deadLetter(id)).contains("unreadable", "charset");
    }

    @Test
    void aWebhookIsToldTheCharsetThatTheBodyHas() {
        rig.amqp()
                .publish(
                        "hook.a",
                        Amqp.withId("latin")
                                .builder()
                                .contentType("text/plain")
                                .contentEncoding("ISO-8859-1")
                                .build(),
                        "Zoë".getBytes(ISO_8859_1));
        service.publish(
                        "{\"id\": \"posted\", \"routingKey\": \"hook.a\", \"contentType\": \"text/plain; charset=latin1\", \"payload\": \"Zoë\"}")
                .is(202);

        assertThat(receiver.awaitCalls(2)).allSatisfy(call -> {
            Charset named =
                    MediaType.parseMediaType(call.header("Content-Type")).getCharset();
            assertThat(named).isNotNull();
            assertThat(named.decode(call.body().duplicate()).toString()).isEqualTo("Zoë");
        });
    }

    private String deadLetter(String id) {
        return service.get("/api/dead-letters?id=" + id).at("/items/0/error");
    }
}
