package dev.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.dialect.Dialects;
import dev.waybill.rig.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Holds real answers against the OpenAPI document, and notes which routes it has seen succeed. */
final class Contract {
    private static final String ADDRESS = "urn:waybill:openapi";

    private final JsonNode document;
    private final SchemaRegistry schemas;
    private final Set<String> succeeded = new TreeSet<>();

    Contract(JsonNode document) {
        this.document = document;
        // The document leaves room for later fields. Here, one that it does not name is a mistake.
        document.at("/components/schemas").forEach(schema -> ((ObjectNode) schema).put("additionalProperties", false));
        this.schemas = SchemaRegistry.withDialect(
                Dialects.getOpenApi30(), builder -> builder.schemas(Map.of(ADDRESS, document.toString())));
    }

    Answer check(Answer answer) {
        String method = answer.response().request().method().toLowerCase(Locale.ROOT);
        String path = document.path("paths").propertyNames().stream()
                .filter(template ->
                        answer.response().uri().getRawPath().matches(template.replaceAll("\\{\\w+}", "[^/]+")))
                .findFirst()
                .orElseThrow();
        String status = answer.status() < 400 ? "" + answer.status() : "default";
        String response = "/paths/%s/%s/responses/%s".formatted(path.replace("/", "~1"), method, status);
        assertThat(document.at(response).isObject())
                .as("%s is documented", answer)
                .isTrue();
        if (answer.status() < 400) {
            succeeded.add(method + " " + path);
        }
        if (answer.status() == 204) {
            assertThat(document.at(response).has("content")).isFalse();
            return answer;
        }
        String type = answer.header("Content-Type");
        JsonNode schema = document.at(response).path("content").path(type).path("schema");
        assertThat(schema.isObject()).as("%s of %s is documented", type, answer).isTrue();
        if (type.endsWith("json")) {
            String pointer = response + "/content/" + type.replace("/", "~1") + "/schema";
            assertThat(schemas.getSchema(SchemaLocation.of(
                                    ADDRESS + "#" + pointer.replace("{", "%7B").replace("}", "%7D")))
                            .validate(answer.json()))
                    .as(answer::toString)
                    .isEmpty();
        }
        return answer;
    }

    List<String> routesThatHaveNotSucceeded() {
        List<String> routes = new ArrayList<>();
        document.path("paths")
                .forEachEntry(
                        (path, methods) -> methods.propertyNames().forEach(method -> routes.add(method + " " + path)));
        routes.removeAll(succeeded);
        return routes;
    }
}
