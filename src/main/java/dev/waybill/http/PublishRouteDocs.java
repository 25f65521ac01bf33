package dev.waybill.http;

import dev.waybill.tracking.Waybill;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.Parameters;
import io.swagger.v3.oas.annotations.enums.ParameterIn;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.responses.ApiResponses;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the OpenAPI document says of both routes that publish one message. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Parameters({
    @Parameter(
            in = ParameterIn.HEADER,
            name = PublishRouteDocs.IDEMPOTENCY_KEY,
            description = "The message's id",
            schema = @Schema(type = "string")),
    @Parameter(
            in = ParameterIn.HEADER,
            name = "Prefer",
            description = "wait=5 holds the answer until the first verdict, for at most 5 s",
            schema = @Schema(type = "string"))
})
@ApiResponses({
    @ApiResponse(
            responseCode = "202",
            description = "Stored",
            content = @Content(schema = @Schema(implementation = Waybill.class))),
    @ApiResponse(
            responseCode = "201",
            description = "Stored and confirmed, under Prefer: wait",
            content = @Content(schema = @Schema(implementation = Waybill.class))),
    @ApiResponse(
            responseCode = "200",
            description = "This id is already stored, with this content",
            content = @Content(schema = @Schema(implementation = Waybill.class)))
})
@interface PublishRouteDocs {
    String IDEMPOTENCY_KEY = "Idempotency-Key";

    /** And of the one that takes the message as JSON. */
    @Target(ElementType.METHOD)
    @Retention(RetentionPolicy.RUNTIME)
    @Operation(summary = "Publish a message")
    @RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = "application/json",
                            schema = @Schema(implementation = NewMessage.class),
                            examples = @ExampleObject(NewMessage.EXAMPLE)))
    @interface JsonMessage {}

    /** The fields of a message in a request, for the OpenAPI document. {@link MessageReader} reads them. */
    record NewMessage(
            @Schema(requiredMode = Schema.RequiredMode.REQUIRED, description = "May be empty")
            String routingKey,

            @Schema(description = "Any JSON value; a string when contentType is not JSON. Give this or payloadBase64")
            @Nullable
            Object payload,

            @Schema(description = "The body's bytes in Base64") @Nullable
            String payloadBase64,

            @Schema(description = "Makes a retry safe. 1 to 200 of A-Za-z0-9._:@=+~-; by default a time-ordered UUID")
            @Nullable
            String id,

            @Schema(description = "One of waybill.exchanges; by default the first") @Nullable
            String exchange,

            @Schema(description = "By default application/json, or application/octet-stream for payloadBase64")
            @Nullable
            String contentType,

            @Schema(description = "Names to strings, numbers or booleans") @Nullable
            Map<String, Object> headers,

            @Nullable String type,

            @Schema(description = "Your own key, by which the message can be found") @Nullable
            String correlationId,

            @Nullable String replyTo,

            @Schema(description = "Such as 30s or PT30S; at most 30 days") @Nullable
            String delay,

            @Schema(description = "An ISO 8601 time with an offset, within 30 days") @Nullable
            String deliverAt,

            @Schema(description = "Messages that share it stay in order. 1 to 200 bytes; not with delay or deliverAt")
            @Nullable
            String orderingKey) {

        static final String EXAMPLE = """
            {"routingKey": "order.created", "payload": {"sku": "A-1", "quantity": 2}}""";
    }
}
