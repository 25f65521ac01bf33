package dev.waybill.database;

import dev.waybill.client.OutgoingMessage;
import dev.waybill.client.WaybillTemplate;
import dev.waybill.rig.Api;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.TcpProxy;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** A {@link Ledger} on a database of its own, and a second connection to that database, as another program has. */
final class LedgerRig implements AutoCloseable {

    static final String JPA = "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration";

    final Rig rig = new Rig();
    final TcpProxy redis = rig.redisProxy();
    final JdbcTemplate sql;
    final Service app;
    final Ledger ledger;
    final WaybillTemplate waybill;
    final TransactionTemplate transactions;

    /** With a level under which a careless forwarder would send too early, or lock too much. */
    LedgerRig(UnaryOperator<String> newDatabase, boolean jpa, String yaml) {
        this(newDatabase, jpa, jpa ? "TRANSACTION_READ_UNCOMMITTED" : "TRANSACTION_REPEATABLE_READ", yaml);
    }

    /** The pool's level of isolation is null for the database's own. */
    LedgerRig(UnaryOperator<String> newDatabase, boolean jpa, String isolation, String yaml) {
        if (isolation != null) {
            rig.set("spring.datasource.hikari.transaction-isolation", isolation);
        }
        String url = newDatabase.apply(rig.name());
        sql = new JdbcTemplate(new DriverManagerDataSource(url));
        sql.execute("create table booking (id varchar(36) primary key, message varchar(200))");
        rig.set("spring.datasource.url", url)
                // Under this, a careless forwarder would never commit.
                .set("spring.datasource.hikari.auto-commit", false)
                .set("spring.jpa.hibernate.ddl-auto", "none")
                .set("spring.autoconfigure.exclude", jpa ? "" : JPA)
                .set("springdoc.api-docs.enabled", false)
                .set("management.health.db.enabled", false)
                .set("management.endpoint.health.show-details", "always")
                .set("management.endpoints.web.exposure.include", "health,outbox,prometheus")
                .set("waybill.database.enabled", true)
                .set("waybill.database.initialize-schema", "always");
        app = rig.application(Ledger.class, yaml + "\nweb: {enabled: true}\nsecurity: {allow-anonymous: true}");
        ledger = app.bean(Ledger.class);
        waybill = app.bean(WaybillTemplate.class);
        transactions = app.bean(TransactionTemplate.class);
        app.awaitValue("/actuator/health/waybill", "/status", "UP");
    }

    void inTransaction(Runnable work) {
        transactions.executeWithoutResult(status -> work.run());
    }

    TransactionTemplate with(int propagation) {
        return new TransactionTemplate(
                transactions.getTransactionManager(), new DefaultTransactionDefinition(propagation));
    }

    /** The transactions of a second database, whose manager Spring has set up as it would a bean. */
    TransactionTemplate another() {
        var manager = new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:"));
        app.context().getAutowireCapableBeanFactory().initializeBean(manager, "another");
        return new TransactionTemplate(manager);
    }

    void send(String id, String act) {
        waybill.send(OutgoingMessage.of("work.a", act).withId(id));
    }

    void insert(String json) {
        sql.update("insert into waybill_outbox (message) values (?)", json);
    }

    /** The messages that have been booked and start so, each as often as it was. */
    List<String> booked(String start) {
        return sql.queryForList("select message from booking", String.class).stream()
                .filter(id -> id.startsWith(start))
                .toList();
    }

    void awaitHandled(String id) {
        app.awaitValue("/waybill/api/messages/" + id, "/deliveries/0/state", "handled");
    }

    /** Returns when all that was committed before has been forwarded and handled. */
    void awaitALaterMessage() {
        String id = "later-" + UUID.randomUUID();
        insert(Api.message(id, "work.a", "1"));
        awaitHandled(id);
    }

    @Override
    public void close() throws Exception {
        rig.close();
    }
}
