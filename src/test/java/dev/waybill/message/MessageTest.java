package dev.waybill.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.rig.Samples;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The codec, the limits on text, and the names that stored data depends on. */
class MessageTest {
    private final Random random = new Random(1);

    @Test
    void anyMessageIsDecodedAsItWasEncoded() {
        for (int i = 0; i < 500; i++) {
            Message message = new Message(
                    Samples.text(random, 60),
                    Samples.text(random, 60),
                    Samples.properties(random).build(),
                    Samples.bytes(random, 3000));

            assertThat(MessageCodec.decode(MessageCodec.encode(message)))
                    .usingRecursiveComparison()
                    .ignoringFields("properties.bodySize")
                    .isEqualTo(message);
        }
    }

    @Test
    void aCutTextIsTheLongestStartThatFits() {
        for (int i = 0; i < 2000; i++) {
            String text = Samples.text(random, 30);
            int most = random.nextInt(60);

            String cut = Text.cut(text, most);

            assertThat(text).startsWith(cut);
            assertThat(Limits.utf8("cut", cut).length).isLessThanOrEqualTo(most);
            if (!cut.equals(text)) {
                assertThat(text.substring(0, text.offsetByCodePoints(cut.length(), 1))
                                .getBytes(UTF_8))
                        .hasSizeGreaterThan(most);
            }
        }
    }

    @Test
    void aLineForTheLogHasNoBreaks() {
        assertThat(Text.oneLine("a\r\nb\u2028c\u001b[0m")).isEqualTo("a??b?c?[0m");
    }

    @Test
    void theStoredFormsOfFormatOneNeverChange() {
        Message message = new Message(
                "e",
                "k",
                new BasicProperties.Builder().messageId("i").contentType("t").build(),
                new byte[] {7});

        assertThat(HexFormat.of().formatHex(MessageCodec.encode(message)))
                .isEqualTo(
                        "000165" + "00016b" + "003c" + "0000" + "0000000000000001" + "8080" + "0174" + "0169" + "07");
        assertThat(message.contentDigest()).isEqualTo("NHzwyxihziXGGi-YC0KlMg");
        assertThat(Stream.of(ofMillis(1500), ofSeconds(90), ofMinutes(5), Duration.ofDays(1))
                        .map(Durations::format))
                .containsExactly("1500ms", "90s", "5m", "24h");
    }
}
