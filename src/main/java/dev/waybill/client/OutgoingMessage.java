package dev.waybill.client;

import dev.waybill.message.Refusal;
import dev.waybill.message.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.util.RawValue;

/**
 * A message to send, with the fields of {@code POST /api/messages}. It is immutable: each {@code with…} gives a copy.
 * The payload is read, and the fields are checked, when it is sent.
 */
public final class OutgoingMessage {

    private final Object payload;

    /** By their names in the HTTP API. */
    private final Map<String, String> fields;

    private final Map<String, Object> headers;

    private OutgoingMessage(Object payload, Map<String, String> fields, Map<String, Object> headers) {
        this.payload = payload;
        this.fields = fields;
        this.headers = headers;
    }

    /** A {@code byte[]} goes as it is, and any other payload as JSON, by the application's {@code JsonMapper}. */
    public static OutgoingMessage of(String routingKey, Object payload) {
        return new OutgoingMessage(given("payload", payload), Map.of(), Map.of()).with("routingKey", routingKey);
    }

    /** Makes it safe to send the message again. By default each send has a new, time-ordered UUID. */
    public OutgoingMessage withId(String id) {
        return with("id", id);
    }

    /** One of {@code waybill.exchanges}; by default the first. */
    public OutgoingMessage withExchange(String exchange) {
        return with("exchange", exchange);
    }

    /** With a type that is not JSON, the payload is a {@code byte[]}, or a {@code String} that goes as UTF-8. */
    public OutgoingMessage withContentType(String contentType) {
        return with("contentType", contentType);
    }

    public OutgoingMessage withType(String type) {
        return with("type", type);
    }

    /** Your own key, by which the message can be found. */
    public OutgoingMessage withCorrelationId(String correlationId) {
        return with("correlationId", correlationId);
    }

    public OutgoingMessage withReplyTo(String replyTo) {
        return with("replyTo", replyTo);
    }

    /** At most 30 days. In a transaction it counts from when the row is forwarded. */
    public OutgoingMessage withDelay(Duration delay) {
        return with("delay", delay);
    }

    /** Within 30 days. */
    public OutgoingMessage withDeliverAt(Instant deliverAt) {
        return with("deliverAt", deliverAt);
    }

    /** Messages that share it stay in order. 1 to 200 bytes; not with a delay or a time of delivery. */
    public OutgoingMessage withOrderingKey(String orderingKey) {
        return with("orderingKey", orderingKey);
    }

    /** The value is a string, a number or a boolean. */
    public OutgoingMessage withHeader(String name, Object value) {
        return withHeaders(Collections.singletonMap(name, value));
    }

    /** Adds these to the headers that it has. */
    public OutgoingMessage withHeaders(Map<String, ?> added) {
        Map<String, Object> all = new LinkedHashMap<>(headers);
        added.forEach((name, value) -> all.put(given("a name in headers", name), given("headers." + name, value)));
        return new OutgoingMessage(payload, fields, all);
    }

    /** Leaves out the payload and the headers, which must not reach a log. */
    @Override
    public String toString() {
        return "OutgoingMessage" + Text.oneLine(fields.toString());
    }

    /** Null where the payload is not for a converter to write: a {@code byte[]}, or one with a named content type. */
    @Nullable
    Object payloadToConvert() {
        return payload instanceof byte[] || fields.containsKey("contentType") ? null : payload;
    }

    OutgoingMessage withBody(byte[] body) {
        return new OutgoingMessage(body, fields, headers);
    }

    /** The body of {@code POST /api/messages}. The application's mapper writes the payload, and nothing else. */
    byte[] toJson(String defaultId, JsonMapper applications) {
        Map<String, Object> json = new LinkedHashMap<>(Map.of("id", defaultId));
        json.putAll(fields);
        if (!headers.isEmpty()) {
            json.put("headers", headers);
        }
        headers.forEach((name, value) -> {
            boolean number = value instanceof Number given && Double.isFinite(given.doubleValue());
            if (!number && !(value instanceof CharSequence) && !(value instanceof Boolean)) {
                throw Refusal.invalid("headers." + Text.oneLine(name)
                        + " must be a string, a boolean, or a number that fits 64 bits");
            }
        });
        try {
            if (payload instanceof byte[] bytes) {
                json.put("payloadBase64", bytes);
            } else {
                json.put("payload", new RawValue(applications.writeValueAsString(payload)));
            }
            return JsonMapper.shared().writeValueAsBytes(json);
        } catch (JacksonException e) {
            throw Refusal.invalid("the message cannot be written as JSON: " + e.getOriginalMessage());
        }
    }

    private OutgoingMessage with(String field, Object value) {
        Map<String, String> all = new LinkedHashMap<>(fields);
        all.put(field, given(field, value).toString());
        return new OutgoingMessage(payload, all, headers);
    }

    private static <T> T given(String field, @Nullable T value) {
        if (value == null) {
            throw new InvalidMessageException(Text.oneLine(field) + " is null");
        }
        return value;
    }
}
