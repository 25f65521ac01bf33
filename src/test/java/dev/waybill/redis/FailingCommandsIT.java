package dev.waybill.redis;

import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Patience;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import dev.waybill.servers.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis does not undo a script that fails half-way. */
@Order(1)
class FailingCommandsIT {

    private static final String SETTINGS = Rig.queues(
                    Rig.queue("work", "requeues: 1", "retry-delays: [100ms]", "%1$s"),
                    Rig.queue("keyed", "ordered: true", "requeues: 1", "retry-delays: []", "%1$s"))
            + "outbox: {lease: 1s, partitions: 2}\ninbox: {lease: 1s}\npayload-retention: 1h";

    /** The rest of each kind of message, by the start of its id. The receiver rejects or fails those of two kinds. */
    private static final Map<String, String> KINDS = Map.of(
            "plain", "\"routingKey\": \"work.a\", \"correlationId\": \"c\"",
            "later", "\"routingKey\": \"work.a\", \"delay\": \"50ms\"",
            "stray", "\"routingKey\": \"nowhere\"",
            "dies", "\"routingKey\": \"work.a\"",
            "keyed", "\"routingKey\": \"keyed.a\", \"orderingKey\": \"k\"",
            "diesKeyed", "\"routingKey\": \"keyed.a\", \"orderingKey\": \"%s\"");

    @AutoClose
    private final Rig rig = new Rig();

    private final RedisServer redis = rig.use(Servers.redis());

    @Test
    void whicheverCommandFailsUnderTrafficEveryAcceptedMessageIsAccountedFor() throws IOException {
        Receiver receiver = rig.receiver();
        receiver.answer(call -> call.id().startsWith("dies") ? 500 : 204);
        Service service = rig.start(SETTINGS.formatted(receiver.setting()));
        List<String> accepted = new ArrayList<>();

        for (String command : commandsOfTheScripts()) {
            // These are under way when it begins to fail.
            accepted.addAll(postUntilAccepted(service, "before-" + command));
            redis.call("ACL", "SETUSER", "default", "-" + command);
            post(service, "during-" + command);
            service.post("/api/replays", "{\"source\": \"parked\", \"perSecond\": 100000}");
            service.get("/api/dead-letters?limit=2")
                    .each("/items", "/key")
                    .forEach(key -> service.post("/api/dead-letters/" + key + "/replay"));
            redis.call("ACL", "SETUSER", "default", "+" + command);
            accepted.addAll(postUntilAccepted(service, "during-" + command));
        }

        List<String> stray =
                accepted.stream().filter(id -> id.startsWith("stray")).toList();
        List<String> dying =
                accepted.stream().filter(id -> id.startsWith("dies")).toList();
        Patience.await().atMost(ofSeconds(90)).untilAsserted(() -> {
            assertThat(service.get("/api/messages?state=parked&limit=500").each("/items", "/id"))
                    .containsExactlyInAnyOrderElementsOf(stray);
            assertThat(service.get("/api/dead-letters?limit=500").each("/items", "/id"))
                    .containsExactlyInAnyOrderElementsOf(dying);
            assertThat(accepted)
                    .filteredOn(id -> !stray.contains(id) && !dying.contains(id))
                    .allSatisfy(id -> assertThat(service.waybill(id).at("/deliveries/0/state"))
                            .as(id)
                            .isEqualTo("handled"));
        });
        assertThat(receiver.calls())
                .allSatisfy(
                        call -> assertThat(UTF_8.decode(call.body().duplicate()).toString())
                                .isEqualTo('"' + call.id() + '"'));
        assertThat(receiver.calls().stream()
                        .map(Receiver.Call::id)
                        .filter(id -> id.startsWith("keyed"))
                        .distinct())
                .isEqualTo(
                        accepted.stream().filter(id -> id.startsWith("keyed")).toList());
        stray.forEach(
                id -> assertThat(service.get("/api/messages/" + id + "/payload").text())
                        .isEqualTo('"' + id + '"'));
        service.post("/api/discards", "{\"source\": \"parked\", \"all\": true}").is(202);
        assertThat(service.awaitOutbox(0, 0).at("/bytes")).isEqualTo("0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-mset", "-zadd", "a key of another type"})
    void aPostThatFailedIsStoredWholeByItsRetry(String fault) {
        Service service = rig.start(Rig.work());
        String due = rig.name() + ":{0}:due";
        boolean byAcl = fault.startsWith("-");
        redis.call(byAcl ? new Object[] {"ACL", "SETUSER", "default", fault} : new Object[] {"SET", due, "text"});

        service.publish(message("a", "work.a", "17")).is(503);
        redis.call(byAcl ? new Object[] {"ACL", "SETUSER", "default", "+@all"} : new Object[] {"DEL", due});

        eventually(
                () -> assertThat(service.publish(message("a", "work.a", "17")).status())
                        .isNotEqualTo(503));
        Patience.await()
                .atMost(ofSeconds(30))
                .untilAsserted(
                        () -> assertThat(service.waybill("a").at("/state")).isEqualTo("confirmed"));
        assertThat(rig.amqp().tap("work").awaitOne("a").getBody()).asString().isEqualTo("17");
    }

