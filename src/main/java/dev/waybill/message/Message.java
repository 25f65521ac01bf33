package dev.waybill.message;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A message as AMQP carries it. The properties are the client's own, so that nothing is altered on
 * the way to Redis and back.
 */
@SuppressWarnings("ArrayRecordComponent") // bodies are large, and are neither copied nor compared
public record Message(String exchange, String routingKey, BasicProperties properties, byte[] body) {

    public static final int PERSISTENT = 2;

    /** That of its waybill, which is the AMQP {@code message_id} unless {@link Headers#ID} has one. Other publishers may set none. */
    public @Nullable String id() {
        String given = properties.getMessageId();
        String own = header(Headers.ID);
        return given != null && own != null && MessageIds.standsFor(own, given) ? own : given;
    }

    public Map<String, Object> headers() {
        return requireNonNullElse(properties.getHeaders(), Map.of());
    }

    public @Nullable String header(String name) {
        return Objects.toString(headers().get(name), null);
    }

    /** A copy with these headers added or replaced. */
    public Message withHeaders(Map<String, ?> added) {
        Map<String, Object> headers = new HashMap<>(headers());
        headers.putAll(added);
        return new Message(
                exchange, routingKey, properties.builder().headers(headers).build(), body);
    }

    /** A copy as it is published, with the marks of one acceptance. */
    public Message stamped(String stamp, Instant acceptedAt) {
        Map<String, Object> headers = new HashMap<>(headers());
        headers.put(Headers.STAMP, stamp);
        headers.put(Headers.ACCEPTED_AT, acceptedAt.toString());
        return new Message(
                exchange,
                routingKey,
                properties
                        .builder()
                        .headers(headers)
                        .timestamp(
                                properties.getTimestamp() == null && Headers.isMadeByWaybill(headers)
                                        ? Date.from(acceptedAt)
                                        : properties.getTimestamp())
                        .build(),
                body);
    }

    /** Stands for what makes two messages with one id the same message. */
    public String contentDigest() {
        String contentType = requireNonNullElse(properties.getContentType(), "");
        OrderingKey key = OrderingKey.of(this);
        return key == null
                ? Digest.of(body, exchange, routingKey, contentType)
                : Digest.of(body, exchange, routingKey, contentType, key.text());
    }

    /** Leaves out the body and the headers, which must not reach a log. */
    @Override
    public String toString() {
        return "message " + Text.oneLine(String.valueOf(id()));
    }
}
