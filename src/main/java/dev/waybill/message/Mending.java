package dev.waybill.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.message.Headers.HeaderValues;
import dev.waybill.message.MessageInput.HeaderReader;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.InvalidMimeTypeException;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What an operator changes in a failed message. What is not given is kept. */
public final class Mending {
    private @Nullable String routingKey;

    private @Nullable PayloadValue payload;

    private byte @Nullable [] bytes;

    private @Nullable Map<String, JsonNode> headers;

    public boolean isEmpty() {
        return routingKey == null && payload == null && bytes == null && headers == null;
    }

    public boolean hasRoutingKey() {
        return routingKey != null;
    }

    /** The names of what is changed, for the audit log. */
    @Override
    public String toString() {
        return Stream.of(
                        routingKey == null ? "" : "routingKey",
                        payload == null && bytes == null ? "" : "payload",
                        headers == null ? "" : "headers")
                .filter(name -> !name.isEmpty())
                .collect(joining(", "));
    }

    /** The mended copy, checked like a new message. */
    public Message applyTo(Message original, String newId, Limits limits) {
        if (payload != null && bytes != null) {
            throw Refusal.invalid("give at most one of payload and payloadBase64");
        }
        Limits.checkShortString("routingKey", routingKey);
        BasicProperties.Builder properties = original.properties()
                .builder()
                .messageId(newId)
                .deliveryMode(Message.PERSISTENT)
                .headers(headersFor(original, limits));
        byte[] body = requireNonNullElse(bytes, original.body());
        if (payload != null) {
            MimeType type = typeOf(original);
            body = payload.bytes(type);
            // A payload is neither compressed nor in another charset than UTF-8, whatever the original was.
            properties.contentEncoding(null);
            if (type.getCharset() != null && !type.getCharset().equals(UTF_8)) {
                properties.contentType(new MimeType(type, UTF_8).toString());
            }
        }
        if (payload != null || bytes != null) {
            limits.checkPayload(payload == null ? "payloadBase64" : "payload", body.length);
        }
        return new Message(
                original.exchange(), requireNonNullElse(routingKey, original.routingKey()), properties.build(), body);
    }

    /** The given ones replace all but Waybill's own and the trace. One that is given as it was shown keeps its AMQP type. */
    private Map<String, Object> headersFor(Message original, Limits limits) {
        Map<String, Object> mended = new HashMap<>(original.headers());
        if (headers != null) {
            Map<String, Object> changed = new HashMap<>();
            headers.forEach((name, value) -> {
                if (!mended.containsKey(name) || !looksAlike(mended.get(name), value)) {
                    changed.put(name, scalar(name, value));
                }
            });
            limits.checkHeaders(changed);
            Set<String> given = headers.keySet();
            mended.keySet()
                    .removeIf(name ->
                            !given.contains(name) && !name.startsWith(Headers.PREFIX) && !Headers.isTrace(name));
            mended.putAll(changed);
        }
        mended.keySet().removeAll(Set.of(Headers.STAMP, Headers.ACCEPTED_AT, Headers.TRIP));
        return mended;
    }

    private static boolean looksAlike(@Nullable Object stored, JsonNode given) {
        JsonNode shown =
                JsonMapper.shared().readTree(JsonMapper.shared().writeValueAsString(HeaderValues.plain(stored)));
        // A browser writes 1.0 as 1.
        return shown.equals(given) || (shown.isDouble() && given.isInt() && shown.doubleValue() == given.intValue());
    }

    private static Object scalar(String name, JsonNode value) {
        if (value.isString() || value.isBoolean()) {
            return value.isString() ? value.stringValue() : value.booleanValue();
        }
        if (value.isIntegralNumber() && value.canConvertToLong()) {
            return value.longValue();
        }
        if (value.isDouble() && Double.isFinite(value.doubleValue())) {
            return value.doubleValue();
        }
        throw HeaderReader.notAScalar("headers." + Text.oneLine(name));
    }

    /** Another publisher's message may have no content type, or any text for one. */
    private static MimeType typeOf(Message original) {
        try {
            return MimeTypeUtils.parseMimeType(
                    requireNonNullElse(original.properties().getContentType(), "application/json"));
        } catch (InvalidMimeTypeException e) {
            throw Refusal.invalid("the message's contentType is no media type, so give payloadBase64 and not payload");
        }
    }

    /** Reads it from JSON, within the limits of a new message. Only a parked message can be given another routing key. */
    public static Mending read(MessageInput input, InputStream body, boolean withRoutingKey) {
        List<String> fields = withRoutingKey
                ? List.of("payload", "payloadBase64", "headers", "routingKey")
                : List.of("payload", "payloadBase64", "headers");
        return input.parse(body, 1, in -> new Mending().fill(input, in, fields)).orElseGet(Mending::new);
    }

    private Mending fill(MessageInput input, JsonInput in, List<String> fields) {
        in.forEachField("the body of a replay", field -> {
            switch (fields.contains(field) ? field : "") {
                case "routingKey" -> routingKey = in.text(field);
                case "payload" -> payload = PayloadValue.read(in, input.json, input.limits);
                case "payloadBase64" -> bytes = in.isNull() ? null : input.base64(in);
                case "headers" -> headers = in.isNull() ? null : headersAsGiven(input, in);
                default -> throw JsonInput.unknownField(field, fields);
            }
        });
        return this;
    }

    /** Another publisher's message can have headers of any JSON shape, and they may be given back as they were shown. */
    private static Map<String, JsonNode> headersAsGiven(MessageInput input, JsonInput in) {
        Map<String, JsonNode> headers = new HashMap<>();
        in.forEachField("headers", name -> {
            headers.put(name, JsonMapper.shared().readTree(new SeriesInput(input).valueAsPayload(in)));
            input.limits.checkHeaderCount(headers.size());
        });
        return headers;
    }
}
