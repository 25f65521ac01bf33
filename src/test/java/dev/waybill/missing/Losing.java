package dev.waybill.missing;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.util.List;

/** What the tests of this package share. */
record Losing(Rig rig, Service service) {
    static final String SOON = "outbox: {missing-after: 3s}\n";

    /** Leaves the queue paused, with all of these in it. */
    void fill(List<String> ids, String payload) {
        service.pause("work");
        service.publishAll(ids, "work.a", payload);
        service.awaitOutbox(0, 0);
    }

    void purgeAndResume() {
        rig.amqp().run(channel -> channel.queuePurge("work"));
        resume();
    }

    void resume() {
        service.post("/api/queues/work/resume").is(200);
    }

    /** Returns the dead letter's key. */
    String awaitMissing(String id) {
        return service.awaitValue("/api/messages/" + id, "/deliveries/0/lastError/code", "missing")
                .at("/deliveries/0/deadLetterKey");
    }

    void all(String action) {
        service.post(
                        "/api/" + action + "s",
                        "{\"source\": \"dead-letters\", \"code\": \"missing\", \"perSecond\": 1000}")
                .is(202);
    }

    /** No message has ever been taken for gone, even wrongly. */
    void assertNoAlarm() {
        assertThat(service.get("/api/rates").is(200).json().at("/counts/missing"))
                .isNotEmpty()
                .allMatch(count -> count.asLong() == 0);
    }

    void awaitNothingKept() {
        eventually(() -> {
            assertThat(rig.keys()).noneMatch(key -> key.matches("(c|expected|uncopied|gaps|l|k):.*|copies|missing"));
            assertThat(copyBytes()).isZero();
        });
    }

    long copyBytes() {
        Object bytes = rig.redis().call("HGET", rig.name() + ":{0}:meta", "copyBytes");
        return bytes == null ? 0 : Long.parseLong(bytes.toString());
    }
}