    @Test
    void aDamagedRecordFailsOnlyItsOwnMessage() {
        Service service = rig.start(Rig.work());
        redis.call("SET", rig.name() + ":{0}:m:b", "no hash");

        Answer batch = service.post(
                "/api/batches",
                Stream.of("a", "b", "c").map(id -> message(id, "work.a", "1")).collect(joining(",", "[", "]")));

        assertThat(batch.each("/results", "/status")).containsExactly("202", "503", "202");
        rig.amqp().tap("work").awaitExactly(List.of("a", "c"));
    }

    @Test
    void aDamagedLineIsReportedAndHoldsOnlyItsOwnKey() {
        Receiver receiver = rig.receiver();
        Service service = rig.start(Rig.work("ordered: true", receiver.setting()));
        receiver.answer(call -> {
            if (call.id().equals("damaged")) {
                rig.keys().stream()
                        .filter(key -> key.startsWith("q:"))
                        .forEach(line -> redis.call("SET", rig.name() + ":{0}:" + line, "no list"));
            }
            return 204;
        });
        String keyed = "{\"id\": \"%s\", \"routingKey\": \"work.a\", \"orderingKey\": \"%s\", \"payload\": 1}";

        service.publish(keyed.formatted("damaged", "a")).is(202);
        eventually(
                () -> assertThat(service.get("/api/overview").at("/findings")).contains("WRONGTYPE"));

        service.publish(keyed.formatted("first", "b")).is(202);
        service.publish(keyed.formatted("second", "b")).is(202);
        service.awaitDelivery("second", "handled");
        assertThat(receiver.calls()).extracting(Receiver.Call::id).containsExactly("damaged", "first", "second");
    }

    private static Set<String> commandsOfTheScripts() throws IOException {
        Pattern call = Pattern.compile("'(?!AFTER|BEFORE|LIMIT|PX|WITHSCORES)([A-Z]+)'");
        try (Stream<Path> files = Files.walk(Path.of("src/main/resources/lua"))) {
            Set<String> commands = files.filter(Files::isRegularFile)
                    .flatMap(file -> call.matcher(Unchecked.call(() -> Files.readString(file)))
                            .results())
                    .map(found -> found.group(1))
                    .collect(Collectors.toCollection(TreeSet::new));
            assertThat(commands).contains("MSET", "ZADD", "RENAME", "TIME");
            return commands;
        }
    }

    private static List<String> postUntilAccepted(Service service, String round) {
        eventually(() -> post(service, round).is(200));
        return KINDS.keySet().stream().map(kind -> kind + "-" + round).toList();
    }

    private static Answer post(Service service, String round) {
        return service.post(
                "/api/batches",
                KINDS.keySet().stream()
                        .map(kind -> "{\"id\": \"%s-%s\", \"payload\": \"%1$s-%2$s\", %s}"
                                .formatted(kind, round, KINDS.get(kind).replace("%s", round)))
                        .collect(joining(",", "[", "]")));
    }
}
