package dev.waybill.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.http.access.PublishRights;
import dev.waybill.message.Limits;
import dev.waybill.message.Refusal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.bind.Binder;

/** What a caller is told about JSON that cannot be read. */
class JsonMistakesTest {
    /** Signs that Jackson's own words have got through. */
    static final String JACKSON = "(?s).*(Feature|ALLOW_|StreamRead|`|Source:|\\(code |Unexpected|VALUE_).*";

    private static final String GOOD = "{\"routingKey\": \"k\", \"payload\": 1}";

    private final Limits limits = new Binder().bindOrCreate("limits", Limits.class);
    private final MessageReader reader =
            new MessageReader(limits, List.of("waybill"), Map::of, () -> new PublishRights(null, null, "", List.of()));
    private final BatchReader batches = new BatchReader(reader, limits);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1 /* why */      | no comments
            1 // why         | no comments
            `1 # why`        | no comments
            'a'              | single quotes
            {'a': 1}         | single quotes
            {“a”: 1}         | curly quotes
            {a: 1}           | a name has no double quotes
            {"a": 1,}        | trailing comma
            [1,]             | trailing comma
            [1,,2]           | a comma too many
            [1 2]            | a comma or a closing bracket is missing
            {"a" = 1}        | a colon is missing
            {"a": }          | a value is missing
            [1}              | closing bracket matches no
            NaN              | no NaN or Infinity
            -Infinity        | no NaN or Infinity
            True             | true, false and null
            007              | leading zero
            +1               | a number is not written like
            .5               | a number is not written like
            [1.]             | a number is not written like
            "a\tb"           | control character
            [\1]             | control character
            [\u00a01]        | no-break
            "C:\\dir"        | backslash
            {"\\ud800": 1}   | surrogate
            "a               | ends before
            [{"a": 1         | ends before
            """)
    void aMistakeIsNamedInTheApisOwnWords(String payload, String cause) {
        assertRefused(withPayload(payload).getBytes(UTF_8), cause);
    }

    @Test
    void soAreTheParsersLimitsAndAnotherEncoding() {
        Map.of("1".repeat(2000), "too many digits", "{\"" + "n".repeat(60_000) + "\": 1}", "name is too long")
                .forEach((payload, cause) -> assertRefused(withPayload(payload).getBytes(UTF_8), cause));
        assertRefused(withPayload("\"café au lait\"").getBytes(ISO_8859_1), "not valid UTF-8");
        assertThatThrownBy(() ->
                        batches.array(new ByteArrayInputStream("[".repeat(5000).getBytes(UTF_8))))
                .hasMessageContaining("depth")
                .message()
                .doesNotMatch(JACKSON);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[\n  {\n    \"routingKey\": \"k\",\n    \"payload\": 1\n  }\n]\n",
                "\ufeff[\r\nGOOD,\r\nGOOD\r\n]",
                "[GOOD,\nGOOD]",
                "[GOOD\n,GOOD\n]",
                "\n[GOOD, GOOD]\n"
            })
    void anArrayPostedAsLinesIsOneError(String body) {
        assertThatThrownBy(() -> lines(body)).hasMessageContainingAll("JSON array", "Content-Type: application/json");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\n  \"routingKey\": \"k\",\n  \"payload\": 1\n}\n{\n  \"routingKey\": \"k\",\n  \"payload\": 2\n}",
                "{\r\n\"routingKey\": \"k\", \"payload\": 1\r\n}",
                "{\"routingKey\": \"k\", \"payload\":\n  GOOD\n}",
                "GOOD\n{\"routingKey\": \"k\",\n \"payload\": 1}\nGOOD"
            })
    void messagesSpreadOverLinesAreOneError(String body) {
        assertThatThrownBy(() -> lines(body)).hasMessageContainingAll("goes on in line", "each message on one line");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{", "{\"routingKey\":", "{\"routingKey\": \"k", "GOOD,", "[1]", "}", "// why", "{'a': 1}"})
    void oneBrokenLineAmongGoodOnesIsRefusedAlone(String broken) throws IOException {
        for (String body : List.of(broken + "\nGOOD\nGOOD", "GOOD\n" + broken + "\nGOOD", "GOOD\nGOOD\n" + broken)) {
            assertThat(lines(body))
                    .hasSize(3)
                    .filteredOn(entry -> entry.submission() != null)
                    .hasSize(2);
        }
    }

    @Test
    void aBrokenLineIsNamedByItsNumberInTheBody() throws IOException {
        assertThat(lines("GOOD\r\n\r\n{'a': 1}").get(1).refusal()).hasMessageContaining("line 3, column 2");
    }

    private static String withPayload(String payload) {
        return "{\"routingKey\": \"k\", \"payload\": " + payload + "}";
    }

    private void assertRefused(byte[] body, String cause) {
        assertThatThrownBy(() -> reader.one(new ByteArrayInputStream(body), null))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining(cause)
                .message()
                .doesNotMatch(JACKSON);
    }

    private List<BatchReader.Entry> lines(String body) throws IOException {
        return batches.lines(new ByteArrayInputStream(body.replace("GOOD", GOOD).getBytes(UTF_8)));
    }
}
