package dev.waybill.message;

import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** AMQP's typed header values in the types that JSON has. */
public final class HeaderValues {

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
