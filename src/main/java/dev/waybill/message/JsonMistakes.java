package dev.waybill.message;

import java.util.List;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;

/**
 * Says in the API's words why JSON cannot be read. Jackson tells the causes apart only in its messages, which name its
 * classes and advise its settings, so they are matched here and no part of one is passed on.
 */
public final class JsonMistakes {

    private record Mistake(Pattern jacksonSays, String cause) {
        Mistake(String jacksonSays, String cause) {
            this(Pattern.compile(jacksonSays), cause);
        }
    }

    /** The first that matches is the cause. */
    private static final List<Mistake> KNOWN = List.of(
            new Mistake("^Unexpected end-of-input", "it ends before a string, an object or an array is closed"),
            new Mistake("^Document nesting depth", "it is nested beyond the greatest depth; flatten it"),
            new Mistake("^Number value length", "a number has too many digits; send it as a string"),
            new Mistake("^Duplicate", "a field is given twice"),
            new Mistake("^Name length", "a name is too long"),
            new Mistake("^String value length", "a string is too long"),
            new Mistake("^Non-standard token", "JSON has no NaN or Infinity; send null or a string"),
            new Mistake(
                    "^Unrecognized token",
                    "a word has no double quotes; only true, false and null, in lower case, need none"),
            new Mistake("Leading zeroes", "a number has a leading zero; remove it, or send a string"),
            new Mistake("numeric value|^Unexpected character \\('[.+]'", "a number is not written like 7, -0.5 or 1e3"),
            new Mistake(
                    "character escape", "a backslash starts no escape that JSON has; write a backslash itself as \\\\"),
            new Mistake(
                    "^Illegal unquoted character",
                    "a string has a line break, a tab or another control character; escape it, as in \\n"),
            new Mistake("^Illegal character", "a control character stands outside a string; remove it"),
            new Mistake("(?i)surrogate", "it has half of a surrogate pair, which UTF-8 cannot carry"),
            new Mistake("UTF-|UCS-", "it is not valid UTF-8; save it in that encoding"),
            new Mistake("^Unexpected character \\('[/#]'", "JSON has no comments; remove this one"),
            new Mistake("^Unexpected character \\('''", "it has single quotes; JSON needs double quotes"),
            new Mistake("\\(code 82(16|17|20|21) ", "it has curly quotes; JSON needs straight double quotes"),
            new Mistake("\\(code (160|8203|65279)\\b", "it has a no-break or invisible space; use a plain one"),
            new Mistake("expecting a colon", "a colon is missing after a name"),
            new Mistake("expecting comma", "a comma or a closing bracket is missing after a value"),
            new Mistake(
                    "^Unexpected character \\('}'.*property name|^Unexpected character \\(']'.*expected a value",
                    "a trailing comma stands before the closing bracket; remove it"),
            new Mistake("^Unexpected character \\(','", "there is a comma too many, or a value is missing before it"),
            new Mistake("to start property name", "a name has no double quotes"),
            new Mistake("^Unexpected close marker", "a closing bracket matches no opening one"),
            new Mistake("expected a (valid )?value", "a value is missing, or is of no kind that JSON has"));

    private JsonMistakes() {}

    /** The first line is the number, within the request's body, of the line at which the parser started. */
    public static Refusal refusal(JacksonException failure, int firstLine) {
        String message = String.valueOf(failure.getOriginalMessage());
        String cause = KNOWN.stream()
                .filter(mistake -> mistake.jacksonSays().matcher(message).find())
                .map(Mistake::cause)
                .findFirst()
                .orElse("it is not valid JSON");
        TokenStreamLocation at = failure.getLocation();
        String place = at == null || at.getLineNr() < 1
                ? ""
                : " at line %d, column %d".formatted(firstLine - 1 + at.getLineNr(), at.getColumnNr());
        return Refusal.invalid("the JSON cannot be read" + place + ": " + cause);
    }
}
