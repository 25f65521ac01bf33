package dev.waybill.http;

import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the OpenAPI document says of a route that takes the changes of a mend. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@RequestBody(
        content =
                @Content(
                        mediaType = "application/json",
                        schema = @Schema(implementation = MendDocs.Changes.class),
                        examples = @ExampleObject("{}")))
@interface MendDocs {

    @Schema(
            name = "Mending",
            description = "What differs in a mended copy, which gets a new id. What is not given is kept")
    record Changes(
            @Schema(description = "The text that the route editable gives, edited") @Nullable
            String text,

            @Nullable Object payload,
            @Nullable String payloadBase64,

            @Schema(description = "Replaces all of its own headers") @Nullable
            Map<String, Object> headers,

            @Schema(description = "Only for a parked message") @Nullable
            String routingKey) {}
}
