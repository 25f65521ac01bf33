package dev.waybill.database;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;

/** What differs between the databases. Every time is the database's own, so the clocks of the instances do not matter. */
enum Dialect {
    POSTGRESQL("current_timestamp"),
    /** And MariaDB. Its columns hold UTC, since each connection may have another time zone. */
    MYSQL("utc_timestamp(3)"),
    H2("current_timestamp");

    final String now;

    Dialect(String now) {
        this.now = now;
    }

    static Dialect of(Connection connection) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        return switch (product) {
            case "PostgreSQL" -> POSTGRESQL;
            case "MySQL", "MariaDB" -> MYSQL;
            case "H2" -> H2;
            default ->
                throw new IllegalStateException("waybill.database.enabled is true, but the database is " + product
                        + ". Waybill works with PostgreSQL, MariaDB, MySQL and H2");
        };
    }

    String schemaScript() {
        return "waybill/schema-" + name().toLowerCase(Locale.ROOT) + ".sql";
    }

    String secondsFromNow(long seconds) {
        return "%s %s interval '%s' second".formatted(now, seconds < 0 ? "-" : "+", Math.abs(seconds));
    }

    String secondsSince(String column) {
        return this == MYSQL
                ? "timestampdiff(microsecond, %s, %s) / 1000000".formatted(column, now)
                : "extract(epoch from %s) - extract(epoch from %s)".formatted(now, column);
    }

    /**
     * The start of a delete by primary key. MySQL may rather scan a small table, and would then wait for every row that an
     * open transaction has inserted.
     */
    String deleteFrom(String table) {
        return this == MYSQL ? "delete t from %s t force index (primary)".formatted(table) : "delete from " + table;
    }

    /** The table of an update, for the same reason. */
    String byIndex(String table, String index) {
        return this == MYSQL ? "%s force index (%s)".formatted(table, index) : table;
    }

    /** Tells these tables from those of another database or schema. */
    String place() {
        return switch (this) {
            case POSTGRESQL -> "current_database() || ' ' || 'waybill_outbox'::regclass::oid";
            case MYSQL -> "database()";
            case H2 -> "database() || ' ' || current_schema";
        };
    }

    /** Tells this server from another. */
    String server() {
        return switch (this) {
            case POSTGRESQL -> "extract(epoch from pg_postmaster_start_time())::text";
            case MYSQL -> "concat(@@hostname, ':', @@port, @@datadir)";
            case H2 -> "coalesce(database_path(), '')";
        };
    }

    /** A parameter of text where the database cannot tell its type. */
    String text() {
        return this == MYSQL ? "?" : "cast(? as varchar)";
    }

    /** Elsewhere a duplicate key fails only its statement. On PostgreSQL it would spoil the whole transaction. */
    String unlessPresent() {
        return this == POSTGRESQL ? " on conflict do nothing" : "";
    }
}
