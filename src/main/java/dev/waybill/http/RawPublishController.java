package dev.waybill.http;

import dev.waybill.http.access.Callers;
import dev.waybill.http.events.EventDrafts;
import dev.waybill.message.Limits;
import dev.waybill.message.MessageDraft;
import dev.waybill.message.Submission;
import dev.waybill.tracking.Waybill;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Takes a message whose body is the request's own, or a CloudEvent. */
@RestController
@Tag(name = "Publish")
class RawPublishController {
    static final String PATH = "/api/exchanges/{exchange}/messages";

    /** The rest of the message. */
    record RawQuery(
            @Parameter(description = "Required, unless the request is a CloudEvent", example = "order.created")
            @Nullable
            String routingKey,

            @Nullable String id,
            @Nullable String type,
            @Nullable String correlationId,
            @Nullable String replyTo,
            @Nullable String delay,
            @Nullable String deliverAt,
            @Nullable String orderingKey) {

        MessageDraft draftFor(String exchange) {
            MessageDraft draft = new MessageDraft();
            draft.exchange = exchange;
            draft.routingKey = routingKey;
            draft.id = id;
            draft.type = type;
            draft.correlationId = correlationId;
            draft.replyTo = replyTo;
            draft.delay = delay;
            draft.deliverAt = deliverAt;
            draft.orderingKey = orderingKey;
            return draft;
        }
    }

    private final MessageReader reader;
    private final Limits limits;
    private final PublishController publishing;

    RawPublishController(MessageReader reader, Limits limits, PublishController publishing) {

        this.reader = reader;
        this.limits = limits;
        this.publishing = publishing;
    }

    @PostMapping(PATH)
    @PublishRouteDocs
    // For each operation x, a generated TypeScript client has a method xRaw, so this one cannot be publishRaw.
    @Operation(operationId = "publishBody", summary = "Publish the request's body as it is, or CloudEvents")
    @RequestBody(
            content = {
                @Content(
                        mediaType = "text/plain",
                        schema = @Schema(type = "string"),
                        examples = @ExampleObject("{\"sku\": \"A-1\", \"quantity\": 2}")),
                @Content(mediaType = "application/octet-stream", schema = @Schema(type = "string", format = "binary")),
                @Content(mediaType = EventDrafts.STRUCTURED, schema = @Schema(type = "object")),
                @Content(mediaType = EventDrafts.BATCH, array = @ArraySchema(schema = @Schema(type = "object")))
            })
    ResponseEntity<Waybill> publishRaw(
            @Parameter(example = "waybill") @PathVariable String exchange,
            @ParameterObject RawQuery query,
            HttpServletRequest request)
            throws IOException {
        return publishing.publish(read(exchange, query, request));
    }

    /** The body keeps its room in {@code limits.requests-in-progress} until the request ends. */
    Submission read(String exchange, RawQuery query, HttpServletRequest request) throws IOException {
        MessageDraft draft = query.draftFor(exchange);
        draft.contentType = request.getHeader("Content-Type");
        draft.contentEncoding = request.getHeader("Content-Encoding");
        limits.checkPayload("the request body", request.getContentLengthLong());
        draft.bytes =
                RequestBodies.open(request).readNBytes((int) limits.payload().toBytes() + 1);
        limits.checkPayload("the request body", draft.bytes.length);
        draft.withKey(request.getHeader(PublishRouteDocs.IDEMPOTENCY_KEY));
        EventDrafts.complete(draft, request, Callers.publishRights().idPrefix());
        return reader.check(draft);
    }
}
