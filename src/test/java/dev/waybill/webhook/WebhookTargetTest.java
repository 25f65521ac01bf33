package dev.waybill.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.topology.QueueSettings;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhookTargetTest {
    private static final String SHORT = "whsec_c2hvcnQtaGlkZGVu";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            http://h/       | Webhook-Signature | hidden   | sets itself
            http://h/       | Content-Type      | hidden   | sets itself
            http://h/       | Two words         | hidden   | not a name
            http://h/       | X-Key             | hidden-é | printable ASCII
            http://u:p@h/   | authorization     | hidden   | give one of them
            """)
    void aHeaderThatCannotBeSentIsRefusedWithoutItsValue(String url, String name, String value, String words) {
        assertThatThrownBy(() -> target(url, null, List.of(), Map.of(name, value)))
                .hasMessageContaining(words)
                .hasMessageNotContaining("hidden");
    }

    @Test
    void aShortSecretGoesOnWorkingWhereItWasSetAndIsRefusedAmongTheNewOnes() {
        assertThat(target("http://h/", SHORT, List.of(), Map.of("X-Key", "from a file\n"))
                        .signers())
                .hasSize(1);
        assertThatThrownBy(() -> target("http://h/", null, List.of(SHORT), Map.of()))
                .hasMessageContaining("24 to 64 bytes")
                .hasMessageNotContaining(SHORT);
    }

    private static WebhookTarget target(String url, String secret, List<String> secrets, Map<String, String> headers) {
        return WebhookTarget.of(
                "webhook", new QueueSettings.Webhook(url, secret, secrets, headers, null, null, List.of()));
    }
}
