package dev.waybill.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.util.Locale;
import java.util.regex.Pattern;

/** Keeps text from outside within bounds. */
public final class Text {

    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private Text() {}

    /** The longest start of the text that takes at most this many bytes of UTF-8. */
    public static String cut(String text, int maxBytes) {
        if (text.length() <= maxBytes / 3) {
            return text;
        }
        CharBuffer characters = CharBuffer.wrap(text);
        UTF_8.newEncoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .encode(characters, ByteBuffer.allocate(maxBytes), true);
        return text.substring(0, characters.position());
    }

    /** Text that cannot forge or flood a log line. */
    public static String oneLine(String text) {
        return CONTROL.matcher(cut(text, 300)).replaceAll("?");
    }

    /** A count with its noun, such as "1 row" or "1,200 rows". */
    public static String several(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
