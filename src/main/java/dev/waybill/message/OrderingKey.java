package dev.waybill.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.message.Headers.HeaderValues;
import org.jspecify.annotations.Nullable;

/** What the messages that must stay in order share. A key belongs to its exchange, so two teams may use the same text. */
public record OrderingKey(String exchange, String text) {
    private static final int MAX_BYTES = 200;

    /** Null for a message with none. Another publisher's key may have any type and length. */
    public static @Nullable OrderingKey of(Message message) {
        Object value = message.headers().get(Headers.ORDERING_KEY);
        String text = value instanceof byte[] bytes
                ? new String(bytes, UTF_8)
                : value == null ? "" : HeaderValues.text(value);
        return text.isEmpty() ? null : new OrderingKey(message.exchange(), text);
    }

    public static String check(String text) {
        return check("orderingKey", text);
    }

    public static String check(String field, String text) {
        int bytes = Limits.utf8(field, text).length;
        if (bytes == 0 || bytes > MAX_BYTES) {
            throw Refusal.invalid("%s must be 1 to %d bytes of UTF-8, and has %d".formatted(field, MAX_BYTES, bytes));
        }
        return text;
    }

    /** The term under which Redis lists the messages with this text as their key, on any exchange. */
    public static String term(String text) {
        return Digest.of("orderingKey", text);
    }

    /** Names the key's lines in Redis. It is stored, so it never changes; scripts take its first half for the term. */
    public String line() {
        return term(text) + Digest.of(exchange);
    }

    public String shown() {
        return Text.cut(text, MAX_BYTES);
    }

    /** For a message that comes after one of its key that was not stored. */
    public static Refusal outOfTurn(Refusal.Reason reason) {
        return new Refusal(
                reason,
                "an earlier message with this orderingKey was refused, and this one would overtake it; send it again after that one");
    }
}
