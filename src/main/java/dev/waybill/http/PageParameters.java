package dev.waybill.http;

import dev.waybill.message.TextValues;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Which page of a list is asked for. */
record PageParameters(
        @Parameter(description = "The value of next in the page before") @Nullable
        String cursor,

        @Parameter(schema = @Schema(type = "integer", defaultValue = "50", minimum = "1", maximum = "500")) @Nullable
        String limit) {

    PageParameters {
        cursor = StringUtils.hasText(cursor) ? cursor : null;
    }

    int size() {
        return limit == null ? 50 : TextValues.number("limit", limit, 1, 500);
    }
}
