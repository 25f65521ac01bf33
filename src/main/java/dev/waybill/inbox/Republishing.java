package dev.waybill.inbox;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes a received message's properties safe to publish again, and changes nothing else about them. */
public final class Republishing {

    /** Say how one trip through the broker went, and would be wrong on the next. */
    private static final Pattern OF_ONE_TRIP = Pattern.compile(
            "x-(first|last)-death-.*|x-(death|delivery-count|acquired-count)|spring_(listener_return|returned_message)_correlation");

    private Republishing() {}

    /** Whether the header belongs to the message, and not to its trip or to Waybill's routing of it. */
    public static boolean isOwnHeader(String name) {
        return !OF_ONE_TRIP.matcher(name).matches() && !QueuedMessage.ROUTE_HEADERS.contains(name);
    }

    /** Moves what the broker would act on a second time to {@code waybill-*} headers. */
    static BasicProperties properties(BasicProperties received, boolean isCopy) {
        Map<String, Object> headers = new HashMap<>();
        requireNonNullElse(received.getHeaders(), Map.<String, Object>of()).forEach((name, value) -> {
            // A copy's x-death tells only of Waybill's own retry queues.
            if (name.equals("CC") || name.equals("BCC") || (name.equals("x-death") && !isCopy)) {
                headers.put(Headers.PREFIX + name.toLowerCase(Locale.ROOT), fitting(value));
            } else if (isOwnHeader(name)) {
                headers.put(Text.cut(name, 255), fitting(value));
            }
        });
        if (received.getUserId() != null) {
            headers.put("waybill-user-id", received.getUserId());
        }
        if (received.getExpiration() != null) {
            headers.put("waybill-expiration", received.getExpiration());
        }
        return received.builder()
                .headers(headers)
                .userId(null)
                .expiration(null)
                .deliveryMode(deliveryMode(received))
                .contentType(fit(received.getContentType()))
                .contentEncoding(fit(received.getContentEncoding()))
                .correlationId(fit(received.getCorrelationId()))
                .replyTo(fit(received.getReplyTo()))
                .messageId(fit(received.getMessageId()))
                .type(fit(received.getType()))
                .appId(fit(received.getAppId()))
                .clusterId(fit(received.getClusterId()))
                .build();
    }

    /** Spring throws on any other mode, even while it reads a return, which would then pass for a confirm. */
    static @Nullable Integer deliveryMode(BasicProperties received) {
        Integer mode = received.getDeliveryMode();
        return mode == null || mode == 1 ? mode : Integer.valueOf(Message.PERSISTENT);
    }

    /** The client reads each byte that is not UTF-8 as a character of three, so a short string can outgrow its limit. */
    private static @Nullable String fit(@Nullable String shortString) {
        return shortString == null ? null : Text.cut(shortString, 255);
    }

    private static @Nullable Object fitting(@Nullable Object value) {
        if (value instanceof Map<?, ?> table) {
            Map<String, @Nullable Object> fitted = new HashMap<>();
            table.forEach((name, inner) -> fitted.put(Text.cut(String.valueOf(name), 255), fitting(inner)));
            return fitted;
        }
        return value instanceof List<?> array
                ? array.stream().map(Republishing::fitting).toList()
                : value;
    }
}
