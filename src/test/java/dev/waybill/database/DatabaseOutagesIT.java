package dev.waybill.database;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Rig;
import dev.waybill.servers.DatabaseKind;
import dev.waybill.servers.DatabaseServer;
import dev.waybill.servers.Servers;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A database that dies or freezes under a transactional listener that has one attempt. */
@Tag("long")
class DatabaseOutagesIT {

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, true", "MARIADB, false"})
    void anOutageSpendsNoAttemptAndRepeatsNoEffect(DatabaseKind kind, boolean jpa) throws Exception {
        try (DatabaseServer server = Servers.database(kind);
                LedgerRig db = new LedgerRig(
                        server::newDatabase,
                        jpa,
                        Rig.work("transactional: true", "requeues: 0", "retry-delays: []", "handler-timeout: 8s"))) {
            Map<String, Runnable> faults = new TreeMap<>(Map.of("killed", server::kill, "frozen", server::freeze));
            faults.forEach((name, fault) -> {
                CountDownLatch struck = new CountDownLatch(1);
                db.ledger.whileHeld = () -> {
                    db.ledger.whileHeld = () -> {};
                    fault.run();
                    struck.countDown();
                };
                db.send(name + "-running", "hold");
                eventually(() -> assertThat(struck.getCount()).isZero());
                db.send(name + "-waiting", "ok");

                db.app.awaitValue("/actuator/health/waybill/database", "/status", "DOWN");
                db.app.awaitAnswer(
                        "/waybill/api/overview",
                        overview -> assertThat(overview.at("/findings")).contains("waybill_outbox cannot be read"));
                steadily(
                        Duration.ofSeconds(9),
                        () -> assertThat(db.app.metric("waybill_dead_total")).isZero());
                server.start();

                db.awaitHandled(name + "-running");
                db.awaitHandled(name + "-waiting");
                db.awaitALaterMessage();
                assertThat(db.booked(name)).containsExactlyInAnyOrder(name + "-running", name + "-waiting");
            });
        }
    }
}
