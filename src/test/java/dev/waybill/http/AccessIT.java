package dev.waybill.http;

import static dev.waybill.rig.Api.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** Who may call what. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AccessIT {
    /** The roles that may call each route, by their first letters; a dash is a caller with no token. */
    private static final String RULES = """
            POST /api/messages po
            POST /api/batches po
            POST /api/exchanges/{exchange}/messages po
            GET /api/messages/{id} pvo
            GET /api/messages vo
            GET /api/messages/{id}/properties vo
            GET /api/messages/{id}/payload o
            POST /api/messages/{id}/replay o
            DELETE /api/messages/{id} o
            GET /api/dead-letters vo
            GET /api/dead-letters/{key} vo
            GET /api/dead-letters/{key}/payload o
            POST /api/dead-letters/{key}/replay o
            DELETE /api/dead-letters/{key} o
            GET /api/dead-letters/{key}/outcome vo
            GET /api/dead-letters/{key}/editable o
            POST /api/dead-letters/{key}/differences o
            GET /api/messages/{id}/editable o
            POST /api/messages/{id}/differences o
            GET /api/lines vo
            GET /api/failures vo
            GET /api/replays vo
            POST /api/replays o
            GET /api/replays/{id} vo
            DELETE /api/replays/{id} o
            GET /api/queues vo
            GET /api/blocked-keys vo
            POST /api/queues/pause o
            POST /api/queues/resume o
            POST /api/discards o
            GET /api/discards vo
            GET /api/discards/{id} vo
            DELETE /api/discards/{id} o
            POST /api/queues/{name}/pause o
            POST /api/queues/{name}/resume o
            DELETE /api/bindings/{id} o
            GET /api/overview vo
            GET /api/rates vo
            GET /api/findings vo
            GET /api/caller -pvo
            GET /actuator o
            GET /actuator/health vo
            GET /actuator/health/** vo
            GET /actuator/health/liveness -pvo
            GET /actuator/health/readiness -pvo
            GET /actuator/info vo
            GET /actuator/outbox vo
            GET /actuator/outbox/{id} vo
            GET /actuator/prometheus vo
            GET /v3/api-docs -pvo
            GET /v3/api-docs.yaml -pvo
            GET /v3/api-docs/swagger-config -pvo
            GET /swagger-ui.html -pvo
            GET /swagger-ui/index.html -pvo
            GET / -pvo
            GET /index.html -pvo
            GET /console/main.js -pvo
            """;

    @AutoClose
    private final Rig rig = new Rig().documented();

    private final Service service = start();

    @Test
    void everyRouteHasARule() {
        List<String> routes = service.context().getBeansOfType(RequestMappingInfoHandlerMapping.class).values().stream()
                .flatMap(mapping -> mapping.getHandlerMethods().keySet().stream())
                .flatMap(route -> route.getPatternValues().stream()
                        .map(path -> route.getMethodsCondition().toString().replaceAll("[\\[\\]]", "") + " " + path))
                .toList();

        assertThat(routes)
                .hasSizeGreaterThan(25)
                .filteredOn(route -> !route.equals(" /error"))
                .isSubsetOf(RULES.lines()
                        .map(rule -> rule.substring(0, rule.lastIndexOf(' ')))
                        .toList());
    }

    @Test
    void eachRoleGetsThroughToItsRoutesAndNoOthers() {
        RULES.lines().map(rule -> rule.split(" ")).forEach(rule -> {
            String path = rule[1].replace("**", "rabbit").replaceAll("\\{\\w+}", "x");
            for (String role : List.of("-", "p", "v", "o")) {
                Answer answer = (role.equals("-") ? service : as(role + "-secret")).send(rule[0], path);
                if (rule[2].contains(role)) {
                    assertThat(answer.status()).as("%s as %s", answer, role).isNotIn(401, 403, 500);
                } else {
                    answer.isProblem(role.equals("-") ? 401 : 403, "token");
                }
            }
        });
    }

    @Test
    void aWrongTokenIsRefusedAndTheSchemeMayHaveAnyCase() {
        assertThat(as("o-secre").get("/api/queues").isProblem(401, "Bearer").header("WWW-Authenticate"))
                .isEqualTo("Bearer");
        assertThat(service.with("Authorization", "bearer  v-secret")
                        .get("/api/caller")
                        .is(200)
                        .at("/name"))
                .isEqualTo("dashboard");
        assertThat(service.get("/api/caller").is(200).at("/role")).isEmpty();
        as("v-secret").send("HEAD", "/api/messages/x/payload").is(403);
    }

    @Test
    void anOpenServiceRefusesOtherSitesAndForeignHosts() throws IOException {
        Service open = rig.start("");
        String message = message("m", "a", "1");

        open.with("Origin", "https://elsewhere.example").publish(message).isProblem(403, "another site");
        open.with("Sec-Fetch-Site", "same-site").get("/api/queues").isProblem(403, "another site");
        open.with("Origin", "http://127.0.0.1:" + open.port()).publish(message).is(202);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), open.port())) {
            socket.getOutputStream().write("GET /api/queues HTTP/1.0\r\nHost: rebound.example\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 403")
                    .contains("Host header");
        }
    }

    private Api as(String token) {
        return service.with("Authorization", "Bearer " + token);
    }

    private Service start() {
        return rig.startUnready(Rig.work() + Rig.TOKENS);
    }
}
