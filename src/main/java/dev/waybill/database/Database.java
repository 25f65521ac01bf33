package dev.waybill.database;

import static java.util.Objects.requireNonNull;

import dev.waybill.message.Require;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/** The application's {@code DataSource}, and connections from it for Waybill alone. */
final class Database {

    /** A database that has gone silent would otherwise hold its caller until the system gives the socket up. */
    private static final int NETWORK_TIMEOUT_MILLIS = 15_000;

    private interface Undo extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    final DataSource source;

    Database(ObjectProvider<DataSource> sources, TransactionTracker transactions) {
        DataSource only = sources.getIfUnique();
        Require.that(
                only != null,
                "waybill.database.enabled",
                "is true, so the application needs one DataSource, or one that is @Primary");
        // A transaction manager binds its connection to the proxy's target.
        this.source = requireNonNull(
                only instanceof TransactionAwareDataSourceProxy proxy ? proxy.getTargetDataSource() : only);
        transactions.watch(source);
    }

    /** Borrows a connection, and gives it back as it was. */
    <T> T inOwnSession(Function<Session, T> work) {
        try (Connection connection = source.getConnection()) {
            Dialect dialect = Dialect.of(connection);
            try (Undo unused = prepare(connection, dialect)) {
                boolean otherLevel = dialect == Dialect.POSTGRESQL
                        && connection.getTransactionIsolation() != Connection.TRANSACTION_READ_COMMITTED;
                return work.apply(new Session(
                        new JdbcTemplate(new SingleConnectionDataSource(connection, true)), dialect, otherLevel));
            } catch (DataAccessException e) {
                leaveIfReadOnly(connection, e);
                throw e;
            }
        } catch (SQLException e) {
            throw new DataAccessResourceFailureException("no connection to the database", e);
        }
    }

    /** The pool would keep it for half an hour, while a new connection may reach the new primary. */
    static void leaveIfReadOnly(Connection connection, DataAccessException failure) {
        if (Outages.isReadOnly(failure)) {
            abort(connection);
        }
    }

    /** Ends the connection with its statement and its transaction, from any thread. */
    static void cancelAndAbort(Connection connection) {
        try {
            // PostgreSQL keeps a session whose socket is closed for as long as its statement waits for a lock.
            Class<?> postgresql = Class.forName("org.postgresql.PGConnection");
            postgresql.getMethod("cancelQuery").invoke(connection.unwrap(postgresql));
        } catch (ReflectiveOperationException | SQLException notPostgresqlOrClosed) {
            // JDBC has no call for this.
        }
        abort(connection);
    }

    private static void abort(Connection connection) {
        try {
            connection.abort(Runnable::run);
            // A pool drops a connection when a call on it fails.
            connection.getAutoCommit();
        } catch (SQLException closed) {
            // That is what was wanted.
        }
    }

    private static Undo prepare(Connection connection, Dialect dialect) throws SQLException {
        int timeout = connection.getNetworkTimeout();
        boolean autoCommit = connection.getAutoCommit();
        connection.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
        connection.setAutoCommit(true);
        // On PostgreSQL a pooler may pass a session's level on to another client, so there Session sets it for each
        // statement.
        int isolation = dialect == Dialect.POSTGRESQL
                ? Connection.TRANSACTION_READ_COMMITTED
                : connection.getTransactionIsolation();
        boolean other = isolation != Connection.TRANSACTION_READ_COMMITTED;
        if (other) {
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        }
        return () -> {
            if (other) {
                connection.setTransactionIsolation(isolation);
            }
            connection.setAutoCommit(autoCommit);
            connection.setNetworkTimeout(Runnable::run, timeout);
        };
    }

    /**
     * A connection on which each statement commits by itself, so that an instance that freezes holds no lock. Statements run
     * as read committed: a lower level would show rows that may yet roll back, and a higher one would get in the way of the
     * application's inserts.
     *
     * @param otherLevel whether the connection has another level, so that each statement needs a transaction of its own
     */
    record Session(JdbcTemplate jdbc, Dialect dialect, boolean otherLevel) {

        /** For a row that somebody else has locked. Well within the time of the forwarder's lock. */
        private static final int SECONDS_TO_WRITE = 3;

        <T> List<T> query(String sql, RowMapper<T> row, @Nullable Object... arguments) {
            return asReadCommitted(() -> jdbc.query(sql, row, arguments));
        }

        List<String> texts(String sql, @Nullable Object... arguments) {
            return query(sql, (row, index) -> row.getString(1), arguments);
        }

        List<Long> numbers(String sql, @Nullable Object... arguments) {
            return query(sql, (row, index) -> row.getLong(1), arguments);
        }

        int update(String sql, @Nullable Object... arguments) {
            return asReadCommitted(() -> jdbc.update(sql, statement -> {
                // H2 would keep this for the whole connection, and gives up on a lock by itself.
                if (dialect != Dialect.H2) {
                    statement.setQueryTimeout(SECONDS_TO_WRITE);
                }
                new ArgumentPreparedStatementSetter(arguments).setValues(statement);
            }));
        }

        static String marks(int count) {
            return String.join(",", Collections.nCopies(count, "?"));
        }

        private <T> T asReadCommitted(Supplier<T> statement) {
            if (!otherLevel) {
                return statement.get();
            }
            jdbc.execute("begin isolation level read committed; set local idle_in_transaction_session_timeout = '5s'");
            try {
                return statement.get();
            } finally {
                // After a failure, this rolls back.
                jdbc.execute("commit");
            }
        }
    }
}
