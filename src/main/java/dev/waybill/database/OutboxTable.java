package dev.waybill.database;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles;
import dev.waybill.database.Database.Session;
import dev.waybill.message.Text;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.jdbc.BadSqlGrammarException;

/** The forwarder's statements on {@code waybill_outbox}. A row that makes one fail is skipped, so that the others go on. */
record OutboxTable(Session session, SkippedRows skipped) {

    /** The rows that are neither refused nor held behind a refused one of their ordering key. */
    static final String WAITING = "error is null and key_line is null";

    private static final int GROUP = 500;
    private static final long GROUP_BYTES = 4 << 20;

    /** Larger messages are read one by one, so that a group's memory is bounded whatever the table holds. */
    private static final long SMALL = GROUP_BYTES / GROUP;

    private static final int LONGEST_ERROR = 500;
    private static final String SELECT =
            "select id, default_id, traceparent, tracestate, octet_length(message), case when octet_length(message) <= ? then message end from waybill_outbox where ";

    /**
     * One row.
     *
     * @param defaultId the id of a message that has none. It also tells this row from a later one with the same number
     * @param message null if it is larger than the limit, or cannot be read
     * @param unreadable the database's error for the latter
     */
    record Row(
            long number,
            String defaultId,
            Map<String, String> trace,
            long bytes,
            @Nullable String message,
            @Nullable String unreadable) {}

    /**
     * A row that is to leave those that wait.
     *
     * @param error why it is refused; null if it is only held
     * @param line that of its ordering key
     */
    record Aside(Row row, @Nullable String error, @Nullable String line) {}

    boolean hasWaiting() {
        return !session.numbers("select id from waybill_outbox where " + first(1))
                .isEmpty();
    }

    /** Always from the start of the table: numbers are given at the insert and seen at the commit, so a cursor would skip rows. */
    List<Row> oldest(long largest) {
        List<Row> rows = new ArrayList<>();
        long bytes = 0;
        for (Row row : smallOnesWhole(Math.min(SMALL, largest))) {
            if (row.message() != null || row.bytes() > largest) {
                rows.add(row);
            } else if (bytes < GROUP_BYTES) {
                for (Row whole : readAlone(row, largest)) {
                    rows.add(whole);
                    bytes += whole.bytes();
                }
            } else {
                break;
            }
        }
        return rows;
    }

    void delete(List<Row> rows) {
        skipped.around(rows.stream().map(row -> new Aside(row, null, null)).toList(), some -> {
            try {
                session.update(
                        session.dialect().deleteFrom("waybill_outbox") + whereIn(some),
                        defaultIds(some).toArray());
            } catch (DataAccessException e) {
                if (some.size() > 1 || !SkippedRows.isOneRowsFault(e)) {
                    throw e;
                }
                // Left to wait, it would be sent again each time that the outbox has forgotten its id.
                setAside(List.of(new Aside(
                        some.get(0).row(),
                        "it has been sent, and only its row cannot be deleted: " + Outages.describe(e),
                        null)));
            }
        });
    }

    /** In one statement, since a commit for each would keep the rows behind them waiting. */
    void setAside(List<Aside> rows) {
        skipped.around(rows, some -> {
            String byRow = some.stream()
                    .map(aside -> "when " + aside.row().number() + " then "
                            + session.dialect().text())
                    .collect(joining(" ", "case id ", " end"));
            session.update(
                    "update %s set error = %s, key_line = %<s"
                                    .formatted(session.dialect().byIndex("waybill_outbox", "primary"), byRow)
                            + whereIn(some),
                    Stream.of(
                                    some.stream().map(aside -> storable(aside.error())),
                                    some.stream().map(Aside::line),
                                    defaultIds(some))
                            .flatMap(values -> values)
                            .toArray());
        });
    }

    private List<Row> smallOnesWhole(long small) {
        try {
            return session.query(SELECT + first(GROUP), OutboxTable::read, small);
        } catch (DataIntegrityViolationException someRowIsUnreadable) {
            return session.query(
                    "select id, default_id from waybill_outbox where " + first(GROUP),
                    (row, index) -> new Row(row.getLong(1), row.getString(2), Map.of(), 0, null, null));
        }
    }

    /** Empty if it has gone meanwhile. */
    private List<Row> readAlone(Row row, long largest) {
        try {
            return session.query(
                    SELECT + "id = ? and default_id = ?", OutboxTable::read, largest, row.number(), row.defaultId());
        } catch (DataIntegrityViolationException e) {
            return List.of(new Row(row.number(), row.defaultId(), Map.of(), 0, null, Outages.describe(e)));
        }
    }

