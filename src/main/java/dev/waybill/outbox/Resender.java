package dev.waybill.outbox;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.config.Schedules;
import dev.waybill.config.StageThreads;
import dev.waybill.message.Refusal;
import dev.waybill.redis.Partitions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.random.RandomGenerator;
import org.springframework.scheduling.annotation.Scheduled;

/**
 * The scheduled resend. It claims whatever is due: messages whose backoff is over, whose lease has ended, or that were
 * stored while the broker was away. Every instance runs it; there is no leader.
 */
final class Resender {

    /** The retry cap. By default it allows 10 attempts, with a backoff from 1 s to 5 minutes. */
    record Cap(int maxAttempts, Duration first, Duration longest) {

        /**
         * The wait before the next attempt. It doubles, less a random fifth so that resends spread out. Empty at the
         * cap, where the message is parked: it stays in Redis until an operator replays or discards it.
         */
        Optional<Duration> backoffAfter(long failedAttempts, RandomGenerator random) {
            double full = Math.min(first.toMillis() * Math.pow(2, failedAttempts - 1.0), (double) longest.toMillis());
            return failedAttempts >= maxAttempts
                    ? Optional.empty()
                    : Optional.of(Duration.ofMillis(Math.round(full * (1 - random.nextDouble(0.2)))));
        }
    }

    private static final int GROUP = 500;
    private static final long GROUP_BYTES = 2 << 20;
    private static final Duration LONGEST_PASS = Duration.ofSeconds(1);

    private final OutboxStore store;
    private final Relay relay;
    private final int partitions;
    private final Set<Integer> toFollowUp = ConcurrentHashMap.newKeySet();
    private final Executor followUps =
            new ThreadPoolExecutor(0, 1, 5, SECONDS, new LinkedBlockingQueue<>(), StageThreads.named("next-of-key-"));

    Resender(OutboxStore store, Relay relay, Partitions partitions) {
        this.store = store;
        this.relay = relay;
        this.partitions = partitions.count();
    }

    /** While Redis is away a pass throws, and the next one finds the same messages. */
    @Scheduled(fixedRate = 200, scheduler = Schedules.NAME)
    void resendWhatIsDue() throws InterruptedException {
        long deadline = System.nanoTime() + LONGEST_PASS.toNanos();
        boolean more;
        do {
            more = false;
            for (int partition = 0; partition < partitions; partition++) {
                more |= store.promote(partition, GROUP) == GROUP;
                more |= resendGroup(partition);
            }
        } while (more && System.nanoTime() - deadline < 0);
    }

    /** Says whether more may be due. */
    private boolean resendGroup(int partition) throws InterruptedException {
        if (!relay.awaitRoom(GROUP, GROUP_BYTES)) {
            return false;
        }
        List<OutboxStore.LeasedMessage> claimed = store.claim(partition, GROUP, GROUP_BYTES);
        claimed.forEach(message -> followUp(message, relay.resend(message)));
        return claimed.size() == GROUP
                || claimed.stream()
                                .mapToLong(message -> message.stored().length)
                                .sum()
                        >= GROUP_BYTES;
    }

    /** A keyed message's confirm makes its key's next one due. Left to the next pass, a key would send five a second. */
    void followUp(OutboxStore.LeasedMessage message, CompletableFuture<?> settled) {
        int partition = message.partition();
        if (message.keyed()) {
            settled.thenRun(() -> {
                if (toFollowUp.add(partition)) {
                    followUps.execute(() -> resendNow(partition));
                }
            });
        }
    }

    private void resendNow(int partition) {
        toFollowUp.remove(partition);
        try {
            resendGroup(partition);
        } catch (Refusal | InterruptedException notNow) {
            // The scheduled pass finds the same messages.
        }
    }
}
