package dev.waybill.api;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.message.Limits;
import dev.waybill.message.Refusal;
import dev.waybill.message.Text;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;

/** Opens request bodies, and bounds their size, their time, and the bytes of all of them at once. */
@Component
final class RequestBodies {

    /** Up to this size a body needs no room, so that large ones cannot crowd out the usual ones. Tomcat's threads bound these. */
    private static final long SMALL = 32 << 10;

    private static final Duration LONGEST_READ = Duration.ofSeconds(60);

    private final Limits limits;
    private final Semaphore room;

    RequestBodies(Limits limits) {
        this.limits = limits;
        this.room = new Semaphore((int) Math.min(limits.requestsInProgress().toBytes(), Integer.MAX_VALUE));
    }

    /** The body keeps its room until it is closed, so close it when its messages are stored. */
    InputStream open(HttpServletRequest request) throws IOException {
        Body body = new Body(request.getInputStream());
        body.admit(request.getContentLengthLong());
        return body;
    }

    /** Opens a body that must have one of these media types. */
    InputStream open(HttpServletRequest request, MediaType... types) throws IOException {
        MediaType given = typeOf(request);
        if (Stream.of(types).noneMatch(given::equalsTypeAndSubtype)) {
            String cure =
                    Stream.of(types).map(type -> "'Content-Type: " + type + "'").collect(Collectors.joining(" or "));
            throw new Refusal(
                    Refusal.Reason.UNSUPPORTED_TYPE,
                    "Content-Type is %s; add the header %s"
                            .formatted(Text.oneLine(requireNonNullElse(request.getContentType(), "missing")), cure));
        }
        Charset charset = requireNonNullElse(given.getCharset(), UTF_8);
        if (!charset.equals(UTF_8) && !charset.equals(US_ASCII)) {
            throw new Refusal(
                    Refusal.Reason.UNSUPPORTED_TYPE, "Content-Type has charset " + charset + "; send JSON as UTF-8");
        }
        if (!requireNonNullElse(request.getHeader("Content-Encoding"), "identity")
                .equalsIgnoreCase("identity")) {
            throw new Refusal(
                    Refusal.Reason.UNSUPPORTED_TYPE,
                    "Content-Encoding is not supported here; send the body uncompressed");
        }
        return open(request);
    }

    static MediaType typeOf(HttpServletRequest request) {
        try {
            return MediaType.parseMediaType(requireNonNullElse(request.getContentType(), ""));
        } catch (InvalidMediaTypeException e) {
            return MediaType.APPLICATION_OCTET_STREAM;
        }
    }

    /** Once it has refused, every read does, so a batch cannot take that for the fault of one message and go on. */
    private final class Body extends InputStream {

        private final InputStream in;
        private final long deadline = System.nanoTime() + LONGEST_READ.toNanos();
        private long read;
        private int held;
        private @Nullable Refusal refused;

        Body(InputStream in) {
            this.in = in;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            if (refused == null && System.nanoTime() - deadline > 0) {
                refused = Refusal.invalid("the request body took longer than " + LONGEST_READ.toSeconds()
                        + " s to arrive; send less at a time");
            }
            if (refused != null) {
                throw refused;
            }
            try {
                int count = in.read(buffer, offset, length);
                read += Math.max(0, count);
                admit(read);
                return count;
            } catch (IOException e) {
                refused = Refusal.invalid("the request body was cut off or is not valid HTTP; nothing was stored");
            } catch (Refusal e) {
                refused = e;
            }
            throw refused;
        }

        @Override
        public void close() {
            room.release(held);
            held = 0;
        }

        private void admit(long size) {
            if (size > limits.request().toBytes()) {
                throw new Refusal(
                        Refusal.Reason.TOO_LARGE,
                        "the request body is larger than %d bytes; send less at a time, or raise waybill.limits.request"
                                .formatted(limits.request().toBytes()));
            }
            if (size > SMALL && size > held) {
                if (!room.tryAcquire((int) size - held)) {
                    throw new Refusal(
                            Refusal.Reason.FULL,
                            "too many large requests are in progress; nothing was stored, so retry later");
                }
                held = (int) size;
            }
        }
    }
}
