package dev.waybill.message;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds the payloads in a request that are already as {@link PayloadValue} would write them, which is how most programs
 * send one. Their bytes can be kept, and give the same body and digest. This is no check of JSON: the parser still reads them.
 */
final class CompactJson {

    /** The escapes that are written just so. Any other stands for something that has another form, or might. */
    private static final String KEPT_ESCAPES = "\"\\bfnrt";

    /** One character for each byte, since a string is searched much faster than an array. */
    private final String request;

    CompactJson(byte[] request) {
        this.request = new String(request, ISO_8859_1);
    }

    /** The object or array that begins there; null if it has to be written anew, or is beyond a limit. */
    byte @Nullable [] at(int start, Limits limits) {
        int depth = 0;
        for (int i = start; i < request.length() && depth <= limits.jsonDepth(); i++) {
            switch (request.charAt(i)) {
                case '{', '[' -> depth++;
                case '}', ']' -> depth--;
                case '"' -> i = closingQuote(i);
                case ' ', '\t', '\r', '\n' -> {
                    return null;
                }
                default -> {}
            }
            if (depth == 0) {
                return i - start < limits.payload().toBytes() ? ifUnchanged(request.substring(start, i + 1)) : null;
            }
        }
        return null;
    }

    /** The end of the request, if there is none. */
    private int closingQuote(int opening) {
        for (int quote = request.indexOf('"', opening + 1); quote >= 0; quote = request.indexOf('"', quote + 1)) {
            int backslashes = 0;
            while (request.charAt(quote - 1 - backslashes) == '\\') {
                backslashes++;
            }
            if (backslashes % 2 == 0) {
                return quote;
            }
        }
        return request.length();
    }

    private static byte @Nullable [] ifUnchanged(String value) {
        for (int escape = value.indexOf('\\'); escape >= 0; escape = value.indexOf('\\', escape + 2)) {
            if (KEPT_ESCAPES.indexOf(value.charAt(escape + 1)) < 0) {
                return null;
            }
        }
        byte[] bytes = value.getBytes(ISO_8859_1);
        String text = new String(bytes, UTF_8);
        // The parser also takes some bytes that are not UTF-8, and a character beyond U+FFFF may be written as two
        // escapes.
        return text.codePointCount(0, text.length()) == text.length() && Arrays.equals(text.getBytes(UTF_8), bytes)
                ? bytes
                : null;
    }
}
