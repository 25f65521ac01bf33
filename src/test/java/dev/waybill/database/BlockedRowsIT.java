package dev.waybill.database;

import static dev.waybill.rig.Patience.eventually;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.client.OutgoingMessage;
import dev.waybill.rig.Api;
import dev.waybill.rig.Patience;
import dev.waybill.rig.Rig;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The rows of an ordering key that cannot move, beside those of others. */
class BlockedRowsIT {

    @AutoClose
    private final LedgerRig db =
            new LedgerRig(Databases::h2, false, Rig.work("ordered: true") + "outbox: {max-messages: 100}");

    @Test
    void theRowsOfABlockedKeyForWhichThereIsNoRoomHoldUpNoOthers() {
        db.waybill.send(OutgoingMessage.of("nowhere", "ok").withId("parked").withOrderingKey("k"));
        db.app.awaitValue("/waybill/api/messages/parked", "/state", "parked");
        List<String> ids = Api.ids("k", 600);
        sendWithKey(ids);

        db.awaitALaterMessage();
        db.app.delete("/waybill/api/messages/parked").is(204);

        eventually(() -> assertThat(db.ledger.runs.stream().filter(id -> id.startsWith("k-")))
                .isEqualTo(ids));
    }

    @Test
    void aKeyLeavesRoomForOthersAlsoWhileItsFirstMessageIsNotParked() {
        db.waybill.send(OutgoingMessage.of("nowhere", "ok").withId("parked").withOrderingKey("k"));
        sendWithKey(Api.ids("k", 300));

        for (int replays = 0; replays < 3; replays++) {
            db.app.awaitValue("/waybill/api/messages/parked", "/state", "parked");
            eventually(() ->
                    assertThat(Integer.parseInt(db.app.outbox().at("/pending"))).isGreaterThan(40));
            assertThat(Integer.parseInt(db.app.outbox().at("/pending"))).isLessThanOrEqualTo(50);
            db.awaitALaterMessage();
            db.app.post("/waybill/api/messages/parked/replay").is(202);
        }
    }

    @Test
    void aKeyIsLetGoHoweverManyOthersAreHeld() {
        // More lines than one look takes, each blocked in the outbox, and all sorted before the one that is free.
        List<String> blocked =
                IntStream.range(0, 600).mapToObj(line -> "!" + line).toList();
        blocked.forEach(line -> db.rig.redis().call("HSET", db.rig.name() + ":{0}:k:" + line, "queue", ""));
        db.sql.batchUpdate(
                "insert into waybill_outbox (message, key_line) values ('', ?)",
                blocked.stream().map(line -> new Object[] {line}).toList());

        db.sql.update(
                "insert into waybill_outbox (message, key_line) values (?, 'free')",
                Api.message("free", "work.a", "1"));

        Patience.await()
                .atMost(ofSeconds(30))
                .untilAsserted(() -> assertThat(db.ledger.runs).containsExactly("free"));
    }

    private void sendWithKey(List<String> ids) {
        db.inTransaction(() -> db.waybill.sendAll(ids.stream()
                .map(id -> OutgoingMessage.of("work.a", "ok").withId(id).withOrderingKey("k"))
                .toList()));
    }
}
