package dev.waybill.store;

import static java.util.Objects.requireNonNull;

import dev.waybill.message.Failure;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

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
