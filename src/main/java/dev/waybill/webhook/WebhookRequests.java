package dev.waybill.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.inbox.Republishing;
import dev.waybill.message.Digest;
import dev.waybill.message.HeaderValues;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.Traces;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Turns a message into the request that delivers it. */
final class WebhookRequests {

    private final URI url;
    private final @Nullable Signer signer;

    WebhookRequests(URI url, @Nullable Signer signer) {
        this.url = url;
        this.signer = signer;
    }

    HttpRequest of(Message message, QueuedMessage.Identity identity, String attempt) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(url).POST(HttpRequest.BodyPublishers.ofByteArray(message.body()));
        // Not the message id, which other publishers reuse and which may hold the dot that a signature forbids.
        String id = "msg_" + (identity.id().isEmpty() ? Digest.of(Digest.random()) : identity.fingerprint());
        long timestamp = Instant.now().getEpochSecond();
        request.header("User-Agent", "Waybill")
                .header("webhook-id", id)
                .header("webhook-timestamp", Long.toString(timestamp));
        if (signer != null) {
            request.header("webhook-signature", signer.sign(id, timestamp, message.body()));
        }

        BasicProperties properties = message.properties();
        String contentType = requireNonNullElse(properties.getContentType(), "application/octet-stream");
        request.header("Content-Type", encode(contentType.getBytes(UTF_8), c -> c == '%' || fitsAValue(c)));
        add(
                request,
                "Content-Encoding",
                properties.getContentEncoding() != null && isCompression(properties.getContentEncoding())
                        ? properties.getContentEncoding()
                        : null);
        add(request, "waybill-message-id", message.id());
        add(request, "waybill-exchange", message.exchange());
        add(request, "waybill-routing-key", message.routingKey());
        add(request, "waybill-attempt", attempt);
        add(request, "waybill-type", properties.getType());
        add(request, "waybill-correlation-id", properties.getCorrelationId());
        add(request, "waybill-accepted-at", message.header(Headers.ACCEPTED_AT));
        Traces.current().forEach(request::header);
        message.headers().forEach((name, value) -> {
            if (Republishing.isOwnHeader(name)
                    && !Traces.isTraceHeader(name)
                    && !name.equals(Headers.STAMP)
                    && !name.equals(Headers.ACCEPTED_AT)) {
                add(
                        request,
                        "waybill-header-" + encode(name.getBytes(UTF_8), WebhookRequests::fitsAName),
                        HeaderValues.text(value));
            }
        });
        return request.build();
    }

    /** Spring's publishers put a charset in this property, which HTTP would take for a compression. */
    private static boolean isCompression(String contentEncoding) {
        return contentEncoding.matches("gzip|deflate|br|zstd");
    }

    private static void add(HttpRequest.Builder request, String name, @Nullable String value) {
        if (value != null) {
            // HTTP would strip a space at either end.
            request.header(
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
