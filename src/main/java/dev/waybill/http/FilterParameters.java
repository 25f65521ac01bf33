package dev.waybill.http;

import dev.waybill.http.access.Callers;
import dev.waybill.message.Selection;
import dev.waybill.message.TextValues;
import io.swagger.v3.oas.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/** The filters that lists and bulk replays share, as they are given. */
record FilterParameters(
        @Nullable String queue,
        @Nullable String routingKey,

        @Parameter(description = "The message's id") @Nullable
        String id,

        @Parameter(description = "A part of the error's code or detail") @Nullable
        String error,

        @Parameter(description = "The cause of a group in /api/failures") @Nullable
        String cause,

        @Parameter(description = "An ISO 8601 time with an offset") @Nullable
        String since,

        @Parameter(description = "An ISO 8601 time with an offset") @Nullable
        String until,

        @Nullable String type,
        @Nullable String exchange,

        @Parameter(description = "A name, a colon and a value") @Nullable
        String header,

        @Parameter(description = "All of the error's code, such as missing") @Nullable
        String code,

        @Parameter(description = "The id of the bulk replay after which it has failed again") @Nullable
        String afterReplay) {

    static Selection between(@Nullable String since, @Nullable String until) {
        return new FilterParameters(null, null, null, null, null, since, until, null, null, null, null, null)
                .selection();
    }

    /** Always within the caller's limits, so every list and bulk action that takes filters keeps to them. */
    Selection selection() {
        return new Selection(
                queue,
                routingKey,
                id,
                error,
                cause,
                since == null ? null : TextValues.time("since", since),
                until == null ? null : TextValues.time("until", until),
                type,
                exchange,
                header,
                code,
                afterReplay,
                Callers.scope());
    }
}
