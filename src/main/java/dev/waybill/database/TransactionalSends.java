package dev.waybill.database;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.database.Schema.TableClaim;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;

/** Makes messages a part of the calling thread's transaction, as rows of {@code waybill_outbox}. */
public final class TransactionalSends {

    /** The size of its column. W3C lets a longer one be dropped. */
    private static final int LONGEST_TRACE_STATE = 512;

    private static final String INSERT = "insert into waybill_outbox (message, traceparent, tracestate) ";

    private final JdbcTemplate jdbc;
    private final Schema schema;
    private final DatabaseWatch watch;
    private final TransactionTracker transactions;
    private final Forwarder forwarder;

    TransactionalSends(
            Database database,
            Schema schema,
            DatabaseWatch watch,
            TransactionTracker transactions,
            Forwarder forwarder) {
        this.jdbc = new JdbcTemplate(database.source);
        this.schema = schema;
        this.watch = watch;
        this.transactions = transactions;
        this.forwarder = forwarder;
    }

    /** Each message is the text of its row, and has been checked. Throws if no forwarder would see the rows. */
    public void insert(List<String> messages, Map<String, String> trace) {
        if (messages.isEmpty()) {
            return;
        }
        String parent = trace.get("traceparent");
        String given = trace.get("tracestate");
        String state = given == null || given.length() > LONGEST_TRACE_STATE ? null : given;
        if (!insertIfForwarded(messages.get(0), parent, state)) {
            // The database may have just come back.
            watch.awaitNextLook();
            Assert.state(
                    insertIfForwarded(messages.get(0), parent, state),
                    () -> requireNonNullElse(
                            watch.status().problem(),
                            "This transaction has another database or schema than the one whose waybill_outbox is forwarded, as behind a routing DataSource, so its message would never be sent. Send in a transaction of the default one, or after the commit"));
        }
        if (messages.size() > 1) {
            jdbc.batchUpdate(
                    INSERT + "values (?, ?, ?)",
                    messages.subList(1, messages.size()),
                    messages.size(),
                    (row, message) -> {
                        row.setString(1, message);
                        row.setString(2, parent);
                        row.setString(3, state);
                    });
        }
        transactions.onCommit(forwarder::wake);
    }

    /** One statement, so that the check costs no round trip. Another server counts if it has the claim, as a node of the same cluster does. */
    private boolean insertIfForwarded(String message, @Nullable String parent, @Nullable String state) {
        TableClaim.Site site = schema.site();
        if (site == null) {
            return false;
        }
        Dialect dialect = site.dialect();
        String select =
                "select %s, %<s, %<s from (select 1 as one) once where %s = ? and (%s = ? or exists (select 1 from waybill_lock where name = 'namespace'))"
                        .formatted(dialect.text(), dialect.place(), dialect.server());
        return jdbc.update(INSERT + select, row -> {
                    row.setString(1, message);
                    row.setString(2, parent);
                    row.setString(3, state);
                    row.setString(4, site.place());
                    row.setString(5, site.server());
                })
                == 1;
    }
}
