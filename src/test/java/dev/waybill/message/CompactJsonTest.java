package dev.waybill.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

/** A payload has the same bytes, and so the same digest, whether it is kept as it came or written anew. */
class CompactJsonTest {
    /** Each character stands for one byte. */
    private static final List<String> KEPT = List.of(
            "a", " ", "/", "}", "]", "{", "\\\"", "\\\\", "\\n", "\\b", "\u007f", raw("é"), raw("\u2028\ufffd"));

    private static final List<String> REWRITTEN = List.of(
            "\\/",
            "\\u0041",
            "\\u001f",
            "\\ud800",
            "\\q",
            "\t",
            raw("\ud83d\ude00"),
            "\u00c0\u0080",
            "\u00ed\u00a0\u0080",
            "\u00c3",
            "\u00ff");
    private static final List<String> SCALARS =
            List.of("0", "-0", "1.10", "1E+400", "-1e-7", "true", "null", "1".repeat(30));

    private final Limits limits = new Limits(
            DataSize.ofBytes(150),
            DataSize.ofKilobytes(500),
            DataSize.ofMegabytes(1),
            Duration.ofMinutes(1),
            10,
            4,
            DataSize.ofBytes(100),
            4);
    private final MessageInput input = new MessageInput(limits, List.of("waybill"), () -> "");
    private final Random random = new Random(11);

    @Test
    void bothWaysGiveTheSameBodyOrTheSameRefusal() {
        int kept = 0;
        int refused = 0;
        for (int i = 0; i < 30_000; i++) {
            String payload = structure(0);
            String text = "{\"routingKey\":\"k\",\r\n \"payload\" : " + payload + ",\"type\":\"t\"}";
            Charset charset = i % 50 == 0 ? UTF_16LE : ISO_8859_1;
            String saved = (i % 5 == 1 ? raw("\ufeff") : "") + text;

            // A long request is always written anew.
            String anew = outcome((saved + " ".repeat(300)).getBytes(charset));
            assertThat(outcome(saved.getBytes(charset))).as(text).isEqualTo(anew);
            kept += kept(payload) == null ? 0 : 1;
            refused += anew.startsWith("refused") ? 1 : 0;
        }
        assertThat(kept).isBetween(5000, 25_000);
        assertThat(refused).isGreaterThan(1000);
    }

    @Test
    void aPayloadAtEachLimitIsKept() {
        for (String payload : List.of("[[[[]]]]", "[\"" + "x".repeat(146) + "\"]")) {
            assertThat(kept(payload + ",")).asString(UTF_8).isEqualTo(payload);
            assertThat(kept("[" + payload + "]")).isNull();
        }
    }

    private byte[] kept(String payload) {
        return new CompactJson(payload.getBytes(ISO_8859_1)).at(0, limits);
    }

    private String outcome(byte[] request) {
        try {
            MessageDraft draft = input.parse(new ByteArrayInputStream(request), 1, input::draft)
                    .orElseThrow();
            return new String(input.check(draft, Map.of()).message().body(), ISO_8859_1);
        } catch (Refusal refusal) {
            return "refused as " + refusal.reason();
        }
    }

    private String structure(int depth) {
        boolean isObject = random.nextBoolean();
        return Stream.generate(() -> (isObject ? string() + ":" : "") + value(depth))
                .limit(random.nextInt(4))
                .collect(joining(random.nextInt(20) == 0 ? ", " : ",", isObject ? "{" : "[", isObject ? "}" : "]"));
    }

    private String value(int depth) {
        int kind = random.nextInt(depth < 6 ? 3 : 2);
        return kind == 0 ? any(SCALARS) : kind == 1 ? string() : structure(depth + 1);
    }

    private String string() {
        return Stream.generate(() -> any(random.nextInt(15) == 0 ? REWRITTEN : KEPT))
                .limit(random.nextInt(5))
                .collect(joining("", "\"", "\""));
    }

    private String any(List<String> pieces) {
        return pieces.get(random.nextInt(pieces.size()));
    }

    private static String raw(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }
}
