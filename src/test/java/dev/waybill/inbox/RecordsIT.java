package dev.waybill.inbox;

import static dev.waybill.rig.Amqp.withId;
import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static dev.waybill.rig.ScriptedListener.OK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** How long the records of deliveries last, and how much room they take. */
class RecordsIT {
    @AutoClose
    private final Rig rig = new Rig();

    private final Receiver receiver = rig.receiver();

    @Test
    void aWaybillOutlastsItsRetentionUntilEveryConsumedQueueHasFinishedWithIt() {
        Service service = rig.start(
                "retention: 1s\nexchanges: [{name: waybill}, {name: tagged, type: headers}]\n"
                        + Rig.queues(
                                "{name: paused, retry-delays: [], bindings: [{exchange: waybill, routing-key: 'a.#'}, {exchange: tagged, arguments: {v: 2}}], "
                                        + receiver.setting() + "}",
                                "{name: quick, retry-delays: [], bindings: [{exchange: waybill, routing-key: '#'}], "
                                        + receiver.setting() + "}",
                                "{name: unconsumed, retry-delays: [], bindings: [{exchange: waybill, routing-key: '#'}, {exchange: tagged}]}"));
        service.pause("paused");
        String tagged =
                "{\"id\": \"tagged-%d\", \"exchange\": \"tagged\", \"routingKey\": \"\", \"payload\": 1, \"headers\": {\"v\": %<d}}";

        service.publish("both", "a.b", "1");
        service.publish(tagged.formatted(2)).is(202);
        service.awaitDelivery("both", "handled");
        service.awaitState("tagged-2", "confirmed");
        service.publish("quick-only", "b", "1");
        service.publish(tagged.formatted(3)).is(202);

        eventually(() -> service.waybill("quick-only").is(404));
        eventually(() -> service.waybill("tagged-3").is(404));
        service.publish(message("both", "a.b", "1")).is(200);
        service.publish(tagged.formatted(2)).is(200);

        service.post("/api/queues/paused/resume").is(200);
        eventually(() -> service.waybill("both").is(404));
        eventually(() -> service.waybill("tagged-2").is(404));
        assertThat(receiver.calls())
                .extracting(Receiver.Call::id)
                .containsExactlyInAnyOrder("both", "both", "quick-only", "tagged-2");
    }

    @Test
    void messagesOfOtherPublishersWaitWhenRedisHasNoRoomForTheirRecords() {
        RedisServer redis = rig.use(Servers.redis());
        Service service = rig.listening().start(Rig.work("retry-delays: []"));
        // So that the fifth which stays free is more than the scripts and the clients' buffers take.
        redis.call("SET", "ballast", "x".repeat(4 << 20));
        long limit = (redis.usedMemory() + 300_000) * 5 / 4;
        redis.call("CONFIG", "SET", "maxmemory", limit);
        List<String> ids = ids("foreign", 6000);

        rig.amqp().run(channel -> {
            for (String id : ids) {
                channel.basicPublish("waybill", "work.a", withId(id), OK.getBytes(UTF_8));
            }
        });

        service.awaitAnswer(
                "/actuator/health/consumers",
                health -> assertThat(health.at("/details/memory for work")).contains("maxmemory"));
        steadily(ofSeconds(1), () -> assertThat(redis.usedMemory()).isLessThanOrEqualTo(limit));
        assertThat(rig.effects().handled()).hasSizeLessThan(ids.size());
        redis.call("CONFIG", "SET", "maxmemory", 0);
        eventually(() -> assertThat(rig.effects().handled()).hasSameSizeAs(ids));
        assertThat(Set.copyOf(rig.effects().handled())).isEqualTo(Set.copyOf(ids));
    }
}
