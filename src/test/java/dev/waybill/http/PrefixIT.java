package dev.waybill.http;

import static dev.waybill.rig.Api.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.PrefixProxy;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Links under a context path, and behind a proxy that strips a prefix. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PrefixIT {
    private static final String MESSAGE = "{\"routingKey\": \"work.a\", \"payload\": 1}";

    @AutoClose
    private final Rig rig = new Rig().documented().set("server.servlet.context-path", "/inner");

    private final Service service = rig.startUnready(Rig.work());
    private final PrefixProxy proxy = rig.own(new PrefixProxy("/tools/waybill", service, "/inner"));

    Stream<Arguments> ways() {
        return Stream.of(Arguments.of("/inner", service), Arguments.of("/tools/waybill", proxy));
    }

    @ParameterizedTest(name = "{0}", autoCloseArguments = false)
    @MethodSource("ways")
    void eachLocationLeadsToWhatWasMade(String prefix, Api caller) {
        assertThat(Stream.of(
                        caller.post(prefix + "/api/messages", MESSAGE),
                        caller.with("Prefer", "wait=30").post(prefix + "/api/messages", MESSAGE),
                        caller.post(prefix + "/api/exchanges/waybill/messages?routingKey=work.a", "1"),
                        caller.post(prefix + "/api/replays", "{\"source\": \"parked\"}")))
                .allSatisfy(made -> {
                    assertThat(made.header("Location")).as(made::toString).startsWith(prefix + "/api/");
                    assertThat(caller.get(made.header("Location")).is(200).at("/id"))
                            .isEqualTo(made.at("/id"));
                });
    }

    @ParameterizedTest(name = "{0}", autoCloseArguments = false)
    @MethodSource("ways")
    void errorsNamePathsAsTheCallerWritesThem(String prefix, Api caller) {
        String messages = prefix + "/api/messages";

        caller.get(prefix + "/api/nothing").isProblem(404, " " + prefix + "/swagger-ui.html");
        assertThat(Stream.of(
                        caller.post(messages, MESSAGE + MESSAGE).isProblem(400, " " + prefix + "/api/batches"),
                        caller.get(messages + "?colour=red").isProblem(400, "colour"),
                        caller.with("Sec-Fetch-Site", "cross-site")
                                .get(messages)
                                .isProblem(403, "another site")))
                .allSatisfy(problem -> assertThat(problem.at("/instance")).isEqualTo(messages));
    }

    @ParameterizedTest(name = "{0}", autoCloseArguments = false)
    @MethodSource("ways")
    void theReferenceAndTheActuatorLinkToTheCallersAddress(String prefix, Api caller) {
        String base = "http://127.0.0.1:" + caller.port() + prefix;

        assertThat(caller.get(prefix + "/v3/api-docs").at("/servers/0/url")).isEqualTo(base);
        assertThat(caller.get(prefix + "/actuator").at("/_links/outbox/href")).isEqualTo(base + "/actuator/outbox");
        assertThat(caller.get(prefix + "/swagger-ui.html").header("Location"))
                .isEqualTo(prefix + "/swagger-ui/index.html");
        assertThat(caller.get(prefix + "/swagger-ui/swagger-initializer.js").text())
                .contains('"' + prefix + "/v3/api-docs/swagger-config\"");
        assertThat(caller.get(prefix + "/v3/api-docs/swagger-config").at("/url"))
                .isEqualTo(prefix + "/v3/api-docs");
    }

    @Test
    void theConsoleOpensWithNoSlashAfterThePrefix() {
        assertThat(service.get("/inner").is(302).header("Location")).isEqualTo("/inner/");
        assertThat(service.get("/inner/").text()).contains("src=\"console/main.js\"");
        assertThat(proxy.get("/tools/waybill").text()).contains("src=\"/tools/waybill/console/main.js\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"waybill", "//elsewhere.example", "https://elsewhere.example", "/a b", "/\"><b>", "/%"})
    void aPrefixThatIsNoPathIsRefused(String prefix) {
        service.with("X-Forwarded-Prefix", prefix).get("/inner/").isProblem(400, "X-Forwarded-Prefix");
    }

    @Test
    void thePrefixesOfSeveralProxiesAreJoined() {
        Answer made = service.with("X-Forwarded-Prefix", "/a/, /b").post("/inner/api/messages", message("m", "a", "1"));

        assertThat(made.header("Location")).isEqualTo("/a/b/api/messages/m");
    }

    @ParameterizedTest
    @ValueSource(strings = {"X-Forwarded-Host: ", "Forwarded: host="})
    void aForwardedHostChangesNothingInTheGuardAgainstOtherSites(String forwarded) throws IOException {
        assertThat(get("Host: rebound.example", forwarded + "localhost")).contains(" 403 ", "Host header");
        assertThat(get("Host: localhost", "Origin: http://elsewhere.example", forwarded + "elsewhere.example"))
                .contains(" 403 ", "another site");
        assertThat(get("Host: localhost", forwarded + "public.example")).startsWith("HTTP/1.1 200");
    }

    private String get(String... headers) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), service.port())) {
            socket.getOutputStream()
                    .write(("GET /inner/api/caller HTTP/1.0\r\n" + String.join("\r\n", headers) + "\r\n\r\n")
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
