package dev.waybill.message;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.InvalidMimeTypeException;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;

/** A message as a caller has given it, before it is checked. */
public final class MessageDraft {

    /** RabbitMQ closes a channel that publishes with this reply address and does not itself consume the replies. */
    private static final String DIRECT_REPLY_TO = "amq.rabbitmq.reply-to";

    private static final Duration LONGEST_DELAY = Duration.ofDays(30);

    public @Nullable String publishedBy;
    public @Nullable String id;
    public @Nullable String exchange;
    public @Nullable String routingKey;
    public @Nullable String contentType;
    public @Nullable String contentEncoding;
    public @Nullable String type;
    public @Nullable String correlationId;
    public @Nullable String replyTo;
    public @Nullable String delay;
    public @Nullable String deliverAt;
    public @Nullable String orderingKey;
    public byte @Nullable [] bytes;

    @Nullable
    PayloadValue payload;

    public final Map<String, Object> headers = new HashMap<>();

    /** Headers that Waybill has made, to which the caller's limits do not apply. */
    public final Map<String, Object> uncountedHeaders = new HashMap<>();

    /** Takes the id from the {@code Idempotency-Key} header, bare or quoted. */
    public MessageDraft withKey(@Nullable String header) {
        if (header != null) {
            String key = MessageIds.check("Idempotency-Key", header.replaceFirst("^\"(.*)\"$", "$1"));
            if (id != null && !id.equals(key)) {
                throw Refusal.invalid("id and the Idempotency-Key header differ; give one of them");
            }
            id = key;
        }
        return this;
    }

    /** Refuses all that the broker or its client would, so that what is stored can be sent. */
    Submission check(Limits limits, List<String> exchanges, Map<String, String> trace) {
        if (routingKey == null) {
            throw Refusal.invalid("routingKey is missing; it is required, and may be empty");
        }
        if (exchange != null && !exchanges.contains(exchange)) {
            throw Refusal.invalid("exchange must be one of waybill.exchanges: " + String.join(", ", exchanges));
        }
        Limits.checkShortString("routingKey", routingKey);
        if (DIRECT_REPLY_TO.equals(replyTo)) {
            throw Refusal.invalid("replyTo cannot be " + DIRECT_REPLY_TO
                    + ", which works only for a publisher with its own AMQP channel; name a queue for the replies");
        }
        limits.checkHeaders(headers);
        headers.putAll(uncountedHeaders);
        if (orderingKey != null) {
            if (delay != null || deliverAt != null) {
                throw Refusal.invalid(
                        "orderingKey cannot be given with delay or deliverAt, which would hold back the key's later messages");
            }
            headers.put(Headers.ORDERING_KEY, OrderingKey.check(orderingKey));
        }
        if (headers.keySet().stream().noneMatch(Headers::isTrace)) {
            headers.putAll(trace);
        }
        String mediaType = requireNonNullElse(
                shortString("contentType", contentType),
                payload == null ? "application/octet-stream" : "application/json");
        BasicProperties properties = new BasicProperties.Builder()
                .messageId(id == null ? MessageIds.generate() : MessageIds.check("id", id))
                .deliveryMode(Message.PERSISTENT)
                // A payload is written as UTF-8, so its label must not name another charset.
                .contentType(
                        payload == null || contentType == null
                                ? mediaType
                                : ContentEncoding.PLAIN_UTF_8.labelled(mediaType))
                .contentEncoding(shortString("Content-Encoding", contentEncoding))
                .type(shortString("type", type))
                .correlationId(shortString("correlationId", correlationId))
                .replyTo(shortString("replyTo", replyTo))
                .headers(headers)
                .build();
        Limits.checkShortString("contentType", properties.getContentType());
        byte[] body = body(mediaType);
        limits.checkPayload(payload == null ? "payloadBase64" : "payload", body.length);
        Message message = new Message(requireNonNullElse(exchange, exchanges.get(0)), routingKey, properties, body);
        return withItsTime(message);
    }

    private Submission withItsTime(Message message) {
        if (delay != null && deliverAt != null) {
            throw Refusal.invalid("give at most one of delay and deliverAt");
        }
        Duration wait = delay == null ? Duration.ZERO : TextValues.duration("delay", delay);
        Instant at = deliverAt == null ? Instant.EPOCH : TextValues.time("deliverAt", deliverAt);
        if (wait.isNegative() || wait.compareTo(LONGEST_DELAY) > 0) {
            throw Refusal.invalid("delay must be from 0s to 30 days");
        }
        if (deliverAt != null && at.isAfter(Instant.now().plus(LONGEST_DELAY))) {
            throw Refusal.invalid("deliverAt must be within 30 days");
        }
        return new Submission(message, wait, at, publishedBy);
    }

    private byte[] body(String mediaType) {
        if ((payload == null) == (bytes == null)) {
            throw Refusal.invalid("give exactly one of payload and payloadBase64");
        }
        try {
            MimeType parsed = MimeTypeUtils.parseMimeType(mediaType);
            return payload == null ? requireNonNull(bytes) : payload.bytes(parsed);
        } catch (InvalidMimeTypeException e) {
            throw Refusal.invalid("contentType must be a media type such as text/plain");
        }
    }

    private static @Nullable String shortString(String field, @Nullable String value) {
        Limits.checkShortString(field, value);
        return value == null || value.isEmpty() ? null : value;
    }
}
