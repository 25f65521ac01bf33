package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.message.Failure;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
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

    public boolean isEmpty() {
        return elements().isEmpty();
    }

    /** Why this item of a script has failed, or null. */
    @Nullable
    String failure() {
        return value instanceof List<?> pair
                        && pair.size() == 2
                        && pair.get(0) instanceof byte[] mark
                        && mark.length == 1
                        && mark[0] == '!'
                ? get(1).text()
                : null;
    }

    /** Why the first of a script's items has failed that has, or null. */
    @Nullable
    String firstFailure() {
        return list().stream()
                .map(Reply::failure)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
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

    /** The fields of a Redis hash. A hash that does not exist has none. */
    public record Fields(Map<String, String> all) {

        public boolean isEmpty() {
            return all.isEmpty();
        }

        public String text(String name) {
            return requireNonNull(all.get(name), name);
        }

        public @Nullable String optional(String name) {
            return all.get(name);
        }

        public long number(String name) {
            return Long.parseLong(all.getOrDefault(name, "0"));
        }

        public Instant time(String name) {
            return Instant.ofEpochMilli(Long.parseLong(text(name)));
        }

        public @Nullable Failure failure(String name) {
            String stored = all.get(name);
            return stored == null ? null : parseFailure(stored);
        }

        /** An error is stored as its code, a space and its detail. */
        public static String stored(Failure failure) {
            return failure.code() + " " + failure.detail();
        }

        public static Failure parseFailure(String stored) {
            int space = stored.indexOf(' ');
            return new Failure(stored.substring(0, space), stored.substring(space + 1));
        }
    }
}
