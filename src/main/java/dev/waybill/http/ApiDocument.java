package dev.waybill.http;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.util.Json;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.info.Info;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import io.swagger.v3.oas.models.security.SecurityRequirement;
import io.swagger.v3.oas.models.security.SecurityScheme;
import java.lang.reflect.RecordComponent;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Nullness;
import org.springframework.core.ResolvableType;

/** The parts of the OpenAPI document that all routes share. */
@Configuration(proxyBeanMethods = false)
class ApiDocument {

    @Bean
    OpenAPI openApi() {
        return new OpenAPI()
                .info(new Info()
                        .title("Waybill")
                        .version("1")
                        .description("Reliable messaging on RabbitMQ. After a 2xx, a message is never lost."))
                .components(new Components()
                        .addSecuritySchemes(
                                "token",
                                new SecurityScheme()
                                        .type(SecurityScheme.Type.HTTP)
                                        .scheme("bearer")))
                .addSecurityItem(new SecurityRequirement().addList("token"));
    }

    @Bean
    RecordSchemas recordSchemas() {
        return new RecordSchemas();
    }

    /** A batch of CloudEvents goes to the raw route, and is answered like any batch. */
    @Bean
    OpenApiCustomizer batchesOfEvents() {
        return document -> {
            var answers = requireNonNull(document.getPaths().get(RawPublishController.PATH))
                    .getPost()
                    .getResponses();
            Schema<?> either = new Schema<>()
                    .addOneOfItem(new Schema<>().$ref("Waybill"))
                    .addOneOfItem(new Schema<>().$ref("BatchResults"));
            answers.addApiResponse(
                    "200",
                    json("This id is already stored, with this content; or all events of a batch are stored", either));
            answers.addApiResponse(
                    "207",
                    json(
                            "Some events of a batch are not stored; see each result",
                            new Schema<>().$ref("BatchResults")));
        };
    }

    private static ApiResponse json(String description, Schema<?> schema) {
        return new ApiResponse()
                .description(description)
                .content(new Content().addMediaType("application/json", new MediaType().schema(schema)));
    }

    @Bean
    OpenApiCustomizer problemDocuments() {
        Schema<?> problem = new ObjectSchema()
                .addProperty("type", new StringSchema())
                .addProperty("status", new IntegerSchema())
                .addProperty("title", new StringSchema())
                .addProperty("detail", new StringSchema().description("Names the cause and the cure"))
                .addProperty("instance", new StringSchema())
                .addProperty("id", new StringSchema().description("After a 503, the id to retry with"));
        ApiResponse refused = new ApiResponse()
                .description("Refused. Retry a 429 or a 503 after Retry-After")
                .content(new Content()
                        .addMediaType(
                                "application/problem+json", new MediaType().schema(new Schema<>().$ref("Problem"))));
        return document -> {
            document.getComponents().addSchemas("Problem", problem);
            document.getPaths()
                    .values()
                    .forEach(path -> path.readOperations()
                            .forEach(operation -> operation.getResponses().addApiResponse("default", refused)));
        };
    }

    /**
     * Makes the schemas of Waybill's records say what their Java types do: which fields can be null, which are always there,
     * and that an {@code Object} is any JSON value. A generated client refuses whatever its schema does not allow.
     */
    @SuppressWarnings({"rawtypes", "unchecked"}) // the library's interface has raw types
    private static final class RecordSchemas implements ModelConverter {

        @Override
        public @Nullable Schema resolve(
                AnnotatedType type, ModelConverterContext context, Iterator<ModelConverter> chain) {
            Schema resolved = chain.hasNext() ? chain.next().resolve(type, context, chain) : null;
            Class<?> raw = Json.mapper().constructType(type.getType()).getRawClass();
            if (resolved != null && raw.isRecord() && raw.getName().startsWith("dev.waybill.")) {
                String reference = resolved.get$ref();
                Schema model = reference == null
                        ? resolved
                        : context.getDefinedModels().get(reference.replaceFirst(".*/", ""));
                if (model != null && model.getProperties() != null) {
                    describe(raw, model);
                }
            }
            return resolved;
        }

        private static void describe(Class<?> record, Schema model) {
            Map<String, Schema> properties = model.getProperties();
            for (RecordComponent component : record.getRecordComponents()) {
                String name = component.getName();
                Schema property = properties.get(name);
                if (component.getAccessor().isAnnotationPresent(JsonUnwrapped.class)) {
                    describe(component.getType(), model);
                } else if (property != null) {
                    boolean nullable = Nullness.forMethodReturnType(component.getAccessor()) == Nullness.NULLABLE;
                    properties.put(name, truthful(property, component, nullable));
                    if (!nullable
                            && (model.getRequired() == null
                                    || !model.getRequired().contains(name))) {
                        model.addRequiredItem(name);
                    }
                }
            }
        }

        private static Schema truthful(Schema property, RecordComponent component, boolean nullable) {
            if (component.getType() == Object.class) {
                return anyValue().description(property.getDescription());
            }
            ResolvableType type = ResolvableType.forType(component.getGenericType());
            if (component.getType() == Map.class && type.getGeneric(1).toClass() == Object.class) {
                property.setAdditionalProperties(anyValue());
            }
            if (!nullable) {
                return property;
            }
            // In OpenAPI 3.0, whatever stands beside a reference is ignored.
            return (property.get$ref() == null ? property : new Schema().addAllOfItem(property)).nullable(true);
        }

        private static Schema anyValue() {
            return new Schema().nullable(true);
        }
    }
}
