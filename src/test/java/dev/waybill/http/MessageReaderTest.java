package dev.waybill.http;

import static dev.waybill.rig.Api.ids;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.http.access.PublishRights;
import dev.waybill.message.Limits;
import dev.waybill.message.MessageCodec;
import dev.waybill.message.Refusal;
import dev.waybill.message.Submission;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

/** The request reader's limits, and seeded damage to its input. */
class MessageReaderTest {
    private static final String VALID = """
            {"id": "a", "routingKey": "k", "exchange": "waybill", "contentType": "application/json", "delay": "PT5S", "type": "t",
             "headers": {"s": "\\u00e9", "n": 1.5e3, "b": true}, "payload": {"a": [1.10, null, "\\ud83d\\ude00"], "b": {}}}""".replace("\n", "");
    private static final List<String> PIECES = List.of(
            "{",
            "}",
            "[",
            "]",
            "\"",
            ",",
            ":",
            "\\",
            "\n",
            "null",
            "1e999999999999",
            "-",
            "9".repeat(2000),
            "\\ud800",
            "\u0000",
            "\ufeff",
            "*/*",
            "d",
            "P",
            "\"payloadBase64\": \"=\",",
            "\"deliverAt\": \"+999999999-12-31T23:59:59-18:00\",",
            "\"delay\": \"9999999999999999d\",");

    private final Limits limits = new Limits(
            DataSize.ofBytes(1000),
            DataSize.ofKilobytes(500),
            DataSize.ofMegabytes(1),
            Duration.ofMinutes(1),
            10,
            4,
            DataSize.ofBytes(100),
            20);
    private final MessageReader reader =
            new MessageReader(limits, List.of("waybill"), Map::of, () -> new PublishRights(null, null, "", List.of()));
    private final BatchReader batches = new BatchReader(reader, limits);

    @Test
    void damagedInputIsReadOrRefusedAndWhatIsReadCanBeStored() {
        Random random = new Random(5);
        int read = 0;
        for (int i = 0; i < 20_000; i++) {
            String whole = List.of(VALID, "[" + VALID + "," + VALID + "]", VALID + "\n" + VALID)
                    .get(i % 3);
            byte[] damaged = damage(whole, random);
            try {
                InputStream body = new ByteArrayInputStream(damaged);
                List<BatchReader.Entry> entries = i % 3 == 0
                        ? List.of(new BatchReader.Entry(reader.one(body, null), null, null))
                        : i % 3 == 1 ? batches.array(body) : batches.lines(body);
                entries.stream()
                        .filter(entry -> entry.refusal() != null)
                        .forEach(entry -> assertThat(entry.refusal().detail()).doesNotMatch(JsonMistakesTest.JACKSON));
                read += (int) entries.stream()
                        .filter(entry -> entry.submission() != null)
                        .map(entry -> MessageCodec.encode(entry.submission().message()))
                        .filter(bytes -> bytes.length > 0)
                        .count();
            } catch (Refusal refusal) {
                assertThat(refusal.reason()).isIn(Refusal.Reason.INVALID, Refusal.Reason.TOO_LARGE);
                assertThat(refusal.detail()).doesNotMatch(JsonMistakesTest.JACKSON);
            } catch (IOException | RuntimeException e) {
                throw new AssertionError(new String(damaged, UTF_8), e);
            }
        }
        assertThat(read).isGreaterThan(1000);
    }

    @Test
    void eachLimitAllowsItsOwnValueAndRefusesOneMore() {
        assertLimit(998, size -> "\"payload\": \"" + "x".repeat(size) + "\"", "payload is larger");
        assertLimit(
                1000,
                size -> "\"payloadBase64\": \"" + Base64.getEncoder().encodeToString(new byte[size]) + "\"",
                "payloadBase64 is larger");
        assertLimit(20, depth -> "\"payload\": " + "[".repeat(depth) + "]".repeat(depth), "nested");
        assertLimit(200, size -> "\"payload\": 1, \"id\": \"" + "x".repeat(size) + "\"", "id must");
        assertLimit(127, size -> "\"payload\": 1, \"type\": \"" + "\u00e9".repeat(size) + "\"", "type is longer");
        assertLimit(99, size -> "\"payload\": 1, \"headers\": {\"h\": \"" + "x".repeat(size) + "\"}", "headers takes");
        assertLimit(
                4,
                count -> ids("h", count).stream()
                        .map(name -> "\"" + name + "\": 1")
                        .collect(joining(",", "\"payload\": 1, \"headers\": {", "}")),
                "headers has more");
        assertLimit(30, days -> "\"payload\": 1, \"delay\": \"" + days + "d\"", "delay must");
    }

    @Test
    void aPayloadKeepsItsDigitsItsOrderAndItsText() {
        String payload =
                "{\"z\":[1.10,1E+400,-0,12345678901234567890123],\"a\":\"\u00e9\\n\ud83d\ude00\",\"z\":\"\\uD800\"}";

        assertThat(new String(
                        one("\"payload\": " + payload.replace(",", " ,\n"))
                                .message()
                                .body(),
                        UTF_8))
                .isEqualTo(payload);
    }

    private void assertLimit(int limit, IntFunction<String> fields, String words) {
        assertThat(one(fields.apply(limit)).message().routingKey()).isEqualTo("k");
        assertThatThrownBy(() -> one(fields.apply(limit + 1)))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(words);
    }

    private Submission one(String fields) {
        return reader.one(new ByteArrayInputStream(("{\"routingKey\": \"k\", " + fields + "}").getBytes(UTF_8)), null);
    }

    private static byte[] damage(String whole, Random random) {
        StringBuilder text = new StringBuilder(whole);
        for (int left = random.nextInt(3); left >= 0; left--) {
            int at = random.nextInt(text.length());
            text.replace(
                    at,
                    at + random.nextInt(4),
                    random.nextInt(4) == 0 ? "" : PIECES.get(random.nextInt(PIECES.size())));
        }
        byte[] bytes = text.toString().getBytes(UTF_8);
        if (random.nextInt(5) == 0) {
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        }
        return random.nextInt(10) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes;
    }
}
