package dev.waybill.api;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.message.Refusal;
import dev.waybill.message.Selection;
import dev.waybill.operations.ReplaySource;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/** A request for a bulk replay. */
record NewReplay(
        @Schema(requiredMode = Schema.RequiredMode.REQUIRED) ReplaySource source,
        @Nullable String queue,
        @Nullable String routingKey,
        @Nullable String id,
        @Nullable String error,
        @Nullable String cause,
        @Nullable String since,
        @Nullable String until,
        @Schema(defaultValue = "200") int perSecond,
        @Schema(defaultValue = "false") boolean dryRun) {

    static NewReplay read(JsonInput in) {
        Map<String, @Nullable String> given = new HashMap<>();
        in.forEachField(
                "a replay",
                field -> given.put(
                        field,
                        switch (field) {
                            case "source", "queue", "routingKey", "id", "error", "cause", "since", "until" ->
                                in.text(field);
                            case "perSecond", "dryRun" ->
                                in.parser().hasToken(JsonToken.VALUE_STRING) || in.isNull()
                                        ? in.text(field)
                                        : scalar(in, field);
                            default -> throw JsonInput.unknownField(field, NewReplay.class);
                        }));
        String dryRun = requireNonNullElse(given.get("dryRun"), "false");
        if (!dryRun.matches("(?i)true|false")) {
            throw Refusal.invalid("dryRun must be true or false");
        }
        return new NewReplay(
                Values.choice("source", given.get("source"), ReplaySource.class),
                given.get("queue"),
                given.get("routingKey"),
                given.get("id"),
                given.get("error"),
                given.get("cause"),
                given.get("since"),
                given.get("until"),
                Values.number("perSecond", requireNonNullElse(given.get("perSecond"), "200"), 1, 100_000),
                Boolean.parseBoolean(dryRun));
    }

    Selection selection() {
        return new Filters(queue, routingKey, id, error, cause, since, until).selection();
    }

    private static String scalar(JsonInput in, String field) {
        if (!in.parser().currentToken().isScalarValue()) {
            throw Refusal.invalid(field + " must be a single value");
        }
        return in.parser().getString();
    }
}
