package dev.waybill.message;

import java.util.Locale;

/** What became of one attempt to publish a message. The detail has the broker's words where it gave any. */
public record Verdict(Kind kind, String detail) {

    public static final Verdict CONFIRMED = new Verdict(Kind.CONFIRMED, "");
    public static final Verdict NACKED =
            new Verdict(Kind.NACKED, "the broker sent basic.nack: a queue is full or could not store the message");

    /** The first is success and the last three are nobody's fault. Those between spend an attempt. */
    public enum Kind {
        /** Acked and not returned: a queue has it. */
        CONFIRMED,
        UNROUTABLE,
        NACKED,
        /** The exchange is missing or forbidden, or the broker closed the channel over this message. */
        REFUSED,
        TIMEOUT,
        /** Unroutable, and sent by an adopted application that has no binding for it. It ends there, as it would in Spring. */
        RETURNED,
        /** The connection was lost or blocked. */
        OUTAGE,
        /** A queue that should get it is not bound, or would drop it. */
        HELD;

        public String code() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static Verdict outage(String why) {
        return new Verdict(Kind.OUTAGE, why);
    }

    public boolean isConfirmed() {
        return kind == Kind.CONFIRMED;
    }

    public boolean spendsAttempt() {
        return kind != Kind.CONFIRMED && kind != Kind.RETURNED && kind != Kind.OUTAGE && kind != Kind.HELD;
    }

    public Failure failure() {
        return new Failure(kind.code(), detail);
    }
}
