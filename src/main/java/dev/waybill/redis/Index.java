package dev.waybill.redis;

import dev.waybill.message.Digest;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.Scope;
import dev.waybill.message.Selection;
import dev.waybill.redis.Reply.Fields;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a list in pages, oldest first, over all partitions. A list is a sorted set whose members
 * are {@code <term><time>:<name>}, so a cursor is simply the last {@code <time>:<name>} looked at.
 * A page looks at a bounded number of entries, the caller's own or not, so its time does not grow with the list.
 *
 * @param list the sorted set, as {@code keys.lua} names it
 * @param term limits the list to the members that start with it, or with one of several that have spaces between them
 * @param kind the kind of hash that its members name
 */
public record Index(Store store, String list, String term, String kind) {

    private static final Script PAGE = Script.named("redis/page");
    private static final int ENTRIES_PER_CALL = 250;
    private static final int ENTRIES_PER_PAGE = 1000;
    private static final long END_OF_TIME = 9_999_999_999_998L;
    private static final int PASSED_PER_PAGE = 2000;

    /** An entry of the list, with the hash that it names. */
    public record Row(String position, Fields fields, int partition) {

        public Instant time() {
            return Instant.ofEpochMilli(Long.parseLong(position.substring(0, 13)));
        }

        public String name() {
            return position.substring(14);
        }
    }

    /**
     * What one look at all terms and partitions has found.
     *
     * @param stoppedAt the position of another team's entry, if the look has ended there with fewer rows than were wanted
     * @param passed how many such entries it has passed over
     */
    private record Stretch(List<Row> rows, @Nullable String stoppedAt, long passed) {}

    /** The term under which a list files a value of a field. */
    public static String term(String field, String value) {
        return Digest.of(field, value);
    }

    /** Reads up to {@code limit} items, leaving out the rows that {@code read} makes nothing of. */
    public <T> Page<T> page(Selection times, @Nullable String cursor, int limit, Function<Row, Optional<T>> read) {
        return pageOf(times, cursor, limit, read.andThen(CompletableFuture::completedFuture));
    }

    /** The same, where a row may need a further look at Redis. Those of a call's rows are made together. */
    public <T> Page<T> pageOf(
            Selection times, @Nullable String cursor, int limit, Function<Row, CompletableFuture<Optional<T>>> read) {
        String after = times.since() == null
                ? ""
                : bound(times.since().plusNanos(999_999).toEpochMilli());
        if (cursor != null) {
            String position = new Cursors(store).positionOf(cursor);
            after = position.compareTo(after) > 0 ? position : after;
        }
        String before =
                bound(times.until() == null ? Long.MAX_VALUE : times.until().toEpochMilli() + 1);
        List<T> items = new ArrayList<>();
        int count = Math.min(limit + 1, ENTRIES_PER_CALL);
        boolean afterIsForeign = false;
        for (long looked = 0, passed = 0;
                looked < ENTRIES_PER_PAGE && passed < PASSED_PER_PAGE;
                count = ENTRIES_PER_CALL) {
            Stretch stretch = stretch(after, before, count, times.scope());
            List<Row> rows = stretch.rows();
            Iterator<CompletableFuture<Optional<T>>> results = rows.stream()
                    .map(row -> row.fields().isEmpty()
                            ? CompletableFuture.completedFuture(Optional.<T>empty())
                            : read.apply(row))
                    .toList()
                    .iterator();
            for (Row row : rows) {
                if (items.size() == limit) {
                    return new Page<>(items, cursorAt(after, afterIsForeign));
                }
                Refusal.await(results.next()).ifPresent(items::add);
                after = row.position();
                afterIsForeign = false;
            }
            if (stretch.stoppedAt() != null) {
                after = stretch.stoppedAt();
                afterIsForeign = true;
            } else if (rows.size() < count) {
                return new Page<>(items, null);
            }
            looked += rows.size();
            passed += stretch.passed();
        }
        return new Page<>(items, cursorAt(after, afterIsForeign));
    }

    private Stretch stretch(String after, String before, int count, Scope scope) {
        List<Reply> replies = Stream.of(term.split(" ", -1))
                .flatMap(one -> store
                        .askAll(
                                PAGE,
                                list,
                                kind,
                                one,
                                after,
                                before,
                                count,
                                scope.stored(),
                                store.partitions().share(PASSED_PER_PAGE))
                        .stream())
                .toList();
        // Past the first place at which one partition has stopped short, the rows of the others may not be the next.
        Optional<String> stoppedAt = replies.stream()
                .map(reply -> reply.get(1).text())
                .filter(position -> !position.isEmpty())
                .min(Comparator.naturalOrder());
        List<Row> rows = IntStream.range(0, replies.size())
                .boxed()
                .flatMap(i -> replies.get(i).get(0).list().stream()
                        .map(row -> new Row(
                                row.get(0).text(),
                                row.get(1).fields(),
                                i % store.partitions().count())))
                .filter(row -> stoppedAt.isEmpty() || row.position().compareTo(stoppedAt.get()) < 0)
                .sorted(Comparator.comparing(Row::position))
                .limit(count)
                .toList();
        return new Stretch(
                rows,
                rows.size() < count ? stoppedAt.orElse(null) : null,
                replies.stream().mapToLong(reply -> reply.get(2).number()).sum());
    }

    private String cursorAt(String position, boolean isForeign) {
        return isForeign ? new Cursors(store).hiding(position) : Cursors.at(position);
    }

    private static String bound(long millis) {
        return String.format(Locale.ROOT, "%013d", Math.max(0, Math.min(millis, END_OF_TIME)));
    }
}
