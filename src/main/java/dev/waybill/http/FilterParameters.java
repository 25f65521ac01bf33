package dev.waybill.http;

import dev.waybill.message.Selection;
import io.swagger.v3.oas.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/** The filters in a list's query. */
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
        String afterReplay)
        implements Filters {

    static Selection between(@Nullable String since, @Nullable String until) {
        return new FilterParameters(null, null, null, null, null, since, until, null, null, null, null, null)
                .selection();
    }
}
