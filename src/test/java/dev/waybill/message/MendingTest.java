package dev.waybill.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import tools.jackson.databind.json.JsonMapper;

/** An edit changes only what was edited. */
@SuppressWarnings("JavaUtilDate") // AMQP's timestamps are dates
class MendingTest {
    private static final Limits LIMITS =
            new Binder(new MapConfigurationPropertySource()).bindOrCreate("limits", Limits.class);
    private static final List<String> CHARACTERS = "aZ7 ,\t\"<é߀яあ漢\uD83D\uDE00"
            .codePoints()
            .mapToObj(Character::toString)
            .toList();
    private static final List<List<String>> LINE_ENDS =
            List.of(List.of("\n"), List.of("\r\n"), List.of("\r"), List.of("\n", "\r\n", "\r"));

    @ParameterizedTest
    @CsvSource({
        "UTF-8,type",
        "UTF-8,mark",
        "UTF-8,nothing",
        "UTF-16LE,mark",
        "UTF-16BE,mark",
        "UTF-16LE,encoding",
        "UTF-16BE,type",
        "UTF-32LE,mark",
        "UTF-32BE,mark",
        "UTF-32LE,type",
        "ISO-8859-1,type",
        "ISO-8859-1,xml",
        "ISO-8859-15,encoding",
        "windows-1252,nothing",
        "windows-1251,xml",
        "KOI8-R,type",
        "Shift_JIS,type",
        "EUC-KR,encoding",
        "GB18030,xml",
        "US-ASCII,type"
    })
    void onlyTheBytesOfAnEditedCharacterDiffer(Charset charset, String namedBy) throws IOException {
        Random random = new Random(charset.name().hashCode());
        List<String> alphabet =
                CHARACTERS.stream().filter(charset.newEncoder()::canEncode).toList();
        String start = switch (namedBy) {
            case "mark" -> "\uFEFF";
            case "xml" -> "<?xml version='1.0' encoding='" + charset + "'?>";
            case "nothing" -> "é ";
            default -> "";
        };
        for (int round = 0; round < 200; round++) {
            List<String> ends = LINE_ENDS.get(round % 4);
            List<String> pieces = new ArrayList<>();
            for (int left = 1 + random.nextInt(30); left > 0; left--) {
                pieces.add(alphabet.get(random.nextInt(alphabet.size())));
                pieces.add(random.nextInt(3) == 0 ? ends.get(random.nextInt(ends.size())) : "");
            }
            List<String> edited = new ArrayList<>(pieces);
            edited.set(
                    2 * random.nextInt(pieces.size() / 2),
                    alphabet.get(random.nextInt(alphabet.size())) + (random.nextBoolean() ? "" : "+"));
            String label = List.of("", "gzip:", "deflate,").get(random.nextInt(3))
                    + (namedBy.equals("encoding") ? charset : "");
            ContentEncoding encoding = ContentEncoding.of(label);
            Message original = message(
                    "text/plain" + (namedBy.equals("type") ? "; charset=" + charset : ""),
                    label,
                    encoding.compress(bytesOf(start, pieces, charset)));
            assertThat(Editable.of(original, false, LIMITS).text()).isEqualTo(asTyped(start, pieces));

            Message copy = mend(Map.of("text", asTyped(start, edited))).applyTo(original, "copy");

            assertThat(encoding.inflate(copy.body(), 1 << 20, ""))
                    .as("round %d", round)
                    .isEqualTo(bytesOf(start, edited, charset));
            assertThat(copy.properties().builder().messageId(null).headers(null).build())
                    .isEqualTo(original.properties());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "aXbXc, aNbNnewNc, aXbXnewXc",
        "aXbXcX, aNcN, aXcX",
        "aNbXcXd, aNbNcNnewNd, aNbXcXnewXd",
        "aXb, aNbNc, aXbXc",
        "aXb, newNaNb, newXaXb",
        "a, aNb, aNb",
        "aXb, '', ''"
    })
    void aLineThatIsAddedOrTakenOutLeavesTheOtherEnds(String before, String typed, String after) {
        Message copy = mend(Map.of("text", withEnds(typed)))
                .applyTo(message("text/csv", null, withEnds(before).getBytes(UTF_8)), "copy");

        assertThat(copy.body()).asString(UTF_8).isEqualTo(withEnds(after));
    }

    @Test
    void whatCannotBeKeptIsRefusedWithTheReason() {
        Map<String, Message> byReason = Map.of(
                "it is binary", message("image/png", null, new byte[] {-119, 'P', 0}),
                "are not UTF-8", message("text/plain; charset=utf-8", null, "é".getBytes(ISO_8859_1)),
                "does not write zstd", message("text/plain", "zstd", new byte[] {40}),
                "Not in GZIP format", message("text/plain", "gzip", "plain".getBytes(UTF_8)),
                "its charset klingon", message("text/plain; charset=klingon", null, new byte[] {40}),
                "larger than", message("text/plain", null, "x".repeat(2 << 20).getBytes(UTF_8)));
        byReason.forEach((reason, message) -> {
            assertThat(Editable.of(message, false, LIMITS).whyNoText()).contains(reason, "a file");
            assertThatThrownBy(() -> mend(Map.of("text", "x")).applyTo(message, "copy"))
                    .hasMessageContaining(reason);
        });
        Message mixed = message("text/plain", "ISO-8859-1", "a\r\nb\nc".getBytes(UTF_8));
        assertThatThrownBy(() -> mend(Map.of("text", "a\n€\nc")).applyTo(mixed, "copy"))
                .hasMessageContaining("ISO-8859-1, which has no €");
        assertThatThrownBy(() -> mend(Map.of("text", "A\nb\nnew\nC")).applyTo(mixed, "copy"))
                .hasMessageContaining("end in different ways");
        assertThatThrownBy(() ->
                        mend(Map.of("payloadBase64", "cGxhaW4=")).applyTo(byReason.get("Not in GZIP format"), "copy"))
                .hasMessageContaining("not compressed");
        assertThatThrownBy(() -> mend(Map.of("text", "{} x"))
                        .applyTo(message("application/json", null, "{}".getBytes(UTF_8)), "copy"))
                .hasMessageContaining("not JSON");
    }

