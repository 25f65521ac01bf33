package dev.waybill.deadletter;

import static dev.waybill.rig.ScriptedListener.FAIL;
import static dev.waybill.rig.ScriptedListener.REJECT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A quorum queue whose dead-lettering process has stopped. */
class StalledDeadLetteringIT {
    private static final String ON_THE_WORKERS = """
            Workers = %s, persistent_term:put(%s, Workers), [sys:%s(Pid) || Pid <- Workers].""";

    private static final String FIND_WORKERS = """
            [Pid || Pid <- processes(), {rabbit_fifo_dlx_worker, _, _} <- [proc_lib:translate_initial_call(Pid)],
                    element(2, element(2, sys:get_state(Pid))) == <<"%s">>]""";

    @AutoClose
    private final Rig rig = new Rig().listening();

    @Test
    void itIsNamedUntilItsMessagesArrive() {
        Service service = rig.start(Rig.work("requeues: 0", "retry-delays: [50ms]"));
        service.publish("before", "work.a", FAIL);
        service.awaitDeadLetters(1);
        rig.broker().ctl("eval", ON_THE_WORKERS.formatted(FIND_WORKERS.formatted(rig.name()), rig.name(), "suspend"));

        service.publish("rejected", "work.a", REJECT);
        service.publish("retried", "work.a", FAIL);
        service.awaitDelivery("rejected", "dead");
        service.awaitDelivery("retried", "retrying");
        // In the place of the minute that Waybill gives the broker.
        String awaited = rig.name() + ":{0}:awaited";
        ((List<?>) rig.redis().call("ZRANGE", awaited, 0, -1))
                .forEach(entry -> rig.redis().call("ZADD", awaited, "XX", "INCR", -60_000, entry));

        service.awaitAnswer(
                "/api/overview",
                overview -> assertThat(overview.text())
                        .contains(
                                "The queue work has stopped dead-lettering",
                                "A retry queue of work has stopped",
                                "Restart the RabbitMQ node"));
        assertThat(service.get("/actuator/health").at("/components/deadLettering/details/dead-lettering of work"))
                .contains("The queue work");

        rig.broker()
                .ctl("eval", ON_THE_WORKERS.formatted("persistent_term:get(" + rig.name() + ")", rig.name(), "resume"));

        service.awaitDeadLetters(3);
        service.awaitAnswer(
                "/api/overview", overview -> assertThat(overview.text()).doesNotContain("has stopped"));
    }
}
