package dev.waybill.message;

import com.fasterxml.uuid.Generators;
import com.fasterxml.uuid.NoArgGenerator;
import java.util.regex.Pattern;

/** The ids of messages that Waybill accepts. */
public final class MessageIds {

    private static final Pattern VALID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._:@=+~-]{0,199}");
    private static final NoArgGenerator TIME_ORDERED = Generators.timeBasedEpochGenerator();

    private MessageIds() {}

    public static String generate() {
        return TIME_ORDERED.generate().toString();
    }

    /** A new id for a message that keeps its own {@code message_id}. */
    public static String generateFor(String messageId) {
        return generate() + endingFor(messageId);
    }

    /** False where somebody has copied the header with the id onto another message. */
    static boolean standsFor(String id, String messageId) {
        return id.endsWith(endingFor(messageId)) && VALID.matcher(id).matches();
    }

    private static String endingFor(String messageId) {
        return "." + Integer.toHexString(messageId.hashCode());
    }

    /** Returns the id, or refuses it under the name of the field or header that gave it. */
    public static String check(String field, String id) {
        if (!VALID.matcher(id).matches()) {
            throw Refusal.invalid(field + " must be 1 to 200 of A-Za-z0-9._:@=+~- and start with a letter or digit");
        }
        return id;
    }
}
