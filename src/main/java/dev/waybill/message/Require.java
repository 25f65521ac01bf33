package dev.waybill.message;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks of settings. A failure stops the start and names the setting. */
public final class Require {

    private Require() {}

    public static void that(boolean condition, String setting, String rule) {
        if (!condition) {
            throw new IllegalArgumentException(setting + " " + rule);
        }
    }

    public static void between(String setting, long value, long min, long max) {
        that(value >= min && value <= max, setting, "must be from %d to %d, not %d".formatted(min, max, value));
    }

    public static void between(String setting, Duration value, Duration min, Duration max) {
        that(
                value.compareTo(min) >= 0 && value.compareTo(max) <= 0,
                setting,
                "must be from %s to %s, not %s"
                        .formatted(Durations.format(min), Durations.format(max), Durations.format(value)));
    }

    public static void atLeast(String setting, long value, long min) {
        that(value >= min, setting, "must be at least %d, not %d".formatted(min, value));
    }

    /** Returns the text, unless it is missing, empty or a placeholder that nothing filled. Never shows it. */
    public static String text(String setting, @Nullable String value) {
        if (value == null || value.isBlank()) {
            throw new IllegalArgumentException(setting + " is missing or empty");
        }
        that(!value.contains("${"), setting, "has a ${...} placeholder that nothing fills");
        return value;
    }
}
