package dev.waybill.operations;

import static java.util.Objects.requireNonNull;

import dev.waybill.deadletter.DeadLetterReplay;
import dev.waybill.deadletter.DeadLetters;
import dev.waybill.message.Failure;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.Selection;
import dev.waybill.operations.BulkJobs.BulkAction;
import dev.waybill.operations.BulkJobs.ReplaySource;
import dev.waybill.outbox.Unsent;
import dev.waybill.tracking.Waybills;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Parked messages and dead letters, seen alike: things with a name that can be listed, replayed and discarded. */
public final class FailedMessages {

    private static final int PAGE = 500;
    private static final int PAGES_PER_CALL = 10;
    private static final int ENOUGH_GROUPS = 200;

    /**
     * Failures with one cause.
     *
     * @param queue null for parked messages
     * @param cause the value of the filter that selects them
     */
    @Schema(name = "FailureGroup")
    public record Group(@Nullable String queue, String cause, long count) {}

    private record Key(@Nullable String queue, String cause) {}

    /** One of them, under its id or its key. A parked message has no queue. */
    record Entry(String name, @Nullable String queue, Failure error) {}

    private final Waybills waybills;
    private final Unsent outbox;
    private final DeadLetters letters;
    private final DeadLetterReplay letterReplay;

    FailedMessages(Waybills waybills, Unsent outbox, DeadLetters letters, DeadLetterReplay letterReplay) {
        this.waybills = waybills;
        this.outbox = outbox;
        this.letters = letters;
        this.letterReplay = letterReplay;
    }

    Page<Entry> list(ReplaySource source, Selection selection, @Nullable String cursor, int limit) {
        return switch (source) {
            case PARKED ->
                waybills.inState(Unsent.Listed.PARKED, selection, cursor, limit)
                        .map(parked -> new Entry(parked.id(), null, requireNonNull(parked.lastError())));
            case CONFIRMED -> throw Refusal.invalid("source must be one of parked, dead-letters");
            case DEAD_LETTERS ->
                letters.list(selection, cursor, limit)
                        .map(letter -> new Entry(letter.key(), letter.queue(), letter.error()));
        };
    }

    long count(ReplaySource source, Selection selection) {
        long count = 0;
        String cursor = null;
        do {
            Page<Entry> page = list(source, selection, cursor, PAGE);
            count += page.items().size();
            cursor = page.next();
        } while (cursor != null);
        return count;
    }

    CompletableFuture<?> act(BulkAction action, ReplaySource source, String name, String job) {
        if (source == ReplaySource.PARKED) {
            return action == BulkAction.REPLAY ? outbox.replay(name, job) : outbox.discard(name, job);
        }
        return action == BulkAction.REPLAY ? letterReplay.replay(name, job) : letters.discard(name, job);
    }

    /** Counts them by queue and cause. It looks at a bounded stretch of the list, so a group may come again on a later page; add its counts up. */
    public Page<Group> groups(ReplaySource source, Selection selection, @Nullable String cursor) {
        Map<Key, Long> counts = new LinkedHashMap<>();
        String next = cursor;
        int pages = 0;
        do {
            Page<Entry> page = list(source, selection, next, PAGE);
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
