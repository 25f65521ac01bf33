package dev.waybill.http;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.http.access.Callers;
import dev.waybill.http.access.PublishRights;
import dev.waybill.message.Mending;
import dev.waybill.message.Mending.MendingInput;
import dev.waybill.operations.MendedReplays;
import io.swagger.v3.oas.annotations.media.Schema;
import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Reads what the request for a replay wants changed, and who asks. */
@Component
final class MendingReader {
    private final MendingInput input;

    MendingReader(MessageReader messages) {
        this.input = new MendingInput(messages.input);
    }

    /** The body may be empty. Whatever its content type says, it is JSON. */
    Mending mending(InputStream body, boolean withRoutingKey) {
        return input.read(body, withRoutingKey);
    }

    static MendedReplays.Operator operator() {
        PublishRights caller = Callers.publishRights();
        return new MendedReplays.Operator(requireNonNullElse(caller.name(), ""), caller.idPrefix());
    }

    /** The optional body of a replay, for the OpenAPI document. {@link MendingReader} reads it. */
    static final class MendingDocs {
        private MendingDocs() {}

        @Schema(
                name = "DeadLetterMending",
                description = "Sends a mended copy under a new id. What is not given is kept")
        record OfDeadLetter(
                @Nullable Object payload,
                @Nullable String payloadBase64,

                @Schema(description = "Replaces all of its own headers") @Nullable
                Map<String, Object> headers) {}

        @Schema(name = "ParkedMending", description = "Sends a mended copy under a new id. What is not given is kept")
        record OfParked(
                @Nullable Object payload,
                @Nullable String payloadBase64,

                @Schema(description = "Replaces all of its own headers") @Nullable
                Map<String, Object> headers,

                @Nullable String routingKey) {}
    }
}
