package dev.waybill.operations;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.message.Scope;
import dev.waybill.message.Selection;
import dev.waybill.operations.BulkJobs.ReplaySource;
import dev.waybill.redis.Reply.Fields;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * A bulk replay and its progress. A message that someone else replayed or discarded first counts as neither replayed nor
 * failed.
 *
 * @param id null for a dry run
 * @param state running, done or cancelled
 * @param matched how many it was to take at its start
 * @param failed those that their queue did not take, and that are still stored
 * @param uncollected dead letters that still wait on the broker, which no replay includes
 * @param toQueue where confirmed messages are sent
 * @param succeeded those that it has replayed and that have been handled since, or if they were parked, confirmed
 * @param died those that it has replayed and that have failed for good again
 * @param rejected those that have gone to an adopted queue's own dead-letter exchange since
 * @param leftOut the confirmed messages that the filters matched and that it does not send, by the reason
 * @param waitingFor why it does not move now
 * @param lastError why the last of those that failed did
 */
public record Replay(
        @Nullable String id,
        String state,
        ReplaySource source,
        Selection filters,
        long perSecond,
        Instant startedAt,
        long matched,
        long replayed,
        long failed,
        @Nullable Long uncollected,
        @Nullable String toQueue,
        long died,
        @Nullable Instant endedAt,
        @Nullable String waitingFor,
        @Nullable String lastError,
        long succeeded,
        long rejected,
        Map<String, Long> leftOut) {

    /** What the partitions have counted. */
    record Counts(long done, long died, long succeeded, long rejected) {
        static final Counts NONE = new Counts(0, 0, 0, 0);
    }

    static Replay of(String id, Fields job, Counts counts, @Nullable Long uncollected, Scope caller) {
        Selection filters = JsonMapper.shared()
                .readValue(job.text("filters"), Selection.class)
                .within(Scope.fromStored(job.optional("scope")));
        String toQueue = requireNonNullElse(job.optional("toQueue"), "");
        boolean running = job.text("state").equals("running");
        return new Replay(
                id,
                job.text("state"),
                ReplaySource.valueOf(job.text("source")),
                caller.hidesPayloads() ? filters.withoutErrorTexts() : filters,
                job.number("perSecond"),
                job.time("started"),
                job.number("matched"),
                job.number("replayed") + counts.done(),
                job.number("failed"),
                uncollected,
                toQueue.isEmpty() ? null : toQueue,
                counts.died(),
                job.optional("ended") == null ? null : job.time("ended"),
                running ? job.optional("waitingFor") : null,
                job.optional("lastError"),
                counts.succeeded(),
                counts.rejected(),
                JsonMapper.shared()
                        .readerForMapOf(Long.class)
                        .readValue(requireNonNullElse(job.optional("leftOut"), "{}")));
    }
}
