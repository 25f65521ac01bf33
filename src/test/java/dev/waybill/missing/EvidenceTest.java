package dev.waybill.missing;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EvidenceTest {
    private static final Evidence.Ours FOUR = new Evidence.Ours(4, 0, 0, 1);

    private final Evidence evidence = new Evidence(ofSeconds(10));
    private long now = 1_000_000;

    @Test
    void aBacklogShowsOnlyWhatHadBeenOvertakenAWhileAgo() {
        assertThat(looks(10, 500, 4, FOUR)).allMatch(gone -> gone.before().isEmpty());
        assertThat(looks(1, 500, 4, FOUR)).containsExactly(new Evidence.Gone(Map.of("lane", 7L), false));
    }

    @Test
    void anEmptyQueueShowsAllThatCameBeforeItWasSeenEmpty() {
        assertThat(looks(11, 0, 4, FOUR).get(10).before()).containsEntry("lane", 1_001_000L);
    }

    @Test
    void aPauseAFrozenInstanceAndAQueueWithNoLeaderAreNoEvidenceAndBeginTheWaitAnew() {
        for (Map.Entry<Integer, Evidence.Ours> unclear : List.of(
                Map.entry(0, Evidence.Ours.NONE), Map.entry(8, new Evidence.Ours(4, 0, 4, 1)), Map.entry(0, FOUR))) {
            assertThat(looks(10, 0, 4, FOUR)).allMatch(gone -> gone.before().isEmpty());
            assertThat(looks(600, 0, unclear.getKey(), unclear.getValue()))
                    .allMatch(gone -> gone.before().isEmpty());
        }
    }

    @Test
    void aNewConnectionBeginsTheWaitAnewSinceWhatTheOldOneHeldIsBackInTheQueue() {
        looks(10, 0, 4, FOUR);
        assertThat(looks(20, 250, 4, new Evidence.Ours(4, 0, 4, 2)))
                .allMatch(gone -> gone.before().getOrDefault("lane", 7L) == 7);
    }

    @Test
    void oneConsumerTooManyOnEitherSideOfAnOutageIsNotAnotherConsumer() {
        looks(1, 0, 5, FOUR);
        now += 60_000;
        assertThat(looks(1, 0, 5, FOUR)).noneMatch(Evidence.Gone::shared);
    }

    @Test
    void anotherConsumerExcusesAllUntilJustAfterItHasGone() {
        assertThat(looks(5, 0, 5, FOUR))
                .extracting(Evidence.Gone::shared)
                .containsExactly(false, false, false, true, true);
        assertThat(looks(2, 0, 4, FOUR)).extracting(Evidence.Gone::shared).containsExactly(true, false);
    }

    @Test
    void nothingIsEverMissedAtALookThatCountsOtherConsumersOrSoonerThanTheWait() {
        Random random = new Random(1);
        int missed = 0;
        for (int i = 0; i < 20_000; i++) {
            int consumers = random.nextInt(5) == 0 ? random.nextInt(7) : 4;
            Evidence.Gone gone = looks(1, 0, consumers, FOUR).get(0);
            if (!gone.shared() && !gone.before().isEmpty()) {
                missed++;
                assertThat(consumers).isBetween(1, 4);
                assertThat(now - gone.before().get("lane")).isGreaterThanOrEqualTo(10_000);
            }
        }
        assertThat(missed).isGreaterThan(1000);
    }

    private List<Evidence.Gone> looks(int seconds, long ready, int consumers, Evidence.Ours ours) {
        List<Evidence.Gone> found = new ArrayList<>();
        for (int i = 0; i < seconds; i++) {
            now += 1000;
            found.add(evidence.after(new Evidence.Look(now, Map.of("lane", 7L), ready, consumers, ours)));
        }
        return found;
    }
}
