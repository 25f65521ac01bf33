package dev.waybill.message;

import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The filters that lists and bulk replays share. An absent one lets everything pass.
 *
 * @param error a part of the error's code or detail, in any letter case
 * @param cause all of {@link Failure#cause()}
 * @param since the earliest time, included
 * @param until the latest time, included
 */
public record Selection(
        @Nullable String queue,
        @Nullable String routingKey,
        @Nullable String id,
        @Nullable String error,
        @Nullable String cause,
        @Nullable Instant since,
        @Nullable Instant until) {

    public static final Selection ALL = new Selection(null, null, null, null, null, null, null);

    /** Applies every filter but the times, which bound the index that is read. */
    public boolean matches(
            @Nullable String itsQueue, String itsKey, @Nullable String itsId, @Nullable Failure itsError) {
        return (queue == null || queue.equals(itsQueue))
                && (routingKey == null || routingKey.equals(itsKey))
                && (id == null || id.equals(itsId))
                && (error == null || (itsError != null && mentions(itsError, error)))
                && (cause == null || (itsError != null && cause.equals(itsError.cause())));
    }

    public boolean includes(Instant time) {
        return (since == null || !time.isBefore(since)) && (until == null || !time.isAfter(until));
    }

    public Selection noLaterThan(Instant time) {
        return new Selection(
                queue, routingKey, id, error, cause, since, until != null && until.isBefore(time) ? until : time);
    }

    private static boolean mentions(Failure failure, String text) {
        String wanted = text.toLowerCase(Locale.ROOT);
        return failure.code().contains(wanted)
                || failure.detail().toLowerCase(Locale.ROOT).contains(wanted);
    }
}
