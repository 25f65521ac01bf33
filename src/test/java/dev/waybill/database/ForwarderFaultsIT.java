package dev.waybill.database;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Api;
import dev.waybill.rig.Patience;
import dev.waybill.rig.Rig;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What can stop the forwarder while PostgreSQL answers. */
@Tag("long")
class ForwarderFaultsIT {

    @AutoClose
    private LedgerRig db;

    @Test
    void whateverOneRowHoldsTheOthersGo() {
        db = new LedgerRig(
                name -> Databases.postgresql(name + " encoding 'SQL_ASCII' locale 'C' template template0")
                        .replaceFirst(" .*\\?", "?"),
                false,
                Rig.work());
        db.sql.execute("create table pointer (target bigint references waybill_outbox)");
        db.sql.execute("alter table waybill_outbox add check (error !~ '[^ -~]')");

        db.sql.execute("""
                insert into waybill_outbox (message) values (convert_from('\\x22e922', 'SQL_ASCII'));
                insert into waybill_outbox (message) values ('{"€": 1}');
                with pointed as (insert into waybill_outbox (message) values ('%s') returning id) insert into pointer select id from pointed;
                insert into waybill_outbox (message) values ('%s')""".formatted(Api.message("pointed-at", "work.a", "1"), Api.message("healthy", "work.a", "1")));

        Patience.await().atMost(ofSeconds(30)).untilAsserted(() -> {
            assertThat(db.ledger.runs).containsExactlyInAnyOrder("pointed-at", "healthy");
            assertThat(db.sql.queryForList("select error from waybill_outbox order by id", String.class))
                    .satisfiesExactly(
                            error -> assertThat(error).contains("cannot be read"),
                            error -> assertThat(error).contains("\\u20ac is not a known field"),
                            error -> assertThat(error).contains("it has been sent", "foreign key"));
            assertThat(findings()).contains("3 refused rows");
        });
    }

    @Test
    void aDatabaseThatHasTurnedReadOnlyIsNamedAndUsedAgainOnceNewConnectionsCanWrite() {
        db = new LedgerRig(Databases::postgresql, false, Rig.work());
        db.redis.refuse();
        db.insert(Api.message("waiting", "work.a", "1"));
        String database = "alter database " + db.rig.name();
        db.sql.execute(database + " set default_transaction_read_only = on");
        db.sql.execute(
                "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()");
        db.redis.heal();

        awaitDown("read-only transaction");
        db.sql.execute("begin read write; " + database + " reset default_transaction_read_only; commit");

        Patience.await()
                .atMost(ofSeconds(30))
                .untilAsserted(() -> assertThat(db.sql.queryForList("select id from waybill_outbox"))
                        .isEmpty());
        db.app.awaitValue("/actuator/health/waybill/database", "/status", "UP");
    }

    @Test
    void rowsThatNoInstanceMovesAreNamed() {
        db = new LedgerRig(Databases::postgresql, false, Rig.work());
        db.sql.update("insert into waybill_lock values ('forwarder', 'gone', '2099-01-01')");
        db.insert(Api.message("waiting", "work.a", "1"));

        awaitDown("they do not move");
    }

    @Test
    void theRowsBehindARefusedOneCostTheSameEachAtTenTimesTheirNumber() {
        db = new LedgerRig(Databases::postgresql, false, Rig.work());
        db.sql.execute("""
                create table statements (id serial);
                create function count_statement() returns trigger language plpgsql as 'begin insert into statements default values; return null; end';
                create trigger counted after update on waybill_outbox for each statement execute function count_statement()""");

        for (int rows : List.of(2_000, 20_000)) {
            db.sql.update("delete from statements");
            db.sql.update("""
                    insert into waybill_outbox (message)
                    select format('{"%s": "unread", "payload": 1, "orderingKey": "%s"}', case n when 0 then 'misspelt' else 'routingKey' end, ?::text)
                    from generate_series(0, ?) n order by n""", "key-" + rows, rows - 1);
            db.awaitALaterMessage();

            int statements = db.sql.queryForObject("select count(*) from statements", Integer.class);
            System.out.printf("%d rows were set aside in %d statements%n", rows, statements);
            assertThat(statements).isBetween(1, rows / 500 + 1);
        }
    }

    private void awaitDown(String cause) {
        Patience.await().atMost(ofSeconds(40)).untilAsserted(() -> {
            assertThat(db.app.get("/actuator/health/waybill/database").is(503).text())
                    .contains(cause);
            assertThat(findings()).contains(cause).doesNotContain("as fast as");
        });
    }

    private String findings() {
        return db.app.get("/waybill/api/overview").at("/findings");
    }
}
