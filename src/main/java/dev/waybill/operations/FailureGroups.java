package dev.waybill.operations;

import dev.waybill.message.Page;
import dev.waybill.message.Selection;
import dev.waybill.operations.BulkJobs.ReplaySource;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts parked messages or dead letters by queue and cause. */
public final class FailureGroups {

    private static final int PAGE = 500;
    private static final int PAGES_PER_CALL = 10;
    private static final int ENOUGH_GROUPS = 200;

    /**
     * Failures with one cause.
     *
     * @param queue null for parked messages
     * @param cause the value of the filter that selects them
     */
    @io.swagger.v3.oas.annotations.media.Schema(name = "FailureGroup")
    public record Group(@Nullable String queue, String cause, long count) {}

    private record Key(@Nullable String queue, String cause) {}

    private final FailedMessages failed;

    FailureGroups(FailedMessages failed) {
        this.failed = failed;
    }

    /** Looks at a bounded stretch of the list, so a group may come again on a later page; add its counts up. */
    public Page<Group> count(ReplaySource source, Selection selection, @Nullable String cursor) {
        Map<Key, Long> counts = new LinkedHashMap<>();
        String next = cursor;
        int pages = 0;
        do {
            Page<FailedMessages.Entry> page = failed.list(source, selection, next, PAGE);
            page.items()
                    .forEach(entry ->
                            counts.merge(new Key(entry.queue(), entry.error().cause()), 1L, Long::sum));
            next = page.next();
        } while (next != null && ++pages < PAGES_PER_CALL && counts.size() < ENOUGH_GROUPS);
        return new Page<>(
                counts.entrySet().stream()
                        .map(group ->
                                new Group(group.getKey().queue(), group.getKey().cause(), group.getValue()))
                        .toList(),
                next);
    }
}
