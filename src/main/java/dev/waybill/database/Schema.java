package dev.waybill.database;

import static java.util.Objects.requireNonNull;

import dev.waybill.config.Deployment;
import dev.waybill.database.Database.Session;
import dev.waybill.database.DatabaseConfiguration.DatabaseSettings;
import dev.waybill.message.Digest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.jdbc.EmbeddedDatabaseConnection;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.util.Assert;

/** Makes sure that Waybill's tables are there, after Flyway or Liquibase has had its turn, and that they are this namespace's. */
@DependsOnDatabaseInitialization
final class Schema implements InitializingBean {

    private static final List<String> TABLES = List.of("waybill_outbox", "waybill_inbox", "waybill_lock");

    private final Database database;
    private final DatabaseSettings.Initialization mode;
    private final TableClaim claim;
    private volatile boolean found;
    private volatile TableClaim.@Nullable Site site;

    Schema(Database database, DatabaseSettings settings, Deployment deployment) {
        this.claim = new TableClaim(deployment);
        this.database = database;
        this.mode = settings.initializeSchema();
    }

    /** Missing tables stop the start. A database that is away does not: the {@link DatabaseWatch} comes back to it. */
    @Override
    public void afterPropertiesSet() {
        try {
            ensure();
        } catch (DataAccessException e) {
            if (!Outages.isOne(e) && !Outages.isReadOnly(e)) {
                throw e;
            }
        }
    }

    boolean isReady() {
        return site != null;
    }

    /** Where the tables are that are forwarded; null until they are known to be this namespace's. */
    TableClaim.@Nullable Site site() {
        return site;
    }

    /** Not for a thread of the application's, on which a routing {@code DataSource} may lead elsewhere. */
    void ensure() {
        // Only if one is missing: on PostgreSQL, even an index that exists would make the script wait for open
        // transactions.
        if (!found && !database.inOwnSession(Schema::missing).isEmpty()) {
            create();
        }
        found = true;
        try {
            site = database.inOwnSession(claim::verify);
        } catch (IllegalStateException anothers) {
            site = null;
            throw anothers;
        }
    }

    private void create() {
        boolean allowed = mode == DatabaseSettings.Initialization.ALWAYS
                || (mode == DatabaseSettings.Initialization.EMBEDDED
                        && EmbeddedDatabaseConnection.isEmbedded(database.source));
        database.inOwnSession(session -> {
            String script = session.dialect().schemaScript();
            if (!allowed) {
                throw new IllegalStateException(
                        "The database lacks %s, or this user may not read it. Run classpath:%s from Waybill's jar, or set waybill.database.initialize-schema: always"
                                .formatted(String.join(", ", missing(session)), script));
            }
            var populator = new ResourceDatabasePopulator(new ClassPathResource(script, Schema.class.getClassLoader()));
            DataSource connection = requireNonNull(session.jdbc().getDataSource());
            // Instances that start together collide in "if not exists". The second run reports any other fault.
            populator.setContinueOnError(true);
            populator.execute(connection);
            if (!missing(session).isEmpty()) {
                populator.setContinueOnError(false);
                populator.execute(connection);
            }
            return true;
        });
    }

    private static List<String> missing(Session session) {
        List<String> missing = new ArrayList<>();
        for (String table : TABLES) {
            try {
                session.jdbc().execute("select 1 from " + table + " where 1 = 0");
            } catch (BadSqlGrammarException e) {
                missing.add(table);
            }
        }
        return missing;
    }

    /**
     * Gives the tables to the first namespace that uses them. Any forwarder takes any row, so a second namespace would get the
     * first one's messages. The claim is three rows of {@code waybill_lock}, whose column is too short for all of a name.
     */
    record TableClaim(Deployment deployment) {

        private static final int COLUMN = 32;

        private static final String CURE =
                ". Give this application a schema of its own. If it is to take the tables over, stop the other, and run: delete from waybill_lock";

        /** Where the claimed tables are, by {@link Dialect#place} and {@link Dialect#server}. */
        record Site(Dialect dialect, String place, String server) {}

        /** Claims the tables if nobody has. Throws if they are another's. */
        Site verify(Session session) {
            String namespace = deployment.namespace();
            Map<String, String> rows = read(session);
            if (rows.isEmpty()) {
                insert(session);
                rows = read(session);
            }
            String owner = rows.getOrDefault("namespace", "") + rows.getOrDefault("namespace-rest", "");
            Assert.state(
                    owner.equals(namespace),
                    () -> "The tables in this schema belong to the namespace %s, and waybill.namespace is %s"
                                    .formatted(owner, namespace)
                            + CURE);
            Assert.state(
                    !deployment.hasDefaultNamespace()
                            || Digest.of(deployment.name()).equals(rows.get("deployment")),
                    () ->
                            "The tables in this schema belong to another deployment than %s, and waybill.namespace is not set"
                                            .formatted(deployment.name())
                                    + CURE);
            Dialect dialect = session.dialect();
            return session.query(
                            "select " + dialect.place() + ", " + dialect.server(),
                            (row, index) -> new Site(dialect, row.getString(1), row.getString(2)))
                    .get(0);
        }

        private static Map<String, String> read(Session session) {
            Map<String, String> rows = new HashMap<>();
            session.query(
                            "select name, owner from waybill_lock where name <> 'forwarder'",
                            (row, index) -> Map.of(row.getString(1), row.getString(2)))
                    .forEach(rows::putAll);
            return rows;
        }

        private void insert(Session session) {
            String namespace = deployment.namespace();
            int cut = Math.min(COLUMN, namespace.length());
            try {
                session.update(
                        "insert into waybill_lock (name, owner, expires_at) values ('namespace', ?, %s), ('namespace-rest', ?, %<s), ('deployment', ?, %<s)"
                                .formatted(session.dialect().now),
                        namespace.substring(0, cut),
                        namespace.substring(cut),
                        Digest.of(deployment.name()));
            } catch (DuplicateKeyException anotherWasFirst) {
                // Its claim counts.
            }
        }
    }
}