    @Test
    void aWholeNewPayloadIsWrittenAsTheLabelsSay() throws IOException {
        Message copy = mend(Map.of("payload", "é"))
                .applyTo(message("text/plain; charset=ISO-8859-1", "gzip", new byte[1]), "copy");
        Message ofGarbled = mend(Map.of("payload", "é"))
                .applyTo(message("application/json", null, new byte[] {'"', -23, '"'}), "copy");

        assertThat(ContentEncoding.of("gzip").inflate(copy.body(), 9, "")).isEqualTo("é".getBytes(ISO_8859_1));
        assertThat(ofGarbled.body()).isEqualTo("\"é\"".getBytes(UTF_8));
    }

    @Test
    void headersKeepTheirTypesAndThePropertiesTheirValuesUpToThePublish() {
        Map<String, Object> kept = Map.of(
                "double",
                1e10,
                "float",
                2f,
                "short",
                (short) 1,
                "decimal",
                new BigDecimal("1.50"),
                "table",
                Map.of("a", 3.0));
        Message bare = message(null, null, new byte[0]);
        Message original = bare.withHeaders(kept)
                .withHeaders(Map.of("int", 1, "time", new Date(0), "bytes", new byte[] {1}, "gone", true));
        Map<String, Object> typed = Map.of(
                "double",
                10_000_000_000L,
                "float",
                2,
                "short",
                1,
                "decimal",
                1.5,
                "table",
                Map.of("a", 3),
                "int",
                2,
                "time",
                "1970-01-01T00:00:01Z",
                "bytes",
                "Ag==");

        Message copy = mend(Map.of("headers", typed)).applyTo(original, "copy").stamped("stamp", Instant.now());

        assertThat(copy.headers())
                .containsAllEntriesOf(kept)
                .containsEntry("int", 2)
                .containsEntry("time", new Date(1000))
                .containsEntry("bytes", new byte[] {2})
                .doesNotContainKey("gone");
        assertThat(copy.properties().builder().messageId(null).headers(null).build())
                .isEqualTo(bare.properties());
        assertThat(Headers.isMadeByWaybill(copy.headers())).isFalse();
        assertThat(mend(Map.of("headers", typed)).differencesFrom(original))
                .extracting(Difference::part, Difference::after)
                .containsExactly(
                        tuple("header bytes", "Ag== (bytes)"),
                        tuple("header gone", ""),
                        tuple("header int", "2 (integer)"),
                        tuple("header time", "1970-01-01T00:00:01Z (timestamp)"));
        assertThatThrownBy(() -> mend(Map.of("headers", Map.of("int", 1.5))).applyTo(original, "copy"))
                .hasMessageContaining("headers.int has the type integer");
        Message own = bare.stamped("first", Instant.EPOCH);
        assertThat(mend(Map.of("text", "x"))
                        .applyTo(own, "copy")
                        .stamped("second", Instant.now())
                        .properties()
                        .getTimestamp())
                .isEqualTo(new Date(0));
    }

    @Test
    void theDifferencesNameEachLineAndShowWhatAFileWouldChange() {
        Message original = message("text/csv", null, "id,word\r\n1,WRONG\r\n".getBytes(UTF_8));

        assertThat(mend(Map.of("text", "id,word\n1,RIGHT\n")).differencesFrom(original))
                .containsExactly(
                        new Difference("payload, line 2", "1,", "WRONG", "RIGHT", "\r\n"),
                        new Difference("payload", "", "18 bytes", "18 other bytes", ""));
        assertThat(mend(Map.of("payloadBase64", "id,word\n1,WRONG\r\n".getBytes(UTF_8)))
                        .differencesFrom(original))
                .contains(new Difference("payload, line 1", "id,word", "\r", "", "\n"));
        assertThat(mend(Map.of("text", "id,word\n1,WRONG\n")).differencesFrom(original))
                .isEmpty();
    }

    private static String withEnds(String text) {
        return text.replace("X", "\r\n").replace("N", "\n");
    }

    private static String asTyped(String start, List<String> pieces) {
        return (start.replace("\uFEFF", "") + String.join("", pieces)).replaceAll("\r\n?", "\n");
    }

    /** Piece by piece, so that each keeps its own bytes. */
    private static byte[] bytesOf(String start, List<String> pieces, Charset charset) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Stream.concat(Stream.of(start), pieces.stream()).forEach(piece -> bytes.writeBytes(piece.getBytes(charset)));
        return bytes.toByteArray();
    }

    private static Message message(String type, String encoding, byte[] body) {
        return new Message(
                "waybill",
                "a",
                new BasicProperties.Builder()
                        .contentType(type)
                        .contentEncoding(encoding)
                        .deliveryMode(1)
                        .build(),
                body);
    }

    private static Mending mend(Map<String, ?> changes) {
        return Mending.read(
                new MessageInput(LIMITS, List.of("waybill"), () -> ""),
                new ByteArrayInputStream(JsonMapper.shared().writeValueAsBytes(changes)),
                true);
    }
}
