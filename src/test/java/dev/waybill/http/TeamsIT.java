package dev.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.net.http.HttpRequest;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.web.servlet.mvc.method.RequestMappingInfoHandlerMapping;

/** Two teams on one Waybill. All that is the red team's has "red" in its name or text, and the blue token must never see that word. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TeamsIT {
    private static final Pattern RED = Pattern.compile("(?<![a-zA-Z0-9])red[-.\"]");
    private static final String SETTINGS = """
            exchanges: [{name: red-x}, {name: blue-x}]
            queues:
              - {name: red-q, ordered: true, %s, bindings: [{exchange: red-x, routing-key: 'to.#'}, {exchange: blue-x, routing-key: shared}]}
              - {name: blue-q, ordered: true, %<s, bindings: [{exchange: blue-x, routing-key: 'to.#'}, {exchange: blue-x, routing-key: shared}]}
            outbox: {partitions: 2}
            payload-retention: 1h
            security:
              tokens:
                - {name: all, token: all-secret, role: operator}
                - {name: red-team, token: red-secret, role: operator, exchanges: [red-x], queues: [red-q], id-prefix: red-}
                - {name: blue-team, token: blue-secret, role: operator, exchanges: [blue-x], queues: [blue-q], id-prefix: blue-}
                - {name: blue-eyes, token: eyes-secret, role: viewer, queues: [blue-q]}
            """;

    @AutoClose
    private final Rig rig = new Rig();

    private Service service;
    private Api all;
    private Api red;
    private Api blue;
    private String redLetter;
    private final Map<String, String> redJobs = new HashMap<>();

    @BeforeAll
    void giveEachTeamOneOfEverything() {
        Receiver receiver = rig.receiver();
        receiver.answer(call -> 422);
        service = rig.startUnready(SETTINGS.formatted(receiver.setting()));
        all = as("all");
        red = as("red");
        blue = as("blue");
        all.awaitTopology();
        for (String team : List.of("red", "blue")) {
            String message =
                    "{\"id\": \"%s-%s\", \"routingKey\": \"%s\", \"correlationId\": \"same\", \"payload\": \"%1$s-text\", %s}";
            as(team).publish(message.formatted(team, "dead", "to.a", "\"orderingKey\": \"same\""))
                    .is(202);
            as(team).publish(message.formatted(team, "parked", "nowhere", "\"orderingKey\": \"same\""))
                    .is(202);
            as(team).publish(message.formatted(team, "pending", "to.a", "\"orderingKey\": \"same\""))
                    .is(202);
            as(team).publish(message.formatted(team, "scheduled", "to.a", "\"delay\": \"1h\""))
                    .is(202);
        }
        // So many that a page has to pass over them.
        red.post(
                        "/api/batches",
                        Api.ids("red-many", 1000).stream()
                                .map(
                                        id -> "{\"id\": \"" + id
                                                + "\", \"routingKey\": \"a\", \"delay\": \"9m\", \"correlationId\": \"same\", \"payload\": 1}")
                                .collect(joining(",", "[", "]")))
                .is(200);
        for (String jobs : List.of("replays", "discards")) {
            redJobs.put(
                    jobs,
                    red.post("/api/" + jobs, "{\"source\": \"parked\", \"id\": \"red-none\"}")
                            .is(202)
                            .at("/id"));
        }
        all.awaitAnswer(
                "/api/blocked-keys",
                keys -> assertThat(keys.each("/items", "/blockedBy")).hasSize(4));
        redLetter = red.get("/api/dead-letters").at("/items/0/key");
    }

    @Test
    void noRouteOfTheApplicationShowsOrChangesAnythingOfTheOtherTeam() {
        String before = stateOfRed();
        Map<String, List<String>> values = Map.of(
                "id",
                List.of("red-dead", "red-parked", "red-scheduled", redJobs.get("replays"), redJobs.get("discards")),
                "key",
                List.of(redLetter),
                "name",
                List.of("red-q"),
                "exchange",
                List.of("red-x"));
        List<String> queries = List.of(
                "",
                "state=scheduled&limit=1",
                "state=pending",
                "state=parked",
                "state=confirmed",
                "correlationId=same&limit=1",
                "correlationId=same",
                "orderingKey=same",
                "id=red-dead",
                "id=red-parked&state=parked",
                "queue=red-q",
                "exchange=red-x",
                "routingKey=to.a",
                "source=parked",
                "source=dead-letters",
                "source=dead-letters&queue=red-q");
        List<String> bodies = List.of(
                "",
                "{\"payload\": 2}",
                "{\"exchange\": \"red-x\", \"routingKey\": \"to.a\", \"payload\": 1}",
                "[{\"id\": \"red-dead\", \"routingKey\": \"to.a\", \"payload\": 1}]",
                "{\"source\": \"dead-letters\", \"queue\": \"red-q\"}",
                "{\"source\": \"parked\", \"exchange\": \"red-x\"}",
                "{\"source\": \"confirmed\", \"toQueue\": \"red-q\"}");
        Set<String> open = new TreeSet<>();

        for (String route : routes()) {
            String method = route.split(" ", 2)[0];
            Matcher variable = Pattern.compile("\\{(\\w+)}").matcher(route);
            boolean named = variable.find();
            for (String value : named ? values.get(variable.group(1)) : List.of("")) {
                String path = route.split(" ", 2)[1].replace("**", "rabbit").replaceAll("\\{\\w+}", value);
                for (String query : named ? List.of("", "routingKey=to.a") : queries) {
                    for (String body : method.equals("POST") ? bodies : List.of("")) {
                        Answer answer = blue.send(
                                method, path + "?" + query, Api.JSON, HttpRequest.BodyPublishers.ofString(body));
                        assertThat(answer.status()).as(answer::toString).isLessThan(500);
                        assertThat(!named || answer.status() >= 400)
                                .as(answer::toString)
                                .isTrue();
                        assertThat(unprompted(answer, value + " " + query + " " + body))
                                .as(answer::toString)
                                .doesNotContainPattern(RED);
                        if (answer.status() != 403 && answer.status() != 400) {
                            open.add(route);
                        }
                    }
                }
            }
        }

        assertThat(stateOfRed()).isEqualTo(before);
        assertThat(open)
                .hasSizeGreaterThan(25)
                .noneMatch(route -> route.matches(".*(/actuator|overview|rates|bindings).*"));
    }

    @Test
    void anotherTeamsThingIsAnsweredLikeOneThatDoesNotExist() {
        String noLetter = redLetter.substring(0, 2) + "A".repeat(22);
        Map.of(
                        "messages/red-dead",
                        "red-none",
                        "messages/red-parked/payload",
                        "red-none",
                        "dead-letters/" + redLetter,
                        noLetter,
                        "replays/" + redJobs.get("replays"),
                        "none")
                .forEach((route, absent) -> {
                    String name = route.split("/", -1)[1];
                    assertThat(blue.get("/api/" + route).is(404).text().replace(name, absent))
                            .isEqualTo(blue.get("/api/" + route.replace(name, absent))
                                    .text());
                });
        Answer scheduled = blue.get("/api/messages?state=scheduled&limit=1");
        assertThat(scheduled.each("/items", "/id")).containsExactly("blue-scheduled");
        assertThat(scheduled.at("/next")).isEmpty();
        assertThat(blue.get("/api/failures?source=parked").each("/items", "/count"))
                .containsExactly("1");
        assertThat(blue.post("/api/discards", "{\"source\": \"parked\", \"all\": true, \"dryRun\": true}")
                        .at("/matched"))
                .isEqualTo("1");
        assertThat(blue.get("/api/blocked-keys").each("/items", "/blockedBy"))
                .containsExactlyInAnyOrder("blue-dead", "blue-parked");
        assertThat(as("eyes").get("/api/dead-letters").each("/items", "/id")).contains("blue-dead");
        as("eyes").waybill("blue-dead").is(404);
    }

    @Test
    void aTokenPublishesToItsOwnExchangeUnderItsOwnPrefix() {
        String later = "{%s \"routingKey\": \"a\", \"delay\": \"1h\", \"payload\": 1}";
        Answer own = blue.publish(later.formatted("")).is(202);

        assertThat(List.of(own.at("/exchange"), own.at("/publishedBy"))).containsExactly("blue-x", "blue-team");
        assertThat(blue.waybill(own.at("/id")).at("/publishedBy")).isEqualTo("blue-team");
        assertThat(own.at("/id")).startsWith("blue-");
        blue.delete("/api/messages/" + own.at("/id")).is(204);
        blue.publish(later.formatted("\"id\": \"other\",")).isProblem(403, "must start with blue-");
        blue.publish(later.formatted("\"exchange\": \"unknown\",")).isProblem(403, "only to blue-x");
        all.publish(later.formatted("\"id\": \"blue-mine\",")).isProblem(403, "id-prefix");
    }

    @Test
    void aMessageThatReachesBothTeamsShowsEachOnlyItsOwnSide() {
        blue.publish("blue-shared", "shared", "1");
        all.awaitAnswer(
                "/api/dead-letters?id=blue-shared",
                found -> assertThat(found.each("/items", "/key")).hasSize(2));
        String letter = "/api/dead-letters/"
                + red.get("/api/dead-letters?id=blue-shared").at("/items/0/key");

        String copy = red.post(letter + "/replay", "{\"payload\": \"red-text\"}")
                .is(202)
                .at("/id");

        red.delete("/api/dead-letters/"
                        + red.awaitAnswer(
                                        "/api/dead-letters?id=" + copy,
                                        found -> assertThat(found.at("/items/0/key"))
                                                .isNotEmpty())
                                .at("/items/0/key"))
                .is(204);
        assertThat(red.waybill(copy).is(200).at("/replaces")).isEqualTo("blue-shared");
        red.waybill("blue-shared").is(404);
        Answer again = blue.with("Prefer", "wait=1")
                .publish(Api.message("blue-shared", "shared", "1"))
                .is(200);
        for (Answer answer : List.of(again, blue.waybill("blue-shared"), blue.get("/api/messages?state=confirmed"))) {
            assertThat(answer.text()).contains("blue-q").doesNotContainPattern(RED);
        }
        assertThat(blue.get("/api/messages?id=blue-shared&queue=red-q").at("/items"))
                .isEqualTo("[]");
        assertThat(all.waybill("blue-shared").at("/replacedBy")).isEqualTo(copy);
    }

    private Api as(String name) {
        return service.with("Authorization", "Bearer " + name + "-secret");
    }

    private List<String> routes() {
        return service.context().getBeansOfType(RequestMappingInfoHandlerMapping.class).values().stream()
                .flatMap(mapping -> mapping.getHandlerMethods().keySet().stream())
                .flatMap(route -> route.getPatternValues().stream()
                        .flatMap(path -> route.getMethodsCondition().getMethods().stream()
                                .map(method -> method + " " + path)))
                .distinct()
                .toList();
    }

    /** The answer with its cursor decoded, and without the words that it may only be repeating from the request. */
    private static String unprompted(Answer answer, String request) {
        String text = answer.text();
        if (text.startsWith("{\"items\"")) {
            String cursor = answer.at("/next");
            text += cursor.length() > 6 ? new String(Base64.getUrlDecoder().decode(cursor), UTF_8) : "";
            // A job that the walk has started shows the filters that it was given.
            return text.replaceAll("\"filters\":\\{.*?}", "");
        }
        for (String word : request.split("[^\\w.-]+", -1)) {
            text = word.startsWith("red") ? text.replace(word, "") : text;
        }
        return text;
    }

    private String stateOfRed() {
        return Stream.of(
                        "messages?orderingKey=same", "messages/red-scheduled", "dead-letters", "queues", "blocked-keys")
                .map(route -> red.get("/api/" + route).is(200).text().replaceAll("\"(held|consumers)\":\\d+", ""))
                .collect(joining("\n"));
    }
}
