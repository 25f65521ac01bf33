package dev.waybill.inbox;

import static dev.waybill.rig.Amqp.withId;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.ScriptedListener.FAIL;
import static dev.waybill.rig.ScriptedListener.OK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Messages from other publishers, of any size and with any labels. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ForeignMessagesIT {
    private static final int CLIENT_LIMIT = 500_000;

    @AutoClose
    private final Rig rig =
            new Rig().listening().set("spring.rabbitmq.max-inbound-message-body-size", CLIENT_LIMIT + "B");

    private final Receiver receiver = rig.receiver();
    private final Service service = rig.start(Rig.queues(
            Rig.queue("work", "requeues: 1", "retry-delays: [50ms]"),
            Rig.queue("hooked", "retry-delays: []", receiver.setting()),
            Rig.queue("breaking", "retry-delays: []", receiver.setting())));

    @ParameterizedTest
    @CsvSource({"130000, fail", "130900, fail", "130900, reject", "130980, fail"})
    void oneWhoseHeadersFillAFrameIsKeptAndNoOtherNotices(int headerBytes, String act) {
        String id = act + "-" + headerBytes;
        String body = "{\"act\": \"" + act + "\"}";
        rig.amqp()
                .publish(
                        "work.a",
                        withId(id)
                                .builder()
                                .headers(Map.of("large", "x".repeat(headerBytes)))
                                .build(),
                        body.getBytes(UTF_8));
        service.publish("after-" + id, "work.a", FAIL);

        Answer letter = service.get("/api/dead-letters/" + awaitDeadLetter(id).at("/items/0/key"));
        assertThat(letter.at("/headers/large")).hasSize(headerBytes);
        assertThat(letter.at("/error/detail")).containsAnyOf("scripted failure", "never acceptable");
        assertThat(service.get("/api/dead-letters/" + letter.at("/key") + "/payload")
                        .text())
                .isEqualTo(body);
        assertThat(awaitDeadLetter("after-" + id).at("/items/0/attempts")).isEqualTo("3");
        assertThat(rig.effects().runsOf("after-" + id)).isEqualTo(3);
    }

    @Test
    void oneThatTheClientCannotReadStopsItsOwnQueueAndNoOther() {
        rig.amqp().publish("breaking.a", "ahead", "1");
        rig.amqp().publish("breaking.a", withId("too-large"), new byte[CLIENT_LIMIT + 1]);

        service.awaitAnswer(
                "/actuator/health",
                health -> assertThat(health.at("/components/consumers/details/first message of breaking"))
                        .contains("too large"));
        assertThat(service.get("/api/overview").text()).contains("The queue breaking is stopped");
        service.publish("elsewhere", "hooked.a", "1");
        service.awaitDelivery("elsewhere", "handled");
        assertThat(receiver.callsOf("ahead")).hasSize(1);

        String taken = rig.amqp()
                .ask(channel -> channel.basicGet("breaking", true).getProps().getMessageId());
        assertThat(taken).isIn("ahead", "too-large");
        rig.amqp().run(channel -> channel.queuePurge("breaking"));
        service.post("/api/queues/breaking/pause").is(200);
        service.awaitValue("/actuator/health", "/components/consumers/details/first message of breaking", "");
        service.post("/api/queues/breaking/resume").is(200);
        service.publish("afterwards", "breaking.a", "1");
        service.awaitDelivery("afterwards", "handled");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gzip:UTF-8     | gzip
            gzip, UTF-8    | gzip
            X-GZIP         | gzip
            deflate:UTF-8  | deflate
            gzip:UTF-16BE  | gzip
            gzip:gzip      | gzip, gzip
            """)
    void aCompressedOneIsLabelledForAWebhookAndInflatedForAListener(String label, String header) throws IOException {
        byte[] body = OK.getBytes(label.contains("16") ? StandardCharsets.UTF_16BE : UTF_8);
        for (String compression : header.split(", ", -1)) {
            body = compress(body, compression);
        }
        String id = "packed-" + label.replaceAll("\\W", "_");
        BasicProperties properties = withId(id).builder().contentEncoding(label).build();
        rig.amqp().publish("work.a", properties, body);
        rig.amqp().publish("hooked.a", properties, body);

        eventually(() -> assertThat(rig.effects().handled()).contains(id));
        eventually(() -> assertThat(receiver.callsOf(id)).hasSize(1));
        assertThat(receiver.callsOf(id).get(0).header("Content-Encoding")).isEqualTo(header);
        assertThat(receiver.callsOf(id).get(0).body().array()).isEqualTo(body);
    }

    @Test
    void oneThatInflatesPastTheLimitIsKeptAsUnreadable() throws IOException {
        rig.amqp()
                .publish(
                        "work.a",
                        withId("bomb").builder().contentEncoding("gzip").build(),
                        compress(new byte[17 << 20], "gzip"));

        Answer letter = awaitDeadLetter("bomb");

        assertThat(letter.at("/items/0/error/code")).isEqualTo("unreadable");
        assertThat(letter.at("/items/0/error/detail")).contains("max-inflated-bytes");
    }

    private Answer awaitDeadLetter(String id) {
        return service.awaitValue("/api/dead-letters?id=" + id, "/items/0/id", id);
    }

    private static byte[] compress(byte[] body, String compression) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out =
                compression.equals("gzip") ? new GZIPOutputStream(bytes) : new DeflaterOutputStream(bytes)) {
            out.write(body);
        }
        return bytes.toByteArray();
    }
}
