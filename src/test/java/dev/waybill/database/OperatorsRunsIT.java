package dev.waybill.database;

import static dev.waybill.rig.Api.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Mending and sending again on a transactional queue that two instances consume. */
class OperatorsRunsIT {
    private static final String SETTINGS =
            Rig.work("transactional: true", "requeues: 0", "retry-delays: []") + "payload-retention: 1h";

    @AutoClose
    private final LedgerRig db = new LedgerRig(Databases::postgresql, false, SETTINGS);

    @Test
    void eachRunIsBookedOnceAndIsOnRecordWhereverItHasRun() {
        Service other = db.rig.application(
                Ledger.class, SETTINGS + "\nweb: {enabled: true}\nsecurity: {allow-anonymous: true}");
        db.app.awaitValue("/waybill/api/queues", "/items/0/consumers", "8");
        ids("m", 20).forEach(id -> db.send(id, id.endsWith("7") ? "hold" : "ok"));
        db.send("wrong", "fail");
        String letter = "/waybill/api/dead-letters/"
                + other.awaitAnswer(
                                "/waybill/api/dead-letters",
                                found -> assertThat(found.each("/items", "/id")).containsExactly("wrong"))
                        .at("/items/0/key");
        String copy = other.post(letter + "/replay", "{\"text\": \"\\\"ok\\\"\"}")
                .is(202)
                .at("/id");
        Stream.concat(ids("m", 20).stream(), Stream.of(copy)).forEach(db::awaitHandled);
        db.app.awaitValue("/actuator/outbox", "/pending", "0");
        Stream.of(db.ledger, other.bean(Ledger.class))
                .forEach(ledger -> ledger.whileHeld = () -> {
                    throw new IllegalStateException("now it fails");
                });

        String job = db.app
                .post(
                        "/waybill/api/replays",
                        "{\"source\": \"confirmed\", \"toQueue\": \"work\", \"repeatEffects\": true}")
                .is(202)
                .header("Location");

        other.awaitAnswer(
                job,
                found -> assertThat(Stream.of("/replayed", "/succeeded", "/died", "/leftOut/replaced")
                                .map(found::at))
                        .containsExactly("21", "19", "2", "1"));
        assertThat(Stream.of("wrong", copy, "m-0", "m-7", "m-")
                        .map(start -> db.booked(start).size()))
                .containsExactly(0, 2, 2, 1, 38);
        assertThat(other.get("/waybill/api/messages/m-7").at("/deliveries/0/state"))
                .isEqualTo("dead");
        assertThat(other.get("/waybill/api/messages/m-0").each("/timeline", "/event"))
                .containsSubsequence("handled", "sent-again", "handled");
        assertThat(List.of(db.ledger.runs, other.bean(Ledger.class).runs)).noneMatch(List::isEmpty);
    }
}
