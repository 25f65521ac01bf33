package dev.waybill.http;

import static dev.waybill.rig.Api.ids;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import dev.waybill.servers.TcpProxy;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One team beside another's backlog and troubles. */
class TeamPagesIT {

    private static final String SETTINGS = """
            exchanges: [{name: red-x}, {name: blue-x}]
            queues:
              - {name: red-q, bindings: [{exchange: red-x, routing-key: '#'}, {exchange: blue-x, routing-key: shared}]}
              - {name: blue-q, bindings: [{exchange: blue-x, routing-key: 'to.#'}]}
            outbox: {partitions: 2}
            security:
              tokens:
                - {name: red, token: red-secret, role: operator, exchanges: [red-x], queues: [red-q], id-prefix: red-}
                - {name: blue, token: blue-secret, role: operator, exchanges: [blue-x], queues: [blue-q], id-prefix: blue-}
            """;

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void aPageCostsTheSameBesideTenTimesTheBacklogAndItsCursorTellsNothing() {
        RedisServer redis = rig.use(Servers.redis());
        rig.brokerProxy().refuse();
        Service service = rig.startUnready(SETTINGS);
        Api red = service.with("Authorization", "Bearer red-secret");
        Api blue = service.with("Authorization", "Bearer blue-secret");
        List<Long> costs = new ArrayList<>();

        for (int added : List.of(2_200, 19_800)) {
            red.publishAll(ids("red-" + added, added), "a", "1");
            long before = redis.calls("hmget");
            Answer page = blue.get("/api/messages?state=pending").is(200);
            costs.add(redis.calls("hmget") - before);
            assertThat(page.each("/items", "/id")).allMatch(id -> id.startsWith("blue-"));
            assertThat(new String(Base64.getUrlDecoder().decode(page.at("/next")), ISO_8859_1))
                    .doesNotContain("red-");
            blue.publishAll(ids("blue-" + added, 3), "to.a", "1");
        }

        System.out.println("Entries read for a team's page beside 2,200 and 22,000: " + costs);
        assertThat(costs).allSatisfy(cost -> assertThat(cost).isBetween(1L, 2_100L));
        List<String> found = new ArrayList<>();
        String cursor = "";
        do {
            Answer page = blue.get(
                            "/api/messages?state=pending&limit=2" + (cursor.isEmpty() ? "" : "&cursor=" + cursor))
                    .is(200);
            found.addAll(page.each("/items", "/id"));
            cursor = page.at("/next");
        } while (!cursor.isEmpty());
        assertThat(found)
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(ids("blue-2200", 3).stream(), ids("blue-19800", 3).stream())
                                .toList());
    }

    @Test
    void eachTeamIsToldOfItsOwnTroublesAndOfThoseThatStopEveryone() {
        rig.amqp().declare("red-q", Map.of());
        TcpProxy broker = rig.brokerProxy();
        Service service = rig.startUnready(SETTINGS);
        Api red = service.with("Authorization", "Bearer red-secret");
        Api blue = service.with("Authorization", "Bearer blue-secret");
        blue.publish("blue-stray", "nowhere", "1");
        blue.awaitState("blue-stray", "parked");

        assertThat(red.get("/api/findings").is(200).text())
                .contains("refused the queue red-q")
                .doesNotContain("blue-", "parked");
        assertThat(blue.get("/api/findings").text())
                .contains("exchange blue-x wait for a queue outside", "1 parked message")
                .doesNotContain("red-");

        broker.refuse();
        blue.awaitAnswer(
                "/api/findings", findings -> assertThat(findings.text()).contains("RabbitMQ cannot be reached"));
    }
}
