package dev.waybill.message;

import dev.waybill.message.Headers.HeaderValues;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * What an operator can edit in a failed message.
 *
 * @param text the payload, with a line feed for each line end; null if it cannot be edited as text
 * @param charset that of the text
 * @param whyNoText the reason, where there is no text
 * @param headers the JSON of all but Waybill's own and the trace. It is text, so that no reader rounds its numbers
 * @param routingKey null where it cannot be changed
 */
public record Editable(
        @Nullable String text,
        @Nullable String charset,
        @Nullable String whyNoText,
        String headers,
        @Nullable String routingKey) {

    public static Editable of(Message message, boolean withRoutingKey, Limits limits) {
        Map<String, @Nullable Object> plain = new TreeMap<>();
        message.headers().forEach((name, value) -> plain.put(name, HeaderValues.plain(value)));
        plain.keySet().removeIf(Headers::isKeptInAMend);
        String headers = JsonMapper.shared().writeValueAsString(plain);
        String routingKey = withRoutingKey ? message.routingKey() : null;
        try {
            PayloadText payload = PayloadText.of(message, limits);
            return new Editable(payload.forEditing(), payload.charset().name(), null, headers, routingKey);
        } catch (Refusal notText) {
            return new Editable(null, null, notText.detail(), headers, routingKey);
        }
    }
}
