package dev.waybill.message;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.waybill.message.Headers.HeaderValues;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The filters that lists and bulk replays share. An absent one lets everything pass.
 *
 * @param error a part of the error's code or detail, in any letter case
 * @param cause all of {@link Failure#cause()}
 * @param since the earliest time, included
 * @param until the latest time, included
 * @param header a name, a colon and a value
 * @param code all of the error's code
 * @param afterReplay the id of the bulk replay after which it has failed again
 * @param scope the caller's limits, which no filter can widen
 */
public record Selection(
        @Nullable String queue,
        @Nullable String routingKey,
        @Nullable String id,
        @Nullable String error,
        @Nullable String cause,
        @Nullable Instant since,
        @Nullable Instant until,
        @Nullable String type,
        @Nullable String exchange,
        @Nullable String header,
        @Nullable String code,
        @Nullable String afterReplay,
        @JsonIgnore Scope scope) {

    public static final Selection ALL =
            new Selection(null, null, null, null, null, null, null, null, null, null, null, null, Scope.EVERYTHING);

    public Selection {
        // JSON leaves it out.
        scope = requireNonNullElse(scope, Scope.EVERYTHING);
        if (header != null && header.indexOf(':') < 1) {
            throw Refusal.invalid("header must be a name, a colon and a value, such as tenant:acme");
        }
    }

    public Selection onlyHeader() {
        return new Selection(null, null, null, null, null, null, null, null, null, header, null, null, scope);
    }

    public Selection within(Scope limits) {
        return new Selection(
                queue, routingKey, id, error, cause, since, until, type, exchange, header, code, afterReplay, limits);
    }

    /** For the log, and for a caller who may not see payloads: a filter on an error is a part of its text. */
    public Selection withoutErrorTexts() {
        return new Selection(
                queue,
                routingKey,
                id,
                error == null ? null : Scope.HIDDEN,
                cause == null ? null : Scope.HIDDEN,
                since,
                until,
                type,
                exchange,
                header,
                code,
                afterReplay,
                scope);
    }

    /** Applies the filters on type and exchange. A message with no type has the empty one. */
    public boolean matchesKind(@Nullable String itsType, String itsExchange) {
        return (type == null || type.equals(requireNonNullElse(itsType, "")))
                && (exchange == null || exchange.equals(itsExchange));
    }

    /** Applies the filter on a header, whose value is compared as text. Space around the colon does not count. */
    public boolean matchesHeaders(Map<String, Object> headers) {
        if (header == null) {
            return true;
        }
        String[] parts = header.split(":", 2);
        String name = parts[0].strip();
        return headers.containsKey(name)
                && HeaderValues.text(headers.get(name)).strip().equals(parts[1].strip());
    }

    /** Applies the filters on queue, routing key, id and error. The times bound the index that is read. */
    public boolean matches(
            @Nullable String itsQueue, String itsKey, @Nullable String itsId, @Nullable Failure itsError) {
        return (queue == null || queue.equals(itsQueue))
                && (routingKey == null || routingKey.equals(itsKey))
                && (id == null || id.equals(itsId))
                && (error == null || (itsError != null && mentions(itsError, error)))
                && (code == null || (itsError != null && code.equalsIgnoreCase(itsError.code())))
                && (cause == null || (itsError != null && cause.equals(itsError.cause())));
    }

    /** Takes the id of the bulk replay after which it has failed, if any. */
    public boolean matchesReplay(@Nullable String itsReplay) {
        return afterReplay == null || afterReplay.equals(itsReplay);
    }

    public boolean includes(Instant time) {
        return (since == null || !time.isBefore(since)) && (until == null || !time.isAfter(until));
    }

    public Selection noLaterThan(Instant time) {
        return new Selection(
                queue,
                routingKey,
                id,
                error,
                cause,
                since,
                until != null && until.isBefore(time) ? until : time,
                type,
                exchange,
                header,
                code,
                afterReplay,
                scope);
    }

    private static boolean mentions(Failure failure, String text) {
        String wanted = text.toLowerCase(Locale.ROOT);
        return failure.code().contains(wanted)
                || failure.detail().toLowerCase(Locale.ROOT).contains(wanted);
    }
}
