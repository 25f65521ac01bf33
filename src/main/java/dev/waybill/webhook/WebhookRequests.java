package dev.waybill.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.inbox.QueuedMessage.Republishing;
import dev.waybill.message.ContentEncoding;
import dev.waybill.message.Digest;
import dev.waybill.message.EventHeaders;
import dev.waybill.message.Headers;
import dev.waybill.message.Headers.HeaderValues;
import dev.waybill.message.Message;
import dev.waybill.message.OrderingKey;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/** Turns a message into the request that delivers it. */
final class WebhookRequests {

    private final WebhookTarget target;
    private final Supplier<Map<String, String>> trace;

    WebhookRequests(WebhookTarget target, Supplier<Map<String, String>> trace) {
        this.target = target;
        this.trace = trace;
    }

    Request.Builder of(Message message, QueuedMessage.Identity identity, String attempt) {
        Request.Builder request =
                new Request.Builder().url(target.url()).post(RequestBody.create(message.body(), null));
        // Not the message id, which other publishers reuse and which may hold the dot that a signature forbids.
        String id = "msg_" + (identity.id().isEmpty() ? Digest.of(Digest.random()) : identity.fingerprint());
        long timestamp = Instant.now().getEpochSecond();
        request.header("User-Agent", "Waybill")
                .header("Accept-Encoding", "identity")
                .header("webhook-id", id)
                .header("webhook-timestamp", Long.toString(timestamp));
        target.headers().forEach(request::header);
        if (!target.signers().isEmpty()) {
            request.header(
                    "webhook-signature",
                    target.signers().stream()
                            .map(signer -> signer.sign(id, timestamp, message.body()))
                            .collect(joining(" ")));
        }
        EventHeaders.toHttp(message.headers()).forEach(request::header);

        BasicProperties properties = message.properties();
        ContentEncoding encoding = ContentEncoding.of(properties.getContentEncoding());
        String contentType =
                encoding.labelled(requireNonNullElse(properties.getContentType(), "application/octet-stream"));
        request.header("Content-Type", encode(contentType.getBytes(UTF_8), c -> c == '%' || fitsAValue(c)));
        List<String> compressions = encoding.compressions();
        add(request, "Content-Encoding", compressions.isEmpty() ? null : String.join(", ", compressions));
        add(request, "waybill-message-id", message.id());
        add(request, "waybill-exchange", message.exchange());
        add(request, "waybill-routing-key", message.routingKey());
        add(request, "waybill-attempt", attempt);
        add(request, "waybill-type", properties.getType());
        add(request, "waybill-correlation-id", properties.getCorrelationId());
        add(request, "waybill-accepted-at", message.header(Headers.ACCEPTED_AT));
        OrderingKey key = OrderingKey.of(message);
        add(request, Headers.ORDERING_KEY, key == null ? null : key.text());
        trace.get().forEach(request::header);
        message.headers().forEach((name, value) -> {
            if (Republishing.isOwnHeader(name)
                    && !Headers.isTrace(name)
                    && !name.startsWith(EventHeaders.AS_RECEIVED)
                    && !name.equals(Headers.STAMP)
                    && !name.equals(Headers.ORDERING_KEY)
                    && !name.equals(Headers.ACCEPTED_AT)) {
                add(
                        request,
                        "waybill-header-" + encode(name.getBytes(UTF_8), WebhookRequests::fitsAName),
                        HeaderValues.text(value));
            }
        });
        return request;
    }

    private static void add(Request.Builder request, String name, @Nullable String value) {
        if (value != null) {
            // HTTP would strip a space at either end.
            request.addHeader(
                    name,
                    encode(value.getBytes(UTF_8), WebhookRequests::fitsAValue).replaceAll("^ | $", "%20"));
        }
    }

    private static boolean fitsAValue(int c) {
        return c >= ' ' && c < 127 && c != '%';
    }

    private static boolean fitsAName(int c) {
        return c < 127 && (Character.isLetterOrDigit(c) || "!#$&'*+-.^_`|~".indexOf(c) >= 0);
    }

    private static String encode(byte[] text, IntPredicate fits) {
        StringBuilder encoded = new StringBuilder(text.length);
        for (byte b : text) {
            if (fits.test(b & 0xff)) {
                encoded.append((char) b);
            } else {
                encoded.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
            }
        }
        return encoded.toString();
    }
}
