package dev.waybill.message;

import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Why an attempt to publish or to handle a message failed. The detail is cut to 500 bytes, and then ends in "…". */
public record Failure(String code, String detail) {

    private static final int MAX_BYTES = 500;

    /** A word that starts with a digit, or one of four or more characters with a digit in it. */
    private static final Pattern WITH_DIGITS =
            Pattern.compile("(?<![\\w-])(?:(?=[\\w-]{4})[a-zA-Z_-]*+\\d[\\w-]*+|-?\\d[\\w-]*+)");

    /** An email address, the path of a URL, and a value that follows a word for whose it is, in quotes or after an equals sign. */
    private static final Pattern NAMES_ONE = Pattern.compile(
            "[^\\s@<>\"'(=:,;]+@[\\p{L}\\p{N}-]+(?:\\.[\\p{L}\\p{N}-]+)+"
                    + "|(?<=://[^\\s/]{1,100}/)[^\\s\"']+"
                    + "|(?<=\\b(?i:id|order|customer|user|account|invoice|item|product|sku|name|email)):?(?: '[^']*'| \"[^\"]*\"|=[^\\s,;)\\]]+)");

    /** As in E1001, SQL0803N and ORA-00942. */
    private static final Pattern LIKE_A_CODE = Pattern.compile("[A-Z]{1,4}\\d{2,5}[A-Z]?|(ORA|ERR|E)[-_]\\d{1,5}");

    /** The word before, and what parts it from the next. */
    private static final Pattern WORD_BEFORE = Pattern.compile("([a-zA-Z]{0,40})[\\s:=#'\"(\\[]{0,4}$");

    private static final Set<String> BEFORE_A_CODE =
            Set.of("answered", "status", "statuscode", "http", "code", "errorcode", "error", "errno", "sqlstate");
    private static final Set<String> BEFORE_A_NAME =
            Set.of("id", "order", "customer", "user", "account", "invoice", "item", "product", "sku", "for");

    /** As in "404 Not Found" and "312 NO_ROUTE". */
    private static final Pattern STATUS_LINE = Pattern.compile("[1-5]\\d\\d [A-Z]");

    public Failure {
        detail =
                Text.cut(detail, MAX_BYTES).length() < detail.length() ? Text.cut(detail, MAX_BYTES - 3) + "…" : detail;
    }

    /** The same for failures that differ only in which message they speak of. */
    public String cause() {
        return code + ": "
                + masked(NAMES_ONE
                        .matcher(detail)
                        .replaceAll(value -> value.group().matches("[:= ].*") ? " *" : "*"));
    }

    /** Hides the words of an error that name one message, such as ids, amounts and times, and keeps those that name its cause. */
    private static String masked(String detail) {
        return WITH_DIGITS.matcher(detail).replaceAll(word -> isCode(detail, word) ? "$0" : "*");
    }

    private static boolean isCode(String detail, MatchResult word) {
        Matcher before = WORD_BEFORE.matcher(detail).region(Math.max(0, word.start() - 44), word.start());
        String previous = before.find() ? before.group(1).toLowerCase(Locale.ROOT) : "";
        if (BEFORE_A_NAME.contains(previous)) {
            return false;
        }
        boolean startsAPart = word.start() == 0 || detail.startsWith(": ", word.start() - 2);
        return LIKE_A_CODE.matcher(word.group()).matches()
                || (BEFORE_A_CODE.contains(previous) && word.group().length() <= 6)
                || (startsAPart
                        && STATUS_LINE
                                .matcher(detail)
                                .region(word.start(), detail.length())
                                .lookingAt());
    }
}
