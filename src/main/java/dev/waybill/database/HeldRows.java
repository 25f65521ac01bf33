package dev.waybill.database;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles;
import dev.waybill.database.Database.Session;
import dev.waybill.database.OutboxTable.SkippedRows;
import dev.waybill.message.Refusal;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.dao.TransientDataAccessException;

/**
 * The rows that stay behind a refused row of their ordering key, or for which the outbox has no room in that key's line.
 * They and that row have the line in the column {@code key_line}, which keeps them out of the forwarder's way. They are let
 * go together, once none of them has an error and the outbox has room.
 */
final class HeldRows {

    private static final int GROUP = 500;

    /** About as many as one statement lets go, so that it ends in time. */
    private static final int RELEASED_AT_ONCE = 20_000;

    private static final int MOST_KNOWN = 100_000;
    private static final Duration LONGEST_RELEASE = Duration.ofMillis(300);

    /** Each try at a line with a locked row holds up the others for seconds. */
    private static final Duration PAUSE_WHEN_LOCKED = Duration.ofSeconds(30);

    private static final Trouble LOCKED = Trouble.Level.STUCK.of(
            Trouble.Subject.DATABASE,
            "held rows",
            "The held rows of an ordering key in waybill_outbox cannot be let go, since one is locked",
            "End the transaction that locks it. The other rows go on");

    private record Span(long errors, long rows, long first, long last) {}

    private final Partitions partitions;
    private final GroupCommit rooms;
    private final SkippedRows skipped;
    private final Troubles troubles;
    private final Queue<String> freed = new ArrayDeque<>();
    /**
     * The lines that were found held, since asking reads all their rows. If another instance has let one go meanwhile, its
     * next rows are set aside for no reason, and let go a second later.
     */
    private final Set<String> known = new HashSet<>();

    private String lookedUpTo = "";
    private final Map<String, Long> lockedAt = new HashMap<>();
    private long nextLookAt = System.nanoTime();

    HeldRows(Store store, SkippedRows skipped, Troubles troubles) {
        this.partitions = store.partitions();
        this.rooms = store.group(Script.named("order/has-room"));
        this.skipped = skipped;
        this.troubles = troubles;
    }

    /** Those of these lines that have rows set aside or skipped. A later row must not overtake those. */
    Set<String> among(Session session, Set<String> lines) {
        if (known.size() > MOST_KNOWN) {
            known.clear();
        }
        Object[] unknown = lines.stream().filter(line -> !known.contains(line)).toArray();
        if (unknown.length > 0) {
            known.addAll(session.texts(
                    "select distinct key_line from waybill_outbox where key_line in (%s)"
                            .formatted(Session.marks(unknown.length)),
                    unknown));
        }
        return lines.stream()
                .filter(line -> known.contains(line) || skipped.holdsBack(line))
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** Whether some line can be let go. A look reads every held row, so it comes once a second, or for a tenth of the time. */
    boolean anyFreed(Session session) {
        long start = System.nanoTime();
        if (freed.isEmpty() && start - nextLookAt >= 0) {
            if (!lockedAt.isEmpty()) {
                troubles.note(LOCKED);
                lockedAt.values().removeIf(at -> start - at > PAUSE_WHEN_LOCKED.toNanos());
            }
            List<String> lines = session.texts(
                    "select key_line from waybill_outbox where key_line > ? group by key_line having count(error) = 0 order by key_line limit "
                            + GROUP,
                    lookedUpTo);
            List<GroupCommit.Item> asked = lines.stream()
                    .map(line -> new GroupCommit.Item(partitions.of(line), line))
                    .toList();
            rooms.submit(asked);
            IntStream.range(0, lines.size())
                    .filter(i -> Refusal.await(asked.get(i).result()).number() == 1
                            && !skipped.holdsBack(lines.get(i))
                            && !lockedAt.containsKey(lines.get(i)))
                    .forEach(i -> freed.add(lines.get(i)));
            boolean more = lines.size() == GROUP;
            lookedUpTo = more ? lines.get(GROUP - 1) : "";
            nextLookAt = start + Math.max(more ? 0 : SECONDS.toNanos(1), 10 * (System.nanoTime() - start));
        }
        return !freed.isEmpty();
    }

    /** Lets some freed lines go. Only under the forwarder's lock, or a pass could take a later row of a line for its first. */
    void release(Session session, BooleanSupplier renewLock) {
        long deadline = System.nanoTime() + LONGEST_RELEASE.toNanos();
        while (!freed.isEmpty() && System.nanoTime() - deadline < 0) {
            String line = freed.remove();
            known.remove(line);
            try {
                release(session, line, renewLock);
            } catch (TransientDataAccessException locked) {
                lockedAt.put(line, System.nanoTime());
            }
        }
    }

    /** The last rows first: if this ends half-way, they find their line still held and are set aside again. */
    private static void release(Session session, String line, BooleanSupplier renewLock) {
        Span span = session.query(
                        "select count(error), count(*), min(id), max(id) from waybill_outbox where key_line = ?",
                        (row, index) -> new Span(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)),
                        line)
                .get(0);
        long step = (span.last() - span.first()) / (span.rows() / RELEASED_AT_ONCE + 1) + 1;
        for (long upTo = span.last(); span.errors() == 0 && upTo >= span.first(); upTo -= step) {
            if (span.rows() >= RELEASED_AT_ONCE && !renewLock.getAsBoolean()) {
                return;
            }
            session.update(
                    "update %s set key_line = null where key_line = ? and id > ? and id <= ?"
                            .formatted(session.dialect().byIndex("waybill_outbox", "waybill_outbox_held")),
                    line,
                    upTo - step,
                    upTo);
        }
    }
}
