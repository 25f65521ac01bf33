package dev.waybill.inbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.inbox.InboxStore.Admission;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** The test's own thread is the handler's. */
class HandlerTimeoutsTest {
    private final AtomicLong now = new AtomicLong();
    private final HandlerTimeouts timeouts = new HandlerTimeouts(Duration.ofNanos(100), now::get);
    private final Admission run = SampleDeliveries.leased("m", 0);

    @Test
    void aRunThatEndsInTimeNeverExpiresAndItsOwnInterruptIsCleared() {
        timeouts.begin(run);
        now.set(99);
        assertThat(timeouts.expire()).isEmpty();
        Thread.currentThread().interrupt();

        assertThat(timeouts.endInTime()).isTrue();

        now.set(1000);
        assertThat(timeouts.expire()).isEmpty();
        assertThat(Thread.interrupted()).isFalse();
    }

    @Test
    void aLateRunIsInterruptedAndReportedOnceAndKeepsItsMessageFromRunningAgainUntilItEnds() {
        timeouts.begin(run);
        now.set(100);

        assertThat(timeouts.expire()).containsExactly(run);
        assertThat(Thread.currentThread().isInterrupted()).isTrue();
        assertThat(timeouts.expire()).isEmpty();
        assertThat(timeouts.stuck()).isOne();
        assertThat(timeouts.isStillRunning(SampleDeliveries.of("m").identity())).isTrue();
        assertThat(timeouts.isStillRunning(SampleDeliveries.of("other").identity()))
                .isFalse();

        assertThat(timeouts.endInTime()).isFalse();
        assertThat(Thread.interrupted()).isFalse();
        assertThat(timeouts.isStillRunning(SampleDeliveries.of("m").identity())).isTrue();

        timeouts.allowRetry();
        assertThat(timeouts.stuck()).isZero();
        assertThat(timeouts.isStillRunning(SampleDeliveries.of("m").identity())).isFalse();
    }

    @Test
    void aRunThatNeverEndsIsGivenUpAfterTenTimeouts() {
        timeouts.begin(run);
        now.set(999);
        timeouts.expire();
        assertThat(timeouts.isStillRunning(run.delivery().identity())).isTrue();

        now.set(1000);

        assertThat(timeouts.isStillRunning(run.delivery().identity())).isFalse();
        assertThat(timeouts.endInTime()).isFalse();
    }
}
