package dev.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The OpenAPI document. */
class OpenApiIT {
    @AutoClose
    private final Rig rig = new Rig().documented();

    @Test
    void everyExampleBodyIsTakenAndEveryRouteIsInTheManual() throws IOException {
        Service service = rig.start(Rig.work());
        String manual = Files.readString(Path.of("docs/api.md"));
        List<String> tried = new ArrayList<>();

        service.get("/v3/api-docs").is(200).json().path("paths").forEachEntry((path, route) -> {
            assertThat(manual).contains(path);
            route.at("/post/requestBody/content").forEachEntry((type, content) -> {
                JsonNode example = content.path("example");
                // A replay needs a message that has failed.
                if (!example.isMissingNode() && !path.matches(".*/(replay|differences)")) {
                    String url = path.replace("{exchange}/messages", "waybill/messages?routingKey=order.created");
                    Answer answer =
                            service.post(url, type, example.isString() ? example.asString() : example.toString());
                    assertThat(answer.status()).as(answer::toString).isIn(200, 202);
                    tried.add(path);
                }
            });
        });

        assertThat(tried).hasSize(6);
    }

    @Test
    void theAnswersOfEveryRouteAreAsTheDocumentSays() {
        String work =
                "{name: work, ordered: true, requeues: 0, retry-delays: [], bindings: [{exchange: waybill, routing-key: %s}]}";
        rig.listening().set("spring.datasource.url", "jdbc:h2:mem:" + rig.name());
        Service plain =
                rig.start(Rig.queues(work.formatted("work.#")) + "database: {enabled: true}\npayload-retention: 1h");
        Contract contract = new Contract(plain.get("/v3/api-docs").json());
        Api api = new Api(plain.port()) {
            @Override
            public Answer send(String method, String path, String contentType, HttpRequest.BodyPublisher body) {
                return contract.check(super.send(method, path, contentType, body));
            }
        };
        publishInEveryWay(api);
        List<String> keys = api.awaitDeadLetters(3);
        plain.awaitOutbox(0, 3);

        readEverything(api, keys.get(0));
        Stream.of("work/pause", "work/resume", "pause?queue=work", "resume?queue=work")
                .forEach(route -> api.post("/api/queues/" + route).is(200));
        for (String jobs : List.of("/api/replays", "/api/discards")) {
            String body = "{\"source\": \"parked\", \"id\": \"%s\", \"dryRun\": %s}";
            api.post(jobs, body.formatted("parked-a", true)).is(200);
            api.awaitValue(api.post(jobs, body.formatted("none", false)).is(202).header("Location"), "/state", "done");
            api.get(jobs).is(200);
        }
        Stream.of("messages/parked-a", "dead-letters/" + keys.get(0))
                .forEach(route -> api.post("/api/" + route + "/differences", "{\"text\": \"2\"}")
                        .is(200));
        api.post("/api/messages/parked-a/replay", "{\"payload\": [1]}").is(202);
        api.post("/api/dead-letters/" + keys.get(0) + "/replay", "{\"payload\": \"x\"}")
                .is(202);
        api.delete("/api/dead-letters/" + keys.get(1)).is(204);
        api.delete("/api/messages/later").is(204);
        plain.publishAll(Api.ids("more", 100), "nowhere", "1");
        plain.awaitOutbox(0, 103);
        for (String jobs : List.of("/api/replays", "/api/discards")) {
            api.delete(api.post(jobs, "{\"source\": \"parked\", \"exchange\": \"waybill\", \"perSecond\": 1}")
                            .header("Location"))
                    .is(200);
        }

        api.publish("{").is(400);
        api.post("/api/messages", "text/plain", "x").is(415);
        api.publish(Api.message("raw", "a", "1")).is(422);
        api.post("/api/messages/raw/replay").is(409);
        api.delete("/api/bindings/unknown").is(404);
        contract.check(plain.with("Origin", "https://elsewhere.example")
                .get("/api/queues")
                .is(403));
        contract.check(plain.with("Prefer", "wait=30")
                .publish(Api.message("waited", "work.a", ScriptedListener.OK))
                .is(201));
        assertThat(contract.routesThatHaveNotSucceeded()).containsExactly("delete /api/bindings/{id}");
    }

    private static void readEverything(Api api, String key) {
        Stream.of(
                        "messages?state=parked",
                        "messages?state=confirmed",
                        "messages/dead-a",
                        "messages/later",
                        "messages/parked-a/properties",
                        "messages/parked-a/payload",
                        "dead-letters/" + key,
                        "dead-letters/" + key + "/payload",
                        "dead-letters/" + key + "/outcome",
                        "dead-letters/" + key + "/editable",
                        "messages/parked-a/editable",
                        "lines?orderingKey=dead-a",
                        "failures?source=parked",
                        "failures?source=dead-letters",
                        "blocked-keys",
                        "queues",
                        "overview",
                        "rates",
                        "findings",
                        "caller")
                .forEach(route -> api.get("/api/" + route).is(200));
    }

    private static void publishInEveryWay(Api api) {
        String keyed =
                "{\"id\": \"%s\", \"routingKey\": \"%s\", \"orderingKey\": \"%1$s\", \"headers\": {\"a\": 1, \"b\": \"c\"}, \"payload\": %s}";
        for (String id : List.of("a", "b", "c")) {
            api.publish(keyed.formatted("dead-" + id, "work.a", ScriptedListener.REJECT))
                    .is(202);
            api.publish(keyed.formatted("parked-" + id, "nowhere", "null")).is(202);
        }
        api.publish("{\"id\": \"later\", \"routingKey\": \"a\", \"delay\": \"1h\", \"payload\": 1}")
                .is(202);
        api.post("/api/batches", "[{\"routingKey\": \"work.a\", \"payload\": {\"act\": \"ok\"}}, {}]")
                .is(207);
        api.post("/api/batches", "[]").is(200);
        String raw = "/api/exchanges/waybill/messages";
        api.post(raw + "?routingKey=a&id=raw&delay=1h", "text/plain", "x").is(202);
        api.post(raw + "?routingKey=a&id=raw&delay=1h", "text/plain", "x").is(200);
        api.post(raw, "application/cloudevents-batch+json", "[]").is(200);
        api.post(raw, "application/cloudevents-batch+json", "[{}]").is(207);
    }
}
