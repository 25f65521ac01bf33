package dev.waybill.deadletter;

import dev.waybill.inbox.QueuedMessage;
import dev.waybill.message.Refusal;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.util.concurrent.CompletableFuture;

/** Announces a run that an operator starts under a new stamp. Its outcome is then counted for its job, and can be looked up. */
public final class Runs {

    private final Partitions partitions;
    private final GroupCommit announcements;

    Runs(Store store) {
        this.partitions = store.partitions();
        this.announcements = store.group(Script.named("inbox/announce"));
    }

    /** Call it before the copy is published. The job is a bulk replay's id, or empty. */
    public CompletableFuture<Void> announce(QueuedMessage.Identity run, String job) {
        return announcements.submit(run.partition(partitions), run.with(job)).thenAccept(result -> {
            if (result.number() == 0) {
                throw new Refusal(
                        Refusal.Reason.UNAVAILABLE, "Redis is near maxmemory, and has no room to record the run");
            }
        });
    }
}
