package dev.waybill.http;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.message.Headers.HeaderValues;
import dev.waybill.message.Message;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;

/**
 * All of a stored message but its body.
 *
 * @param size the bytes in its body
 * @param properties the AMQP properties that are set
 */
@Schema(name = "Contents")
record MessageContents(
        String exchange, int size, Map<String, Object> properties, Map<String, @Nullable Object> headers) {

    static MessageContents of(Message message) {
        BasicProperties given = message.properties();
        Map<String, Object> properties = new LinkedHashMap<>();
        BiConsumer<String, @Nullable Object> put =
                (name, value) -> properties.compute(name, (same, none) -> HeaderValues.plain(value));
        put.accept("messageId", given.getMessageId());
        put.accept("contentType", given.getContentType());
        put.accept("contentEncoding", given.getContentEncoding());
        put.accept("type", given.getType());
        put.accept("correlationId", given.getCorrelationId());
        put.accept("replyTo", given.getReplyTo());
        put.accept("timestamp", given.getTimestamp());
        put.accept("priority", given.getPriority());
        put.accept("deliveryMode", given.getDeliveryMode());
        put.accept("appId", given.getAppId());
        Map<String, @Nullable Object> headers = new TreeMap<>();
        message.headers().forEach((name, value) -> headers.put(name, HeaderValues.plain(value)));
        return new MessageContents(message.exchange(), message.body().length, properties, headers);
    }

    /** Never under the message's own type: a browser would run a payload that says it is a page or a script. */
    static ResponseEntity<byte[]> download(String name, Message message) {
        return ResponseEntity.ok()
                .contentType(MediaType.APPLICATION_OCTET_STREAM)
                .header(
                        HttpHeaders.CONTENT_DISPOSITION,
                        ContentDisposition.attachment()
                                .filename(name + ".bin")
                                .build()
                                .toString())
                .body(message.body());
    }

    /** What the OpenAPI document says of a route that gives a payload. */
    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @ApiResponse(
            responseCode = "200",
            description = "The body's bytes",
            content =
                    @Content(
                            mediaType = "application/octet-stream",
                            schema = @Schema(type = "string", format = "binary")))
    @interface DownloadRouteDocs {}
}
