package dev.waybill.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * What a caller may send.
 *
 * @param payload the largest body of one message; keep it within the broker's max_message_size
 * @param request the largest HTTP request body
 * @param requestsInProgress the bytes of all request bodies that are being read or stored at once
 * @param requestTime how long a request may take to arrive, from its first byte to its last
 * @param batch the most messages in one batch
 * @param headers the most headers on one message
 * @param headerBytes the most bytes in the names and values of one message's headers
 * @param jsonDepth the deepest nesting in a JSON payload
 */
@ConfigurationProperties("waybill.limits")
public record Limits(
        @DefaultValue("1MB") DataSize payload,
        @DefaultValue("16MB") DataSize request,
        @DefaultValue("48MB") DataSize requestsInProgress,
        @DefaultValue("60s") Duration requestTime,
        @DefaultValue("1000") int batch,
        @DefaultValue("64") int headers,
        @DefaultValue("16KB") DataSize headerBytes,
        @DefaultValue("200") int jsonDepth) {

    public Limits {
        Require.between("waybill.limits.request", request.toBytes(), 1, 1 << 29);
        Require.between("waybill.limits.payload", payload.toBytes(), 1, request.toBytes());
        Require.atLeast("waybill.limits.requests-in-progress", requestsInProgress.toBytes(), request.toBytes());
        Require.between("waybill.limits.request-time", requestTime, Duration.ofSeconds(1), Duration.ofHours(1));
        Require.between("waybill.limits.batch", batch, 1, 100_000);
        Require.between("waybill.limits.headers", headers, 0, 1000);
        // All properties must fit one AMQP frame of 128 KiB, with what dead-lettering adds.
        Require.between("waybill.limits.header-bytes", headerBytes.toBytes(), 0, 96 * 1024);
        Require.between("waybill.limits.json-depth", jsonDepth, 1, 10_000);
    }

    /** For a value that is read before it is known whether it is a payload. */
    Limits withAnyPayload() {
        return new Limits(request, request, requestsInProgress, requestTime, batch, headers, headerBytes, jsonDepth);
    }

    public void checkPayload(String field, long bytes) {
        if (bytes > payload.toBytes()) {
            throw tooLarge(field);
        }
    }

    public Refusal tooLarge(String field) {
        return new Refusal(
                Refusal.Reason.TOO_LARGE,
                "%s is larger than %d bytes; send a reference to it, or raise waybill.limits.payload"
                        .formatted(field, payload.toBytes()));
    }

    public void checkHeaderCount(int count) {
        if (count > headers) {
            throw Refusal.invalid("headers has more than " + headers + " entries; move some into the payload");
        }
    }

    public void checkHeaders(Map<String, Object> given) {
        long bytes = 0;
        for (Map.Entry<String, Object> header : given.entrySet()) {
            String name = header.getKey();
            if (name.isEmpty()) {
                throw Refusal.invalid("headers has an empty name");
            }
            checkShortString("a name in headers", name);
            if (Headers.isReserved(name)) {
                throw Refusal.invalid(
                        "headers." + name + " is a name that RabbitMQ, Spring or Waybill acts on; choose another");
            }
            bytes += utf8("headers", name).length
                    + utf8("headers." + name, header.getValue().toString()).length;
        }
        if (bytes > headerBytes.toBytes()) {
            throw Refusal.invalid(
                    "headers takes more than " + headerBytes.toBytes() + " bytes; move some into the payload");
        }
    }

    /** A longer one would throw inside the AMQP client and shift the confirm numbers of its channel. */
    public static void checkShortString(String field, @Nullable String value) {
        if (value != null && utf8(field, value).length > 255) {
            throw Refusal.invalid(field + " is longer than the 255 bytes that AMQP allows");
        }
    }

    /** Refuses text that UTF-8 cannot carry, which would otherwise arrive as question marks. */
    public static byte[] utf8(String field, String value) {
        byte[] bytes = value.getBytes(UTF_8);
        if (!new String(bytes, UTF_8).equals(value)) {
            throw Refusal.invalid(field + " has half of a surrogate pair, which UTF-8 cannot carry");
        }
        return bytes;
    }
}
