package dev.waybill.database;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Rig;
import dev.waybill.servers.DatabaseKind;
import dev.waybill.servers.DatabaseServer;
import dev.waybill.servers.Servers;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A PostgreSQL whose default level is serializable. */
@Tag("long")
class SerializableIT {

    @Test
    void unrelatedMessagesDoNotConflictAndNoSessionsLevelIsChanged() throws Exception {
        try (DatabaseServer server = Servers.database(DatabaseKind.POSTGRESQL);
                LedgerRig db = new LedgerRig(
                        name -> serializable(server, name), false, null, Rig.work("transactional: true"))) {
            db.awaitALaterMessage();
            db.sql.execute("analyze waybill_inbox");
            db.ledger.whileHeld = () -> LockSupport.parkNanos(5_000_000);
            List<String> ids = ids("m", 300);

            db.inTransaction(() -> ids.forEach(id -> db.send(id, "hold")));

            eventually(() -> assertThat(db.ledger.runs).containsAll(ids));
            assertThat(db.ledger.runs).doesNotHaveDuplicates();
            eventually(() -> assertThat(db.booked("m-")).hasSize(300));
            // A pooler would pass such a level on to its next client.
            assertThat(server.log())
                    .contains("delete from waybill_outbox")
                    .doesNotContainIgnoringCase("set session characteristics");
        }
    }

    private static String serializable(DatabaseServer server, String name) {
        String url = server.newDatabase(name);
        JdbcTemplate sql = new JdbcTemplate(new DriverManagerDataSource(url));
        List.of("default_transaction_isolation = serializable", "log_statement = 'all'")
                .forEach(setting -> sql.execute("alter database " + name + " set " + setting));
        return url;
    }
}
