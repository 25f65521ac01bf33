package dev.waybill.message;

import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The headers that Waybill adds to a message, and those that a caller may not set. */
public final class Headers {

    public static final String PREFIX = "waybill-";

    /** Tells one acceptance of an id from a later one. */
    public static final String STAMP = "waybill-stamp";

    public static final String ACCEPTED_AT = "waybill-accepted-at";

    /** Other publishers may set this one too. */
    public static final String ORDERING_KEY = "waybill-ordering-key";

    /** Names the bulk replay that has sent a confirmed message again. */
    public static final String SENT_AGAIN = "waybill-sent-again";

    /** The id of the waybill, where a send of an adopted application has a {@code message_id} of its own. */
    public static final String ID = "waybill-id";

    /** Marks a message that the application has put together itself, and names the template that it was sent with. */
    public static final String SENDER = "waybill-sender";

    /** Marks another publisher's message that has a stamp only because it was mended or replayed. */
    public static final String FOREIGN = "waybill-foreign";

    /** On a message with a sender: {@code drop} or {@code return} if it is to end where no queue takes it, and is not to be resent. */
    public static final String IF_UNROUTABLE = "waybill-if-unroutable";

    /** Tells a message that has come to an adopted queue by way of another queue or a listener from one that has not. */
    public static final String TRIP = "waybill-trip";

    /** Tells one publish from any other, so that a return is matched to it. */
    public static final String PUBLISH = "waybill-publish";

    private static final Pattern RESERVED = Pattern.compile(
            "b?cc|retry-count|springBatchFormat|(waybill-|spring_|amqp_|x-(first|last)-death-).*|__.*TypeId__"
                    + "|x-(death|delivery-count|acquired-count|delay|stream-offset|invalid-headers)",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private Headers() {}

    /** Whether the header carries the W3C trace context. */
    public static boolean isTrace(String name) {
        return name.equals("traceparent") || name.equals("tracestate");
    }

    /** Whether Waybill has made the body and the properties of a stamped message that has these headers. */
    public static boolean isMadeByWaybill(Map<String, ?> headers) {
        return !headers.containsKey(SENDER) && !headers.containsKey(FOREIGN);
    }

    static boolean isKeptInAMend(String name) {
        return name.startsWith(PREFIX) || isTrace(name);
    }

    /** Whether the broker, Spring or Waybill would act on a header of this name. */
    static boolean isReserved(String name) {
        return RESERVED.matcher(name).matches();
    }

    /** AMQP's typed header values in the types that JSON has. */
    public static final class HeaderValues {

        private static final JsonMapper JSON = JsonMapper.shared();

        private HeaderValues() {}

        /** Bytes become Base64 and a timestamp ISO 8601. */
        public static @Nullable Object plain(@Nullable Object value) {
            if (value == null || value instanceof Number || value instanceof Boolean) {
                return value;
            }
            if (value instanceof Map<?, ?> table) {
                Map<String, @Nullable Object> plain = new TreeMap<>();
                table.forEach((name, inner) -> plain.put(String.valueOf(name), plain(inner)));
                return plain;
            }
            if (value instanceof List<?> array) {
                return array.stream().map(HeaderValues::plain).toList();
            }
            if (value instanceof byte[] bytes) {
                return Base64.getEncoder().encodeToString(bytes);
            }
            return value instanceof Date date ? date.toInstant().toString() : value.toString();
        }

        /** Text as it is, and anything else as JSON. */
        public static String text(@Nullable Object value) {
            Object plain = plain(value);
            return plain instanceof String text ? text : JSON.writeValueAsString(plain);
        }
    }
}
