package dev.waybill.rabbit;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static dev.waybill.rig.ScriptedListener.FAIL;
import static dev.waybill.rig.ScriptedListener.REJECT;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Policies that make a queue drop messages, which only the management plugin shows. */
class PoliciesIT {
    private static final String ONE_ATTEMPT = Rig.work("requeues: 0", "retry-delays: []");

    @AutoClose
    private final Rig rig = new Rig().listening();

    @Test
    void eachHoldsWhatWouldBeDroppedUntilItIsGone() {

        String hook = rig.receiver().setting();
        String deadLetters = rig.name() + ".dead-letters";
        rig.management().policy(rig.name(), "expiring", "{\"expires\": 600000}");
        rig.management().policy(rig.name(), "dropping", "{\"overflow\": \"drop-head\"}");
        rig.management().policy(rig.name(), "harmless", "{\"message-ttl\": 600000, \"max-length\": 1000}");

        rig.management().policy(rig.name(), "work.retry.50ms", "{\"expires\": 600000}");
        rig.management().policy(rig.name(), deadLetters, "{\"message-ttl\": 1}");
        rig.management().policy(rig.name(), "accepting.retry.50ms", "{\"expires\": 600000}");
        Service service = rig.set("waybill.management-api.url", rig.management().url() + "/api/")
                .startUnready(Rig.queues(
                        Rig.queue("work", "requeues: 0", "retry-delays: [50ms]"),
                        Rig.queue("accepting", "retry-delays: [50ms]", "accept-loss: true", hook),
                        Rig.queue("expiring", "retry-delays: []", hook),
                        Rig.queue("dropping", "retry-delays: []", hook),
                        Rig.queue("harmless", "retry-delays: []", hook)));
        Map<String, String> causes = Map.of(
                "expiring",
                "expires 600000",
                "dropping",
                "overflow drop-head",
                "work.retry.50ms",
                "expires 600000",
                deadLetters,
                "message-ttl 1");
        service.awaitAnswer(
                "/actuator/health",
                health -> causes.forEach(
                        (queue, cause) -> assertThat(health.at("/components/rabbit/details/queue " + queue))
                                .contains("a policy with " + cause, "out of that policy")));

        List<String> held = List.of("expiring", "dropping");
        held.forEach(queue -> service.publish(queue, queue + ".a", "1"));
        service.publish("retried", "work.a", FAIL);
        service.publish("rejected", "work.a", REJECT);
        service.publish("harmless", "harmless.a", "1");

        service.awaitDelivery("harmless", "handled");
        service.awaitDelivery("rejected", "dead");
        steadily(ofSeconds(1), () -> assertThat(rig.effects().runs()).containsExactlyInAnyOrder("retried", "rejected"));
        assertThat(held)
                .allSatisfy(id -> assertThat(service.waybill(id).at("/state")).isEqualTo("pending"));

        causes.keySet().forEach(queue -> rig.management().delete("policies/" + rig.name() + "/" + queue));

        held.forEach(id -> service.awaitDelivery(id, "handled"));
        service.awaitDeadLetters(2);
        service.awaitTopology();
    }

    @Test
    void aLengthPolicyDropsNoDeadLetterEvenUnseenAndAPluginThatRefusesIsNamed() {
        rig.management().policy(rig.name(), rig.name() + ".dead-letters", "{\"max-length\": 2}");
        Service service = rig.set("waybill.management-api.url", rig.management().url())
                .set("waybill.management-api.password", "wrong-secret")
                .start(ONE_ATTEMPT + "dead-letters: {max-bytes: 1}");
        assertThat(service.get("/actuator/health").at("/components/rabbit/details/unseen policies"))
                .contains("401")
                .doesNotContain("wrong-secret");
        service.publish("fills-the-store", "work.a", REJECT);
        service.awaitDeadLetters(1);

        service.publishAll(ids("m", 10), "work.a", REJECT);

        ids("m", 10).forEach(id -> service.awaitDelivery(id, "dead"));
        // The work queue keeps the rest, and offers them again after a few minutes.
        eventually(() -> assertThat(Stream.of("work", rig.name() + ".dead-letters")
                        .mapToLong(queue -> rig.management()
                                .get("queues/" + rig.name() + "/" + queue)
                                .json()
                                .path("messages")
                                .asLong(0))
                        .sum())
                .isEqualTo(10));
    }

    @Test
    void aDeadLetterQueueOfTheFirstFormatGoesOnWorking() {
        rig.amqp()
                .declare(
                        rig.name() + ".dead-letters",
                        Map.of("x-queue-type", "quorum", "x-delivery-limit", Integer.MAX_VALUE));
        Service service = rig.start(ONE_ATTEMPT);

        service.publish("m", "work.a", REJECT);

        service.awaitDeadLetters(1);
    }
}
