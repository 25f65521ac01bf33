package dev.waybill.message;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;

/** Reads times, durations, numbers and choices as people type them, and refuses them under their field's name. */
public final class TextValues {

    private static final Instant LATEST = Instant.parse("2200-01-01T00:00:00Z");

    private enum Truth {
        TRUE,
        FALSE
    }

    private TextValues() {}

    /** False if it is not given. */
    public static boolean isTrue(String field, @Nullable String text) {
        return text != null && choice(field, text, Truth.class) == Truth.TRUE;
    }

    /** A time outside all that Waybill can have stored is moved to the nearest end. */
    public static Instant time(String field, String text) {
        try {
            // In a query, the + of an offset arrives as a space.
            Instant time = OffsetDateTime.parse(text.strip().replaceFirst(" (?=\\d\\d:\\d\\d$)", "+"))
                    .toInstant();
            return time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time.isAfter(LATEST) ? LATEST : time;
        } catch (DateTimeParseException e) {
            throw Refusal.invalid(field + " must be an ISO 8601 time with an offset, such as 2030-01-31T09:00:00Z");
        }
    }

    public static Duration duration(String field, String text) {
        try {
            // A bare number would be taken as milliseconds, where most people mean seconds.
            if (text.chars().anyMatch(Character::isLetter)) {
                return DurationStyle.detectAndParse(text.strip());
            }
        } catch (IllegalArgumentException e) {
            // Refused below, with an example.
        }
        throw Refusal.invalid(field + " must be a duration with a unit, such as 30s, 5m or PT30S");
    }

    public static int number(String field, String text, int min, int max) {
        String digits = text.strip();
        if (!digits.matches("\\d{1,9}") || Integer.parseInt(digits) < min || Integer.parseInt(digits) > max) {
            throw Refusal.invalid("%s must be a whole number from %d to %d".formatted(field, min, max));
        }
        return Integer.parseInt(digits);
    }

    /** The constant whose name this is, in any letter case and with a hyphen for an underscore. */
    public static <E extends Enum<E>> E choice(String field, @Nullable String text, Class<E> type) {
        List<String> names = Stream.of(type.getEnumConstants())
                .map(constant -> constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
        int index = text == null ? -1 : names.indexOf(text.strip().toLowerCase(Locale.ROOT));
        if (index < 0) {
            throw Refusal.invalid(field + " must be one of " + String.join(", ", names));
        }
        return type.getEnumConstants()[index];
    }
}
