package dev.waybill.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.message.Headers.HeaderValues;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A CloudEvent's attributes in binary mode: {@code ce-*} headers in HTTP, and {@code cloudEvents_*} headers in AMQP. */
public final class EventHeaders {
    public static final String HTTP = "ce-";
    public static final String AMQP = "cloudEvents_";

    /**
     * Senders differ in what they percent-encode, and some receivers decode nothing. Where encoding a value again would
     * not give what was received, that travels too, under this prefix.
     */
    public static final String AS_RECEIVED = "waybill-ce-";

    private static final Pattern AMQP_NAME = Pattern.compile("cloudEvents[_:]([a-z0-9]+)");
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

    private EventHeaders() {}

    /** The value of a {@code ce-*} header; null if its escapes are not UTF-8. A % that starts no escape stands for itself. */
    public static @Nullable String decode(String received) {
        String text = received.length() > 1 && received.startsWith("\"") && received.endsWith("\"")
                ? received.substring(1, received.length() - 1).replaceAll("\\\\(.)", "$1")
                : received;
        StringBuilder decoded = new StringBuilder();
        Matcher escapes = ESCAPES.matcher(text);
        try {
            while (escapes.find()) {
                ByteBuffer bytes =
                        ByteBuffer.wrap(HexFormat.of().parseHex(escapes.group().replace("%", "")));
                escapes.appendReplacement(
                        decoded,
                        Matcher.quoteReplacement(
                                UTF_8.newDecoder().decode(bytes).toString()));
            }
        } catch (CharacterCodingException e) {
            return null;
        }
        return escapes.appendTail(decoded).toString();
    }

    /** As the HTTP binding has it: a space, a quote, a % and all that is not printable ASCII become escapes. */
    public static String encode(String value) {
        StringBuilder encoded = new StringBuilder();
        for (byte b : value.getBytes(UTF_8)) {
            boolean plain = b > ' ' && b < 127 && b != '"' && b != '%';
            encoded.append(
                    plain
                            ? String.valueOf((char) b)
                            : "%" + HexFormat.of().withUpperCase().toHexDigits(b));
        }
        return encoded.toString();
    }

    /** Whether a received value can be sent on as it is. */
    public static boolean fitsHttp(String received) {
        return received.chars().allMatch(c -> c >= ' ' && c < 127);
    }

    /** The {@code ce-*} headers for a message's own. Other publishers may use the binding's older separator, a colon. */
    public static Map<String, String> toHttp(Map<String, Object> headers) {
        Map<String, String> http = new TreeMap<>();
        headers.forEach((name, value) -> {
            Matcher attribute = AMQP_NAME.matcher(name);
            if (attribute.matches() && !attribute.group(1).equals("datacontenttype")) {
                String text = HeaderValues.text(value);
                String received = Objects.toString(headers.get(AS_RECEIVED + attribute.group(1)), null);
                // A mended replay may have changed the value since.
                boolean stillHolds = received != null
                        && fitsHttp(received)
                        && text.equals(requireNonNullElse(decode(received), received));
                http.put(HTTP + attribute.group(1), stillHolds ? received : encode(text));
            }
        });
        return http;
    }
}
