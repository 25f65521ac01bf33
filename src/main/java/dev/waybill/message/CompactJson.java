package dev.waybill.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds a payload that is already as {@link PayloadValue} would write it, which is how most programs send one. Its bytes
 * can then be kept, and give the same body and digest. This is no check of JSON: the parser still reads the value.
 */
final class CompactJson {

    /** The escapes that are written just so. Any other stands for something that has another form, or might. */
    private static final String KEPT_ESCAPES = "\"\\bfnrt";

    private CompactJson() {}

    /** The object or array that begins there; null if it has to be written anew, or is beyond a limit. */
    static byte @Nullable [] at(byte[] text, int start, Limits limits) {
        int end = (int) Math.min(text.length, start + limits.payload().toBytes());
        int depth = 0;
        for (int i = start; i < end && depth <= limits.jsonDepth(); i++) {
            switch (text[i]) {
                case '{', '[' -> depth++;
                case '}', ']' -> depth--;
                case '"' -> i = endOfString(text, i + 1, end);
                case ' ', '\t', '\r', '\n' -> {
                    return null;
                }
                default -> {}
            }
            if (depth == 0) {
                return Arrays.copyOfRange(text, start, i + 1);
            }
        }
        return null;
    }

    /** Where the closing quote is, or {@code end} if the string is not to be kept. */
    private static int endOfString(byte[] text, int start, int end) {
        boolean isAscii = true;
        int i = start;
        while (true) {
            while (i < end && text[i] >= 0 && text[i] != '"' && text[i] != '\\') {
                i++;
            }
            if (i + 1 >= end) {
                return end;
            } else if (text[i] == '"') {
                return isAscii || isPlainUtf8(Arrays.copyOfRange(text, start, i)) ? i : end;
            } else if (text[i] != '\\') {
                isAscii = false;
                i++;
            } else if (KEPT_ESCAPES.indexOf(text[i + 1]) >= 0) {
                i += 2;
            } else {
                return end;
            }
        }
    }

    /** The parser also takes some bytes that are not UTF-8, and a character beyond U+FFFF may be written as two escapes. */
    private static boolean isPlainUtf8(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        return text.codePointCount(0, text.length()) == text.length() && Arrays.equals(text.getBytes(UTF_8), bytes);
    }
}
