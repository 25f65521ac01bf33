package dev.waybill.database;

import dev.waybill.message.Text;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.transaction.CannotCreateTransactionException;

/** Tells a database that is away from a statement that is wrong. */
final class Outages {

    private static final int MAX_CAUSES = 20;

    /** The connection failed, the server is starting or shutting down, or it has no connection to spare. */
    private static final Pattern STATES = Pattern.compile("08...|57P0[123]|53300");

    private Outages() {}

    static boolean isOne(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .anyMatch(cause -> cause instanceof CannotCreateTransactionException
                        || cause instanceof CannotGetJdbcConnectionException
                        // A pool's timeout has no state. MariaDB's driver also uses this class for any state that it
                        // does not know.
                        || (cause instanceof SQLTransientConnectionException timeout && timeout.getSQLState() == null)
                        || cause instanceof SQLNonTransientConnectionException
                        || cause instanceof SQLRecoverableException
                        || (cause instanceof SQLException sql
                                && STATES.matcher(String.valueOf(sql.getSQLState()))
                                        .matches()));
    }

    /** Whether the database has ended a transaction that conflicts with another, and asks for it again. */
    static boolean isConflict(Throwable thrown) {
        return failures(thrown)
                .anyMatch(sql -> String.valueOf(sql.getSQLState()).matches("40001|40P01"));
    }

    /** As a primary is that has become a replica. The numbers are MySQL's. */
    static boolean isReadOnly(Throwable thrown) {
        return failures(thrown)
                .anyMatch(sql ->
                        "25006".equals(sql.getSQLState()) || sql.getErrorCode() == 1290 || sql.getErrorCode() == 1836);
    }

    private static Stream<SQLException> failures(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .filter(SQLException.class::isInstance)
                .map(SQLException.class::cast);
    }

    /** Its first line only: PostgreSQL's further ones may quote a row. */
    static String describe(Throwable thrown) {
        return Text.oneLine(NestedExceptionUtils.getMostSpecificCause(thrown)
                .toString()
                .lines()
                .findFirst()
                .orElse(""));
    }
}
