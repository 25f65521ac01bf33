package dev.waybill.operations;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Patience;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever stops or refuses messages is in the log once when it starts and once when it ends, and in health and the overview. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TroublesIT {

    @AutoClose
    private final Rig rig = new Rig();

    private final RedisServer redis = rig.use(Servers.redis());
    private final Receiver receiver = rig.receiver();
    private final ServiceProcess service =
            rig.launch(Rig.work(receiver.setting()) + "payload-retention: 1h\noutbox: {max-messages: 50}");
    private int posts;

    @ParameterizedTest
    @ValueSource(strings = {"MSET", "RENAME"})
    void aCommandThatRedisDenies(String command) {
        assertTold(
                "command " + command,
                "DOWN",
                () -> redis.call("ACL", "SETUSER", "default", "-" + command),
                () -> redis.call("ACL", "SETUSER", "default", "+" + command));
    }

    @Test
    void aRedisThatIsNearItsLimit() {
        assertTold(
                "Redis is at 80% of maxmemory",
                "DOWN",
                () -> {
                    redis.call("CONFIG", "SET", "maxmemory", "1");
                    eventually(() -> post().isProblem(429, "maxmemory"));
                    assertThat(service.get("/api/overview").at("/findings")).doesNotContain("dead-letter store");
                },
                () -> redis.call("CONFIG", "SET", "maxmemory", 0));
    }

    @Test
    void aFullOutbox() {
        List<String> ids = ids("later", 50);
        assertTold(
                "The outbox is full",
                "DOWN",
                () -> ids.forEach(id -> service.publish(
                                "{\"id\": \"%s\", \"routingKey\": \"a\", \"delay\": \"1h\", \"payload\": 1}"
                                        .formatted(id))
                        .is(202)),
                () -> ids.forEach(id -> service.delete("/api/messages/" + id).is(204)));
    }

    @Test
    void aPause() {
        assertTold(
                "The queue work is paused",
                "UP",
                () -> service.post("/api/queues/work/pause").is(200),
                () -> service.post("/api/queues/work/resume").is(200));
    }

    @Test
    void aReceiverThatIsAwayAndQuotesThePayload() {
        assertTold(
                "The receiver of work is away: the webhook answered 503",
                "UP",
                () -> receiver.behave((call, exchange) -> {
                    exchange.sendResponseHeaders(503, 0);
                    exchange.getResponseBody().write("busy with card-4711".getBytes(UTF_8));
                }),
                () -> receiver.answer(call -> 204));
        assertThat(service.log()).doesNotContain("card-4711");
    }

    private void assertTold(String cause, String status, Runnable begin, Runnable end) {
        service.awaitValue("/actuator/health", "/status", "UP");
        service.awaitOutbox(0, 0);
        begin.run();
        Patience.await().atMost(ofSeconds(30)).untilAsserted(() -> {
            post();
            assertThat(service.get("/api/overview").at("/findings")).contains(cause);
            Answer health = service.get("/actuator/health");
            assertThat(health.text()).contains(cause);
            assertThat(health.at("/status")).isEqualTo(status);
            assertThat(service.log()).contains(cause);
        });
        service.get("/actuator/health/readiness").is(200);

        end.run();

        eventually(() -> assertThat(service.log().lines().filter(line -> line.contains(cause)))
                .satisfiesExactly(
                        start -> assertThat(start).containsPattern("WARN|ERROR"),
                        last -> assertThat(last).contains("No longer so")));
        assertThat(service.get("/actuator/health").text()
                        + service.get("/api/overview").at("/findings"))
                .doesNotContain(cause);
    }

    private Answer post() {
        return service.publish(message("m-" + posts++, "work.a", "1"));
    }
}
