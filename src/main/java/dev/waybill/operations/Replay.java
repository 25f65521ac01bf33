package dev.waybill.operations;

import dev.waybill.message.Selection;
import dev.waybill.store.Fields;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * A bulk replay and its progress. A message that someone else replayed or discarded first counts
 * as neither replayed nor failed.
 *
 * @param id null for a dry run
 * @param state running, done or cancelled
 * @param matched how many the filters matched at its start
 * @param failed dead letters that their queue did not take, and that are still stored
 * @param uncollected dead letters that still wait on the broker, which no replay includes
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
        @Nullable Long uncollected) {

    static Replay of(String id, Fields job, @Nullable Long uncollected) {
        return new Replay(
                id,
                job.text("state"),
                ReplaySource.valueOf(job.text("source")),
                JsonMapper.shared().readValue(job.text("filters"), Selection.class),
                job.number("perSecond"),
                job.time("started"),
                job.number("matched"),
                job.number("replayed"),
                job.number("failed"),
                uncollected);
    }
}
