package dev.waybill.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a script returned, or a part of it. */
public final class Reply {

    private final @Nullable Object value;

    Reply(@Nullable Object value) {
        this.value = value;
    }

    public boolean isNil() {
        return value == null;
    }

    public byte[] bytes() {
        return (byte[]) requireNonNull(value);
    }

    public String text() {
        return new String(bytes(), UTF_8);
    }

    public long number() {
        return value instanceof Long number ? number : Long.parseLong(text());
    }

    /** The constant whose name the script gave in lower case. */
    public <E extends Enum<E>> E as(Class<E> type) {
        return Enum.valueOf(type, text().toUpperCase(Locale.ROOT));
    }

    public Reply get(int index) {
        return new Reply(elements().get(index));
    }

    public List<Reply> list() {
        return elements().stream().map(Reply::new).toList();
    }

    /** Reads the result of {@code HGETALL}. */
    public Fields fields() {
        Map<String, String> fields = new HashMap<>();
        for (int i = 0; i < elements().size(); i += 2) {
            fields.put(get(i).text(), get(i + 1).text());
        }
        return new Fields(fields);
    }

    private List<?> elements() {
        return (List<?>) requireNonNull(value);
    }
}
