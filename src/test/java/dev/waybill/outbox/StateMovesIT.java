package dev.waybill.outbox;

import static dev.waybill.rig.Api.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.message.Verdict;
import dev.waybill.outbox.OutboxStore.LeasedMessage;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Seeded sequences of moves on a real Redis, held against a model of the outbox's states. */
class StateMovesIT {
    private static final int CAP = 3;

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void anyOrderOfVerdictsAndOperatorsCallsKeepsStatesAndCountsRight() {
        // With no broker, the relay claims nothing, so each move here is the test's own.
        rig.brokerProxy().refuse();
        Service service = rig.startUnready(Rig.work() + "outbox: {lease: 10m}");
        OutboxStore store = service.bean(OutboxStore.class);
        Relay verdicts = service.bean(Relay.class);

        Random random = new Random(2);

        for (String id : ids("m", 40)) {
            service.publish(id, "work.a", "1");
            String state = "pending";
            int failures = 0;
            LeasedMessage held = null;
            List<LeasedMessage> leases = new ArrayList<>();
            for (int step = 0; step < 15 || state.equals("pending"); step++) {
                if (state.equals("pending") && held == null) {
                    rig.redis().call("ZADD", rig.name() + ":{0}:due", "XX", 0, id);
                    held = store.claim(0, 10, 1000).get(0);
                    assertThat(held.attempts()).isEqualTo(failures);
                    leases.add(held);
                }
                LeasedMessage lease =
                        random.nextBoolean() && held != null ? held : leases.get(random.nextInt(leases.size()));
                boolean owns = lease.equals(held);
                int move = random.nextInt(20);
                if (move == 0) {
                    verdicts.record(lease, new Verdict(Verdict.Kind.CONFIRMED, ""))
                            .join();
                    state = state.equals("discarded") ? state : "confirmed";
                    held = null;
                } else if (move < 15) {
                    verdicts.record(lease, new Verdict(move < 12 ? Verdict.Kind.NACKED : Verdict.Kind.OUTAGE, ""))
                            .join();
                    failures += owns && move < 12 ? 1 : 0;
                    state = owns && failures == CAP ? "parked" : state;
                    held = owns ? null : held;
                } else if (move < 19) {
                    service.post("/api/messages/" + id + "/replay").is(state.equals("parked") ? 202 : 409);
                    failures = state.equals("parked") ? 0 : failures;
                    state = state.equals("parked") ? "pending" : state;
                } else {
                    service.delete("/api/messages/" + id).is(state.equals("parked") ? 204 : 409);
                    state = state.equals("parked") ? "discarded" : state;
                }
                assertThat(service.waybill(id).at("/state"))
                        .as("%s after step %d", id, step)
                        .isEqualTo(state);
            }
            service.delete("/api/messages/" + id).is(state.equals("parked") ? 204 : 409);
            assertThat(service.awaitOutbox(0, 0).at("/bytes")).isEqualTo("0");
        }
        assertThat(rig.keys()).noneMatch(key -> key.matches("b:.*|due"));
    }
}
