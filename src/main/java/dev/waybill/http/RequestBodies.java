package dev.waybill.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.http.arrival.ArrivingBody;
import dev.waybill.message.Refusal;
import dev.waybill.message.Text;
import jakarta.servlet.http.HttpServletRequest;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;

/** Opens request bodies, once they have arrived in full. A route must change nothing before it opens its body. */
final class RequestBodies {

    private RequestBodies() {}

    /** The body keeps its room in waybill.limits.requests-in-progress until it is closed, so close it when its messages are stored. */
    static InputStream open(HttpServletRequest request) {
        return ArrivingBody.of(request);
    }

    /** Opens a body that must have one of these media types. */
    static InputStream open(HttpServletRequest request, MediaType... types) {
        MediaType given = typeOf(request);
        if (Stream.of(types).noneMatch(given::equalsTypeAndSubtype)) {
            throw wrongType(request.getContentType(), types);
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

    static Refusal wrongType(@Nullable String given, MediaType... types) {
        String cure =
                Stream.of(types).map(type -> "'Content-Type: " + type + "'").collect(Collectors.joining(" or "));
        return new Refusal(
                Refusal.Reason.UNSUPPORTED_TYPE,
                "Content-Type is %s; add the header %s"
                        .formatted(Text.oneLine(requireNonNullElse(given, "missing")), cure));
    }

    static MediaType typeOf(HttpServletRequest request) {
        try {
            return MediaType.parseMediaType(requireNonNullElse(request.getContentType(), ""));
        } catch (InvalidMediaTypeException e) {
            return MediaType.APPLICATION_OCTET_STREAM;
        }
    }
}
