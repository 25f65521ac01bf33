package dev.waybill.database;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.config.Schedules;
import dev.waybill.database.Database.Session;
import dev.waybill.message.Durations;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;

/** Looks at the table once a second, so that health, metrics and listeners can ask about it and never wait. */
public final class DatabaseWatch {

    private static final int COUNTED = 10_000;
    private static final int SHOWN = 20;
    private static final Duration SILENCE = Duration.ofSeconds(3);

    private final Database database;
    private final Schema schema;
    private final Forwarder forwarder;
    private volatile TableStatus seen = new TableStatus(null, 0, 0, null, 0, List.of(), 0);
    private volatile @Nullable RuntimeException failure;
    private volatile @Nullable Long askingSince;
    private volatile CompletableFuture<Boolean> nextLook = new CompletableFuture<>();
    private List<Long> firstRow = List.of();
    private volatile long movedAt = System.nanoTime();

    DatabaseWatch(Database database, Schema schema, Forwarder forwarder) {
        this.database = database;
        this.schema = schema;
        this.forwarder = forwarder;
    }

    public TableStatus status() {
        TableStatus last = seen;
        RuntimeException failed = failure;
        return new TableStatus(
                failed != null ? Outages.describe(failed) : outage(),
                last.waiting(),
                last.oldestWaitingSeconds(),
                last.waiting() > 0 ? forwarder.obstacle() : null,
                last.refused(),
                last.refusedRows(),
                last.held());
    }

    /** Asks the database, where all else here answers from the last look. */
    public long waitingNow() {
        return database.inOwnSession(session -> count(session, OutboxTable.WAITING));
    }

    /** Why the database counts as away, or null. */
    @Nullable
    String outage() {
        RuntimeException failed = failure;
        if (failed != null && Outages.isOne(failed)) {
            return Outages.describe(failed);
        }
        Long since = askingSince;
        return since != null && System.nanoTime() - since > SILENCE.toNanos()
                ? "no connection or no answer within " + Durations.format(SILENCE)
                : null;
    }

    /** For how long the first row that a forwarder would take has been the same. */
    Duration standstill() {
        return Duration.ofNanos(System.nanoTime() - movedAt);
    }

    /** Gives up after a few seconds. */
    void awaitNextLook() {
        nextLook.copy()
                .completeOnTimeout(false, SILENCE.toMillis(), MILLISECONDS)
                .join();
    }

    @Scheduled(fixedDelay = 1000, scheduler = Schedules.NAME)
    void look() {
        CompletableFuture<Boolean> thisLook = nextLook;
        nextLook = new CompletableFuture<>();
        askingSince = System.nanoTime();
        try {
            schema.ensure();
            seen = database.inOwnSession(this::read);
            failure = null;
        } catch (RuntimeException e) {
            movedAt = System.nanoTime();
            failure = e;
        } finally {
            askingSince = null;
            thisLook.complete(true);
        }
    }

    private TableStatus read(Session session) {
        List<Long> first =
                session.numbers("select id from waybill_outbox where " + forwarder.takes() + " order by id limit 1");
        if (first.isEmpty() || !first.equals(firstRow)) {
            movedAt = System.nanoTime();
        }
        firstRow = first;
        String age = session.dialect().secondsSince("created_at");
        List<Double> oldest = session.query(
                "select %s from waybill_outbox where %s order by id limit 1".formatted(age, OutboxTable.WAITING),
                (row, index) -> row.getDouble(1));
        List<TableStatus.RefusedRow> refused = session.query(
                "select id, error, %s from waybill_outbox where error is not null order by id limit %s"
                        .formatted(age, SHOWN),
                (row, index) -> new TableStatus.RefusedRow(row.getLong(1), row.getString(2), row.getDouble(3)));
        return new TableStatus(
                null,
                oldest.isEmpty() ? 0 : count(session, OutboxTable.WAITING),
                oldest.isEmpty() ? 0 : Math.max(0, oldest.get(0)),
                null,
                refused.size() < SHOWN ? refused.size() : count(session, "error is not null"),
                refused,
                number(
                        session,
                        "select count(*) from (select id from waybill_outbox where key_line is not null and error is null limit %s) held_rows"
                                .formatted(COUNTED)));
    }

    /** Counting a large backlog every second would slow its draining. */
    private static long count(Session session, String condition) {
        String rows = "from waybill_outbox where " + condition;
        long counted = number(
                session,
                "select count(*) from (select id %s order by id limit %s) first_rows".formatted(rows, COUNTED));
        return counted < COUNTED ? counted : Math.max(COUNTED, number(session, "select max(id) - min(id) + 1 " + rows));
    }

    private static long number(Session session, String select) {
        return session.numbers(select).get(0);
    }

    /**
     * What {@code waybill_outbox} held when it was last looked at, as it is once a second. Counts are exact up to 10,000, and
     * past that are estimated from the rows' numbers.
     *
     * @param problem why the table cannot be read now, in which case the rest is as it was last seen
     * @param waitingFor why this instance could not forward the rows that wait
     * @param refusedRows the first 20
     * @param held the rows that stay behind a refused row or a parked message of their ordering key, up to 10,000
     */
    public record TableStatus(
            @Nullable String problem,
            long waiting,
            double oldestWaitingSeconds,
            @Nullable String waitingFor,
            long refused,
            List<RefusedRow> refusedRows,
            long held) {

        /**
         * A row that stays in the table.
         *
         * @param row its column {@code id}
         */
        public record RefusedRow(long row, String error, double ageSeconds) {}
    }
}
