package dev.waybill.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.message.Headers.HeaderValues;
import dev.waybill.message.MessageInput.HeaderReader;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.InvalidMimeTypeException;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;
import org.springframework.util.NumberUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What an operator changes in a failed message. What is not given is kept. */
public final class Mending {
    private static final Pattern JSON_TYPE = Pattern.compile("(?i)[/+]json\\s*(;|$)");

    private final Limits limits;
    private @Nullable String routingKey;
    private @Nullable PayloadValue payload;
    private @Nullable String text;
    private byte @Nullable [] bytes;
    private @Nullable Map<String, JsonNode> headers;

    private Mending(Limits limits) {
        this.limits = limits;
    }

    public boolean isEmpty() {
        return toString().isEmpty();
    }

    public boolean hasRoutingKey() {
        return routingKey != null;
    }

    /** The names of what is changed, for the audit log. */
    @Override
    public String toString() {
        return Stream.of(
                        routingKey == null ? "" : "routingKey",
                        payloads() == 0 ? "" : "payload",
                        headers == null ? "" : "headers")
                .filter(name -> !name.isEmpty())
                .collect(joining(", "));
    }

    /** How the copy would differ. Refuses what {@link #applyTo} would. */
    public List<Difference> differencesFrom(Message original) {
        return Difference.between(original, applyTo(original, ""), limits);
    }

    /** The mended copy of a message as it was published, checked like a new message. */
    public Message applyTo(Message original, String newId) {
        Limits.checkShortString("routingKey", routingKey);
        byte[] body = bodyFor(original);
        if (payloads() > 0) {
            limits.checkPayload(bytes == null ? "payload" : "payloadBase64", body.length);
        }
        BasicProperties properties = original.properties()
                .builder()
                .messageId(newId)
                .headers(headersFor(original))
                .build();
        return new Message(
                original.exchange(), requireNonNullElse(routingKey, original.routingKey()), properties, body);
    }

    private long payloads() {
        return Stream.of(payload, text, bytes).filter(Objects::nonNull).count();
    }

    private byte[] bodyFor(Message original) {
        if (payloads() > 1) {
            throw Refusal.invalid("give at most one of text, payload and payloadBase64");
        }
        if (payload != null) {
            return PayloadText.inPlaceOf(original, new String(payload.bytes(typeOf(original)), UTF_8), limits);
        }
        if (text != null) {
            checkJson(text, original);
            PayloadText old = PayloadText.of(original, limits);
            return text.equals(old.forEditing()) ? original.body() : old.edited(text);
        }
        if (bytes != null) {
            String label = original.properties().getContentEncoding();
            try {
                ContentEncoding.of(label).checkStartOf(bytes);
            } catch (IOException e) {
                throw Refusal.invalid(
                        "the message's contentEncoding is %s, and the new payload is not compressed like that; compress it, or edit the text"
                                .formatted(Text.oneLine(label)));
            }
        }
        return requireNonNullElse(bytes, original.body());
    }

    private static void checkJson(String text, Message original) {
        try {
            if (JSON_TYPE
                    .matcher(requireNonNullElse(original.properties().getContentType(), ""))
                    .find()) {
                JsonMapper.shared().readValue(text, Object.class);
            }
        } catch (JacksonException e) {
            throw Refusal.invalid(
                    "the payload is not JSON, as its contentType says: " + Text.oneLine(e.getOriginalMessage()));
        }
    }

    /** The given ones replace all but Waybill's own and the trace. */
    private Map<String, Object> headersFor(Message original) {
        Map<String, Object> mended = new HashMap<>(original.headers());
        if (headers != null) {
            Map<String, Object> changed = new HashMap<>();
            headers.forEach((name, value) -> {
                if (!mended.containsKey(name) || !looksAlike(mended.get(name), value)) {
                    changed.put(name, inTheTypeOf(mended.get(name), name, scalar(name, value)));
                }
            });
            limits.checkHeaders(changed);
            Set<String> given = headers.keySet();
            mended.keySet().removeIf(name -> !given.contains(name) && !Headers.isKeptInAMend(name));
            mended.putAll(changed);
        }
        if (!mended.containsKey(Headers.STAMP)) {
            mended.put(Headers.FOREIGN, true);
        }
        mended.keySet()
                .removeAll(Set.of(
                        Headers.STAMP, Headers.ACCEPTED_AT, Headers.TRIP, Headers.SENT_AGAIN, Headers.IF_UNROUTABLE));
        return mended;
    }

    /** Numbers are compared by their value, since a reader may write 1.0 as 1. */
    private static boolean looksAlike(@Nullable Object stored, JsonNode given) {
        JsonNode shown =
                JsonMapper.shared().readTree(JsonMapper.shared().writeValueAsString(HeaderValues.plain(stored)));
        return shown.equals(
                (one, other) -> one.equals(other)
                                || (isFinite(one)
                                        && isFinite(other)
                                        && one.decimalValue().compareTo(other.decimalValue()) == 0)
                        ? 0
                        : 1,
                given);
    }

    private static boolean isFinite(JsonNode value) {
        return value.isIntegralNumber() || (value.isDouble() && Double.isFinite(value.doubleValue()));
    }

    /** A header that is edited keeps its AMQP type, unless it is given as another kind of JSON value. */
    private static Object inTheTypeOf(@Nullable Object stored, String name, Object given) {
        try {
            if (stored instanceof Number old && given instanceof Number number) {
                Number typed = NumberUtils.convertNumberToTargetClass(number, old.getClass());
                Assert.isTrue(
                        new BigDecimal(typed.toString()).compareTo(new BigDecimal(number.toString())) == 0,
                        "it would be rounded");
                return typed;
            }
            if (given instanceof String text && stored instanceof byte[]) {
                return Base64.getDecoder().decode(text);
            }
            return given instanceof String text && stored instanceof Date ? Date.from(Instant.parse(text)) : given;
        } catch (IllegalArgumentException | DateTimeException e) {
            throw Refusal.invalid(
                    "headers.%s has the type %s, which cannot hold the new value; bytes are given in Base64, and a timestamp in ISO 8601"
                            .formatted(Text.oneLine(name), Difference.typeOf(stored)));
        }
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
                ? List.of("text", "payload", "payloadBase64", "headers", "routingKey")
                : List.of("text", "payload", "payloadBase64", "headers");
        Mending mending = new Mending(input.limits);
        return input.parse(body, 1, in -> mending.fill(input, in, fields)).orElse(mending);
    }

    private Mending fill(MessageInput input, JsonInput in, List<String> fields) {
        in.forEachField("the body of a replay", field -> {
            switch (fields.contains(field) ? field : "") {
                case "routingKey" -> routingKey = in.text(field);
                case "text" ->
                    text = in.isNull()
                            ? null
                            : in.string(field, limits.payload().toBytes()).orElseThrow(() -> limits.tooLarge(field));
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