    private String first(int count) {
        return WAITING + skipped.exclusion() + " order by id limit " + count;
    }

    private static String whereIn(List<Aside> rows) {
        return " where id in (%s) and default_id in (%s)"
                .formatted(
                        rows.stream().map(aside -> "" + aside.row().number()).collect(joining(",")),
                        Session.marks(rows.size()));
    }

    private static Stream<String> defaultIds(List<Aside> rows) {
        return rows.stream().map(aside -> aside.row().defaultId());
    }

    /** In ASCII, with JSON's escapes: an error may quote a character that the database's encoding does not have. */
    private static @Nullable String storable(@Nullable String error) {
        return error == null
                ? null
                : Text.cut(
                        error.chars()
                                .mapToObj(c -> c < 127 ? Character.toString(c) : "\\u%04x".formatted(c))
                                .collect(joining()),
                        LONGEST_ERROR);
    }

    private static Row read(ResultSet row, int index) throws SQLException {
        Map<String, String> trace = new HashMap<>();
        for (String header : List.of("traceparent", "tracestate")) {
            String value = row.getString(header);
            if (value != null) {
                trace.put(header, value);
            }
        }
        return new Row(row.getLong(1), row.getString(2), trace, row.getLong(5), row.getString(6), null);
    }

    /**
     * The rows that the forwarder could not change, as one that somebody has locked. It leaves
     * them out for a while, and holds back the later rows of their ordering keys.
     */
    static final class SkippedRows {

        private static final int MOST = 5000;
        private static final Duration PAUSE = Duration.ofSeconds(2);

        private final Troubles troubles;

        /** By row, the line that it holds back or empty text. */
        private final Map<Long, String> lines = new ConcurrentHashMap<>();

        private String lastFailure = "";
        private long reviewAt = System.nanoTime();

        SkippedRows(Troubles troubles) {
            this.troubles = troubles;
        }

        /** Runs a statement on the rows, and skips those for which it fails. Throws a failure that is no row's own. */
        void around(List<OutboxTable.Aside> rows, Consumer<List<OutboxTable.Aside>> statement) {
            try {
                if (!rows.isEmpty()) {
                    statement.accept(rows);
                }
            } catch (DataAccessException e) {
                boolean timedOut =
                        e instanceof TransientDataAccessException && !Outages.isOne(e) && !Outages.isReadOnly(e);
                if (!(timedOut || isOneRowsFault(e)) || lines.size() >= MOST) {
                    throw e;
                }
                if (rows.size() > 1 && !timedOut) {
                    around(rows.subList(0, rows.size() / 2), statement);
                    around(rows.subList(rows.size() / 2, rows.size()), statement);
                    return;
                }
                // After a timeout, each further try would take as long. The review finds the rows that are locked.
                rows.forEach(aside -> lines.put(aside.row().number(), requireNonNullElse(aside.line(), "")));
                lastFailure = Outages.describe(e);
                reviewAt = System.nanoTime() + (rows.size() > 1 ? 0 : PAUSE.toNanos());
            }
        }

        /** Such as a constraint or a trigger. */
        static boolean isOneRowsFault(DataAccessException e) {
            return !(Outages.isOne(e)
                    || Outages.isReadOnly(e)
                    || e instanceof BadSqlGrammarException
                    || e instanceof TransientDataAccessException);
        }

        /** Now and then, gives all rows that are not locked another try. */
        void review(Session session) {
            if (lines.isEmpty() || System.nanoTime() - reviewAt < 0) {
                return;
            }
            troubles.note(Trouble.Level.STUCK.of(
                    Trouble.Subject.DATABASE,
                    "unchangeable rows",
                    "The forwarder cannot delete or mark %s of waybill_outbox, the first with the id %d (%s)"
                            .formatted(Text.several(lines.size(), "row"), Collections.min(lines.keySet()), lastFailure),
                    "End the transaction that locks them. The other rows go on"));
            String select = "select id from waybill_outbox where id in (%s)".formatted(numbers());
            lines.keySet().retainAll(new HashSet<>(session.numbers(select)));
            session.numbers(select + " for update skip locked").forEach(lines::remove);
            reviewAt = System.nanoTime() + PAUSE.toNanos();
        }

        boolean holdsBack(String line) {
            return lines.containsValue(line);
        }

        /** A condition that goes on from another. */
        String exclusion() {
            String numbers = numbers();
            return numbers.isEmpty() ? "" : " and id not in (" + numbers + ")";
        }

        private String numbers() {
            return lines.keySet().stream().map(String::valueOf).collect(joining(","));
        }
    }
}
