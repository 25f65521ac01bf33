package dev.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.Child;
import dev.waybill.servers.Interpreters;
import dev.waybill.servers.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIf;

/** Programs in Python and TypeScript: generated clients, the CloudEvents SDK, and the manual's own two. */
@Tag("long")
@EnabledIf(value = "dev.waybill.servers.Interpreters#areAvailable", disabledReason = "needs micromamba")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OtherLanguagesIT {
    private static final Path GENERATOR =
            Path.of("target/tools/openapi-generator-cli.jar").toAbsolutePath();
    private static final Path SCRIPTS = Path.of("src/test/resources/clients").toAbsolutePath();
    private static final String SECRET = "whsec_" + Base64.getEncoder().encodeToString(new byte[32]);
    private static final String OTHER_SECRET =
            "whsec_" + Base64.getEncoder().encodeToString(new byte[24]).replace('A', 'B');

    @AutoClose
    private final Rig rig = new Rig().documented();

    private final Interpreters interpreters = Interpreters.get();
    private final Receiver receiver = rig.receiver();
    private final int eventsPort = Ports.free();
    private final int manualPort = Ports.free();
    private Service service;
    private String url;

    @BeforeAll
    void start() {
        receiver.answer(call ->
                call.id().endsWith("dead") && receiver.callsOf(call.id()).size() == 1 ? 422 : 204);
        service = rig.start(Rig.queues(
                Rig.queue("values", receiver.setting()),
                Rig.queue("failing", receiver.setting()),
                Rig.queue("events", "ordered: true, webhook: {url: 'http://127.0.0.1:%d/'}".formatted(eventsPort)),
                Rig.queue(
                        "invoice",
                        "webhook: {url: 'http://127.0.0.1:%d/', secrets: [%s, %s]}"
                                .formatted(manualPort, OTHER_SECRET, SECRET))));
        url = "http://127.0.0.1:" + service.port();
        rig.write("openapi.json", service.get("/v3/api-docs").text());
    }

    @Test
    void aGeneratedPythonClientPublishesEachKindOfValueAndReplays() {
        generate("python", "python");

        assertThat(run(interpreters.python(), SCRIPTS.resolve("generated.py"), url))
                .contains("python-dead");

        assertEachValueArrivedAndTheReplayWasHandled("python");
    }

    @Test
    void aGeneratedTypeScriptClientDoesTheSame() throws IOException {
        generate("typescript-fetch", "client");
        Files.copy(SCRIPTS.resolve("generated.ts"), rig.folder().resolve("generated.ts"));
        run(
                interpreters.node(),
                interpreters.nodeModules().resolve("typescript/bin/tsc"),
                "--strict",
                "--target",
                "es2022",
                "--module",
                "commonjs",
                "generated.ts");

        assertThat(run(interpreters.node(), "generated.js", url)).contains("typescript-dead");

        assertEachValueArrivedAndTheReplayWasHandled("typescript");
    }

    @Test
    void theCloudEventsSdkReadsBackWhatItSentAndEachEventOnce() {
        assertThat(run(interpreters.node(), SCRIPTS.resolve("events.cjs"), url, eventsPort)
                        .lines())
                .contains("binary structured last");
    }

    @Test
    void theManualsPublisherReachesTheManualsReceiver() throws IOException {
        Path log = rig.folder().resolve("receiver.log");
        Process listening = command(interpreters.python(), fromTheManual("consumers.md", "9000", manualPort))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        rig.own(listening::destroyForcibly);

        assertThat(run(interpreters.python(), fromTheManual("api.md", "8080", service.port())))
                .contains("invoice-2");

        service.awaitDelivery("invoice-2", "handled");
        assertThat(log).content().contains("Mailed invoice-2");
    }

    private void assertEachValueArrivedAndTheReplayWasHandled(String language) {
        service.awaitDelivery(language + "-dead", "handled");
        List<String> ids = Api.ids(language, 7);
        ids.forEach(id -> service.awaitDelivery(id, "handled"));
        assertThat(ids.stream()
                        .map(id ->
                                UTF_8.decode(receiver.callsOf(id).get(0).body()).toString()))
                .containsExactly("\"text\"", "17", "1.5", "false", "null", "[1,\"a\"]", "{\"a\":{\"b\":null}}");
        assertThat(receiver.callsOf(ids.get(0)).get(0).header("waybill-header-flag"))
                .isEqualTo("true");
    }

    private Path fromTheManual(String page, String port, int actualPort) throws IOException {
        String program = Files.readString(Path.of("docs", page))
                .split("```python\n", 2)[1]
                .split("```", 2)[0];
        return rig.write(page.replace(".md", "_program.py"), program.replace(port, "" + actualPort));
    }

    private void generate(String generator, String folder) {
        assertThat(GENERATOR).as("the generator, which -Pall fetches").exists();
        run(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                GENERATOR,
                "generate",
                "-i",
                "openapi.json",
                "-g",
                generator,
                "-o",
                folder,
                "--global-property",
                "apiDocs=false,modelDocs=false,apiTests=false,modelTests=false");
    }

    private String run(Object... arguments) {
        return Child.run(command(arguments), Duration.ofMinutes(4));
    }

    private ProcessBuilder command(Object... arguments) {
        ProcessBuilder command = new ProcessBuilder(
                        Stream.of(arguments).map(Object::toString).toList())
                .directory(rig.folder().toFile());
        command.environment()
                .keySet()
                .removeIf(name -> name.toLowerCase(Locale.ROOT).endsWith("_proxy"));
        command.environment()
                .putAll(Map.of(
                        "PYTHONPATH",
                        rig.folder().resolve("python").toString(),
                        "NODE_PATH",
                        interpreters.nodeModules().toString(),
                        "WEBHOOK_SECRET",
                        SECRET));
        return command;
    }
}
