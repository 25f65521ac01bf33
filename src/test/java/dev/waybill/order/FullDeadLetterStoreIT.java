package dev.waybill.order;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.steadily;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Patience;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An ordered queue whose messages die while the dead-letter store has no room. */
class FullDeadLetterStoreIT {

    @AutoClose
    private final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(strings = {"hold", "skip"})
    void theyAreCountedCostNothingWhileTheyWaitAndAreStoredOnceThereIsRoom(String onDead) {
        RedisServer redis = rig.use(Servers.redis());
        Receiver receiver = rig.receiver();
        receiver.answer(call -> call.id().startsWith("healthy") ? 204 : 422);
        String queues = Rig.queues(
                Rig.queue("other", receiver.setting()),
                Rig.queue("work", "ordered: true", "on-dead: " + onDead, receiver.setting()));
        Service service = rig.start(queues + "dead-letters: {max-bytes: 1}");
        service.publish("filler", "other.a", "1");
        service.awaitDeadLetters(1);

        int dead = 0;
        for (int added : List.of(30, 270)) {
            long before = redis.calls("hmget");
            service.post(
                            "/api/batches",
                            ids("dead-" + added, added).stream()
                                    .map(id -> keyed(id, id))
                                    .collect(joining(",", "[", "]")))
                    .is(200);
            dead += added;
            String count = "" + dead;
            Patience.await()
                    .atMost(ofSeconds(60))
                    .untilAsserted(() -> assertThat(
                                    service.get("/api/queues?queue=work").at("/items/0/blockedKeys"))
                            .isEqualTo(count));
            assertThat(service.get("/api/dead-letters").at("/uncollected")).isEqualTo(count);

            long atRest = redis.calls("hmget");
            steadily(ofSeconds(2), () -> assertThat(receiver.calls()).hasSize(Integer.parseInt(count) + 1));
            System.out.printf(
                    "%d dead with no room: %d reads each to get there, and %d in the next 2 s%n",
                    dead, (atRest - before) / added, redis.calls("hmget") - atRest);
            assertThat(redis.calls("hmget") - atRest)
                    .as("reads of records while nothing happens")
                    .isLessThan(30);
        }
        assertThat(service.get("/api/overview").at("/findings"))
                .contains("300 ordering keys are blocked at work", "dead-letter store is full");
        service.publish(keyed("healthy", "another")).is(202);
        service.publish(keyed("healthy-behind", "dead-30-0")).is(202);
        service.awaitDelivery("healthy", "handled");

        service.close();
        Service roomy = rig.start(queues);

        roomy.awaitDeadLetters(301);
        roomy.awaitDelivery("healthy-behind", onDead.equals("skip") ? "handled" : "waiting");
        roomy.awaitValue("/api/queues?queue=work", "/items/0/blockedKeys", onDead.equals("skip") ? "0" : "300");
        assertThat(roomy.get("/api/dead-letters").at("/uncollected")).isEqualTo("0");
    }

    private static String keyed(String id, String key) {
        return "{\"id\": \"%s\", \"routingKey\": \"work.a\", \"orderingKey\": \"%s\", \"payload\": 1}"
                .formatted(id, key);
    }
}
