package dev.waybill.inbox;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.TcpProxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What raises a quorum queue's count of deliveries, while the receiver is away or slow. */
@Order(1)
@Execution(ExecutionMode.CONCURRENT)
class DeliveryCountsIT {
    private static final int LIMIT = 10;

    @AutoClose
    private final Rig rig = new Rig();

    private final Receiver receiver = rig.receiver();

    @ParameterizedTest
    @ValueSource(strings = {"pauses", "cuts"})
    void aQueueOfAnotherOwnerDeletesNothingAtItsDeliveryLimit(String disturbance) {
        rig.amqp().declare("work", Map.of("x-queue-type", "quorum", "x-delivery-limit", LIMIT));
        receiver.answer(call -> 503);
        TcpProxy broker = rig.brokerProxy();
        Service service = rig.start(Rig.work("declare: false", "retry-delays: []", receiver.setting()));
        service.publishAll(ids("m", 10), "work.a", "1");
        service.awaitOutbox(0, 0);

        for (int round = 0; round < LIMIT + 2; round++) {
            service.awaitValue("/api/queues", "/items/0/consumers", "4");
            eventually(() -> assertThat(rig.amqp().depth("work")).isLessThan(10));
            if (disturbance.equals("pauses")) {
                service.post("/api/queues/work/pause").is(200);
                eventually(() -> assertThat(rig.amqp().<Long>ask(channel -> channel.consumerCount("work")))
                        .isZero());
                eventually(() -> assertThat(rig.amqp().depth("work")).isGreaterThanOrEqualTo(10));
                service.post("/api/queues/work/resume").is(200);
            } else {
                broker.refuse();
                eventually(() -> assertThat(rig.amqp().depth("work")).isGreaterThanOrEqualTo(10));
                broker.heal();
            }
        }
        receiver.answer(call -> 204);

        ids("m", 10)
                .forEach(id -> assertThat(service.awaitDelivery(id, "handled").at("/deliveries/0/attempts"))
                        .isEqualTo("1"));
    }

    @Test
    void manyAckTimeoutsKillNothingBehindAnAbsentOrASlowReceiver() {

        assumeTrue(
                rig.amqp().version().matches("4\\.[0-2]\\..*"),
                "3.10 has no such policy, and 4.3 does not log its timeouts so");
        rig.broker().ctl("eval", "application:set_env(rabbit, channel_tick_interval, 200).");
        Receiver slow = rig.receiver();
        slow.answer(call -> {
            LockSupport.parkNanos(MILLISECONDS.toNanos(100));
            return 204;
        });
        receiver.answer(call -> 503);
        for (String queue : List.of("away", "slow")) {
            rig.management()
                    .policy(rig.name(), queue, "{\"consumer-timeout\": 400, \"delivery-limit\": " + LIMIT + "}");
        }
        Service service = rig.start(Rig.queues(
                Rig.queue("away", "retry-delays: []", receiver.setting()),
                Rig.queue("slow", "retry-delays: []", "concurrency: 1", slow.setting())));

        service.publishAll(ids("away", 10), "away.a", "1");
        service.publishAll(ids("slow", 60), "slow.a", "1");
        eventually(() -> assertThat(rig.broker().log().lines())
                .filteredOn(line -> line.contains("'away' in vhost '" + rig.name() + "' has timed out"))
                .hasSizeGreaterThan(LIMIT + 2));
        receiver.answer(call -> 204);

        Stream.concat(ids("away", 10).stream(), ids("slow", 60).stream())
                .forEach(id -> service.awaitDelivery(id, "handled"));
        service.awaitDeadLetters(0);
    }
}
