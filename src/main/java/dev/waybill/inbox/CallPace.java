package dev.waybill.inbox;

import dev.waybill.message.Refusal;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.QueueSettings;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Keeps the calls of a webhook to its {@code max-per-second}, over all instances. */
public final class CallPace {
    private static final long LONGEST_SLEEP_MICROS = 200_000;

    private final GroupCommit starts;

    CallPace(Store store) {
        this.starts = store.group(Script.named("inbox/pace"));
    }

    /** Says whether a delivery is still to run. Under a limit it first waits, which does not count against the handler's timeout. */
    boolean awaitStart(QueueSettings queue, BooleanSupplier mayStart, Delivery delivery) throws InterruptedException {
        Double perSecond = queue.webhook() == null ? null : queue.webhook().maxPerSecond();
        return (perSecond == null
                        || awaitTurn(
                                queue.name(), perSecond, () -> mayStart.getAsBoolean() && !delivery.isHeldTooLong()))
                && mayStart.getAsBoolean();
    }

    /** It gives up when the call is no longer wanted. */
    private boolean awaitTurn(String queue, double perSecond, BooleanSupplier wanted) throws InterruptedException {
        while (wanted.getAsBoolean()) {
            try {
                Reply start = Refusal.await(starts.submit(Partitions.FIRST, queue, Math.round(1e6 / perSecond)));
                TimeUnit.MICROSECONDS.sleep(Math.min(start.get(1).number(), LONGEST_SLEEP_MICROS));
                if (start.get(0).number() == 1) {
                    return true;
                }
            } catch (Refusal redisIsAway) {
                TimeUnit.MICROSECONDS.sleep(LONGEST_SLEEP_MICROS);
            }
        }
        return false;
    }
}
