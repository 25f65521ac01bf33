package dev.waybill.message;

import java.util.regex.Pattern;

/** Why an attempt to publish or to handle a message failed. The detail is cut to 500 bytes. */
public record Failure(String code, String detail) {

    /** A word of four or more characters with a digit in it, as ids, amounts and times are. */
    private static final Pattern PARTICULAR = Pattern.compile("(?<![\\w-])(?=[\\w-]{4})[a-zA-Z_-]*+\\d[\\w-]*+");

    public Failure {
        detail = Text.cut(detail, 500);
    }

    /** The same for failures that differ only in which message they speak of. */
    public String cause() {
        return code + ": " + PARTICULAR.matcher(detail).replaceAll("*");
    }
}
