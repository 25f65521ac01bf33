package dev.waybill.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Made-up histories, in which a broker is killed and is back at second 100. */
class RecoveryTest {
    private final History history = new History(
            new ArrayList<>(),
            new ArrayList<>(),
            Map.of(),
            Map.of(),
            Set.of(),
            Map.of(),
            new HashMap<>(),
            new ArrayList<>(List.of(new History.Strike(Fault.BROKER_KILL, 0, 95_000, 100_000, true))));

    @Test
    void tenSecondsPassAndMoreDoNot() {
        work(0, 101_000, 110_000);
        work(1, 110_001, 102_000);

        assertThat(new Recovery(history).violations())
                .containsExactly("accepting on instance 1 resumed 10001 ms after " + Fault.BROKER_KILL);
    }

    @Test
    void workThatNeverResumesFails() {
        work(0, 101_000, 101_000);
        work(1, 101_000, 94_000);

        assertThat(new Recovery(history).violations())
                .containsExactly("handling on instance 1 never resumed after " + Fault.BROKER_KILL);
    }

    @Test
    void onlyTimeWithNoFaultCounts() {
        history.strikes().add(new History.Strike(Fault.REDIS_FREEZE, 0, 102_000, 120_000, true));
        history.strikes().add(new History.Strike(Fault.SERVICE_FREEZE, 0, 103_000, 105_000, true));
        work(0, 121_000, 121_000);
        work(1, 121_000, 123_000);

        Recovery recovery = new Recovery(history);

        assertThat(recovery.violations()).isEmpty();
        assertThat(recovery.longestSeconds())
                .containsEntry(Fault.BROKER_KILL, 5.0)
                .containsEntry(Fault.REDIS_FREEZE, 3.0);
    }

    private void work(int instance, long acceptedAt, long handledAt) {
        String id = "m-" + instance;
        history.posts().add(new History.Post(id, History.Kind.GOOD, Site.LISTENER_QUEUE, 0, 0, acceptedAt, instance));
        history.effects().add(new History.Effect(id, Site.LISTENER_QUEUE, 0, instance, handledAt, handledAt));
        history.waybills().put(id, new History.Receipt("confirmed handled", acceptedAt, handledAt));
    }
}
