package dev.waybill.database;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.client.InvalidMessageException;
import dev.waybill.client.OutgoingMessage;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Patience;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Tap;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Tracer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The promises of a transaction, which {@link DatabaseIT} checks on each database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DatabaseContract {

    @AutoClose
    private LedgerRig db;

    private final UnaryOperator<String> newDatabase;
    private final boolean jpa;

    DatabaseContract(UnaryOperator<String> newDatabase, boolean jpa) {
        this.newDatabase = newDatabase;
        this.jpa = jpa;
    }

    @BeforeAll
    void start() {
        db = new LedgerRig(
                newDatabase,
                jpa,
                Rig.work("transactional: true")
                        + "limits: {payload: 100KB, request: 200KB, headers: 2}\npayload-retention: 1h\nexchanges: [{name: waybill}, {name: second}]");
    }

    @Test
    void aMessageIsSentOnlyIfItsTransactionCommits() {
        db.transactions.executeWithoutResult(status -> {
            db.send("tx-rolled-back", "ok");
            status.setRollbackOnly();
        });
        db.inTransaction(() -> {
            db.ledger.book("tx-order");
            db.send("tx-committed", "ok");
            assertThatThrownBy(() -> db.send("not an id", "ok")).isInstanceOf(InvalidMessageException.class);
            // It has the lower number, and commits later.
            db.awaitALaterMessage();
            assertThat(db.waybill.find("tx-committed")).isEmpty();
        });

        db.awaitHandled("tx-committed");
        assertThat(db.booked("tx-")).containsExactlyInAnyOrder("tx-order", "tx-committed");
        assertThat(db.waybill.find("tx-rolled-back")).isEmpty();
        eventually(() -> assertThat(db.sql.queryForList("select id from waybill_outbox where error is null"))
                .isEmpty());
    }

    @Test
    void anOpenTransactionHoldsUpNoOtherRow() {
        db.inTransaction(() -> {
            db.send("open-0", "ok");
            db.sql.batchUpdate(
                    "insert into waybill_outbox (message) values (?)",
                    Api.ids("past", 60).stream()
                            .map(id -> new Object[] {Api.message(id, "work.a", "1")})
                            .toList());
            db.send("open-1", "ok");

            eventually(() -> assertThat(db.booked("past")).hasSize(60));
            eventually(() -> assertThat(db.app.outbox().at("/database/waiting")).isEqualTo("0"));
            db.awaitALaterMessage();
        });
        db.awaitHandled("open-1");
    }

    @Test
    void aSendAfterTheCommitIsNotLost() {
        db.inTransaction(() ->
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        db.send("after-commit", "ok");
                    }

                    @Override
                    public void afterCompletion(int status) {
                        db.send("after-completion", "ok");
                        // This joins the transaction that is over, so nothing commits it.
                        db.inTransaction(() -> db.send("after-joined", "ok"));
                        db.with(TransactionDefinition.PROPAGATION_REQUIRES_NEW).executeWithoutResult(inner -> {
                            db.send("after-new-and-rolled-back", "ok");
                            inner.setRollbackOnly();
                        });
                    }
                }));

        db.awaitHandled("after-commit");
        db.awaitHandled("after-completion");
        db.awaitHandled("after-joined");
        assertThat(db.waybill.find("after-new-and-rolled-back")).isEmpty();
    }

    @Test
    void aSendBelongsToTheInnermostTransaction() {
        db.transactions.executeWithoutResult(outer -> {
            db.with(TransactionDefinition.PROPAGATION_REQUIRES_NEW)
                    .executeWithoutResult(inner -> db.send("inner-new", "ok"));
            db.with(TransactionDefinition.PROPAGATION_NOT_SUPPORTED)
                    .executeWithoutResult(none -> db.send("inner-none", "ok"));
            db.inTransaction(() -> db.send("inner-joined", "ok"));
            assertThatThrownBy(() -> db.another().executeWithoutResult(other -> db.send("inner-other", "ok")))
                    .isInstanceOf(IllegalStateException.class);
            db.send("inner-outer", "ok");
            outer.setRollbackOnly();
        });

        db.awaitALaterMessage();
        eventually(() -> assertThat(db.booked("inner")).containsExactlyInAnyOrder("inner-new", "inner-none"));
    }

    @Test
    void aTransactionThatCannotHoldTheRowIsRefused() {
        var readOnly = new TransactionTemplate(db.transactions.getTransactionManager());
        readOnly.setReadOnly(true);
        TransactionTemplate another = db.another();

        assertThatThrownBy(() -> readOnly.executeWithoutResult(status -> db.send("misplaced", "ok")))
                .hasMessageContaining("read-only");
        assertThatThrownBy(() -> another.executeWithoutResult(status -> {
                    db.app.bean(JdbcTemplate.class).execute("select 1 from booking");
                    db.send("misplaced", "ok");
                }))
                .hasMessageContaining("not a JDBC or JPA transaction on the primary DataSource");
    }

    @Test
    void anyTextAndAnySizeWithinTheLimitsGoesThroughTheTable() {
        OutgoingMessage odd = OutgoingMessage.of("work.a", "\u0000 é 😀 ' \\" + "x".repeat(90_000))
                .withId("odd")
                .withHeaders(Map.of("a", "\u0000", "b", 1));
        Observation request = Observation.start("request", db.app.bean(ObservationRegistry.class));
        String trace = request.scoped(() -> {
            db.inTransaction(() -> db.waybill.send(odd));
            return db.app.bean(Tracer.class).currentSpan().context().traceId();
        });
        request.stop();
        db.insert("\ufeff{\r\n\"id\": \"saved\", \"routingKey\": \"work.a\", \"payload\": 1}\r\n");

        db.awaitHandled("odd");
        db.awaitHandled("saved");
        assertThat(db.ledger.traces.get("odd")).contains(trace);
        assertThat(db.waybill.send(odd))
                .as("the same content as outside a transaction")
                .isEqualTo("odd");
    }

    @Test
    void aRowWithNoIdKeepsOneIdThroughTriesAndNoOtherRowGetsIt() {
        db.redis.refuse();
        db.insert("{\"routingKey\": \"work.a\", \"payload\": 1}");
        db.insert("{\"routingKey\": \"work.a\", \"payload\": 1}");
        List<String> ids =
                db.sql.queryForList("select default_id from waybill_outbox where error is null", String.class);
        db.app.awaitAnswer(
                "/actuator/health/waybill/database",
                health -> assertThat(health.at("/details/forwarding")).contains("Redis is not available"));
        eventually(() -> assertThat(db.app.metric("waybill_database_waiting")).isPositive());
        db.inTransaction(() -> db.send("redis-was-away", "ok"));

        db.redis.heal();

        assertThat(ids).hasSizeGreaterThanOrEqualTo(2).doesNotHaveDuplicates();
        db.awaitHandled("redis-was-away");
        ids.subList(ids.size() - 2, ids.size()).forEach(db::awaitHandled);
    }

    @Test
    void aConfirmedMessageHasItsEffectsAgainOnlyIfTheOperatorSaysSo() {
        db.inTransaction(() -> db.send("resent", "ok"));
        db.awaitHandled("resent");
        db.app.awaitValue("/waybill/api/messages/resent", "/state", "confirmed");
        String body = "{\"source\": \"confirmed\", \"id\": \"resent\", \"toQueue\": \"work\", \"repeatEffects\": %s}";

        db.app.post("/waybill/api/replays", body.formatted(false)).isProblem(400, "repeatEffects");
        db.app.post("/waybill/api/replays", body.formatted(true)).is(202);

        eventually(() -> assertThat(db.booked("resent")).hasSize(2));
    }

    @Test
    void aRefusedRowHoldsBackOnlyTheLaterRowsOfItsOrderingKey() {
        String row = "{\"id\": \"%s\", \"%s\": \"unread\", \"payload\": 1, \"orderingKey\": \"%s\"}";
        db.rig.amqp().declare("unread", Map.of());
        db.rig.amqp().bind("unread", "unread");
        Tap tap = db.rig.amqp().tap("unread");
        db.insert(row.formatted("k-0", "routingKey", "k"));
        db.insert(row.formatted("k-1", "misspelt", "k"));
        db.insert(row.formatted("k-0", "routingKey", "taken"));
        db.insert(row.formatted("taken-1", "routingKey", "taken"));
        // More than the forwarder reads at once.
        List<String> later = Api.ids("k", 520).subList(2, 520);
        db.inTransaction(() -> db.waybill.sendAll(later.stream()
                .map(id -> OutgoingMessage.of("unread", 1).withId(id).withOrderingKey("k"))
                .toList()));
        db.insert(row.formatted("free", "routingKey", "K"));

        tap.awaitExactly(List.of("k-0", "free"));
        assertThat(db.app
                        .awaitValue("/actuator/outbox", "/database/held", "519")
                        .at("/database/refused"))
                .isEqualTo("2");
        db.app.awaitValue("/actuator/outbox", "/database/waiting", "0");

        db.sql.update(
                "update waybill_outbox set message = replace(message, 'misspelt', 'routingKey'), error = null where message like '%misspelt%'");
        db.sql.update("delete from waybill_outbox where error is not null");

        tap.awaitOne("taken-1");
        eventually(() ->
                assertThat(tap.ids().stream().filter(id -> id.startsWith("k-"))).isEqualTo(Api.ids("k", 520)));
        db.app.awaitValue("/actuator/outbox", "/database/refused", "0");
    }

    @Test
    void aRefusedRowStaysWithItsReasonEverywhereAndGoesOnceItIsMended() {
        db.send("in-use", "ok");
        db.insert(Api.message("in-use", "work.a", "2"));
        db.insert("{\"id\": \"mended\", \"routingkey\": \"work.a\", \"payload\": 1}");
        db.insert("");
        db.insert("{} {}");
        db.insert(" ".repeat(300_000));
        db.awaitALaterMessage();

        List<String> reasons =
                db.app.awaitValue("/actuator/outbox", "/database/refused", "5").each("/database/refusedRows", "/error");
        assertThat(reasons)
                .zipSatisfy(
                        List.of(
                                "use a new id",
                                "routingkey is not a known field",
                                "empty",
                                "a row of its own",
                                "waybill.limits.request"),
                        (reason, words) -> assertThat(reason).contains(words));
        assertThat(db.sql.queryForList(
                        "select error from waybill_outbox where error is not null order by id", String.class))
                .isEqualTo(reasons);
        assertThat(db.app.get("/actuator/health/waybill/database").at("/details/refused rows"))
                .contains(reasons.get(0));
        assertThat(db.app.get("/waybill/api/overview").at("/findings")).contains("5 refused rows", "use a new id");
        assertThat(db.app.metric("waybill_database_refused")).isEqualTo(5);

        db.sql.update("update waybill_outbox set message = replace(message, 'routingkey', 'routingKey'), error = null");
        db.awaitHandled("mended");
        eventually(() -> assertThat(db.sql.queryForList("select id from waybill_outbox where error is not null"))
                .hasSize(4));
        db.sql.update("delete from waybill_outbox where error is not null");
    }

    @Test
    void theLockOfAnInstanceThatHasFrozenHoldsOnlyUntilItExpires() {
        db.awaitALaterMessage();
        eventually(() -> assertThat(
                        db.sql.update(
                                "update waybill_lock set owner = 'frozen', expires_at = '2037-01-01 00:00:00' where name = 'forwarder' and owner = ''"))
                .isOne());
        db.insert(Api.message("locked-out", "work.a", "1"));
        steadily(
                Duration.ofSeconds(1),
                () -> assertThat(db.waybill.find("locked-out")).isEmpty());

        db.sql.update("update waybill_lock set expires_at = '2001-01-01 00:00:00'");

        db.awaitHandled("locked-out");
    }

    @Test
    void aFailedAttemptLeavesNeitherItsEffectNorItsSend() {
        db.send("retried", "send and fail");
        db.send("swallowed", "swallow");

        db.awaitHandled("retried-next-2");
        db.awaitHandled("swallowed");
        assertThat(db.booked("retried")).containsExactlyInAnyOrder("retried", "retried-next-2");
        assertThat(db.waybill.find("retried-next-1")).isEmpty();
        assertThat(db.booked("swallowed")).hasSize(1);
    }

    @Test
    void aRepeatThatRedisDoesNotKnowIsSkippedUntilTheInboxForgets() {
        for (String id : List.of("Twice", "twice")) {
            db.send(id, "ok");
            db.awaitHandled(id);
        }
        double skipped = db.app.metric("waybill_database_repeats_total");

        // It has no stamp, so to Redis it is another message.
        db.rig.amqp().publish("work.a", "twice", "\"ok\"");

        eventually(() ->
                assertThat(db.app.metric("waybill_database_repeats_total")).isEqualTo(skipped + 1));
        assertThat(db.booked("twice")).hasSize(1);
        assertThat(db.booked("Twice")).hasSize(1);
        // As after waybill.retention.
        db.rig.redis().call("DEL", db.rig.name() + ":{0}:m:twice");
        db.send("twice", "ok");
        Answer again = db.app.awaitValue("/waybill/api/messages/twice", "/deliveries/0/state", "handled");
        assertThat(List.of(again.at("/deliveries/0/repeat"), again.at("/deliveries/0/attempts")))
                .containsExactly("true", "0");
        assertThat(again.each("/timeline", "/event")).contains("repeat").doesNotContain("handled");
        assertThat(db.app.get("/waybill/api/messages/Twice").at("/deliveries/0/repeat"))
                .isEqualTo("false");

        db.sql.update("update waybill_inbox set handled_at = '2001-01-01 00:00:00'");
        db.awaitALaterMessage();
        eventually(() -> assertThat(
                        db.sql.queryForList("select 1 from waybill_inbox where handled_at < '2002-01-01 00:00:00'"))
                .isEmpty());
        assertThat(db.sql.queryForList("select 1 from waybill_inbox")).isNotEmpty();
    }

    @Test
    void messagesWithNoIdEachHaveTheirEffect() {
        db.rig.amqp().publish("work.a", null, "\"ok\"");
        db.rig.amqp().publish("work.a", null, "\"ok\"");

        eventually(() -> assertThat(db.booked("null")).hasSize(2));
    }

    @Test
    void aRowThatSomebodyHasLockedHoldsUpNoOthers() {
        db.redis.refuse();
        db.insert(Api.message("locked-row", "work.a", "1"));
        long row = db.sql.queryForObject("select id from waybill_outbox where message like '%locked-row%'", Long.class);
        new TransactionTemplate(new DataSourceTransactionManager(db.sql.getDataSource()))
                .executeWithoutResult(operator -> {
                    db.sql.update("update waybill_outbox set tracestate = 'a=b' where id = ?", row);
                    CompletableFuture.runAsync(() ->
                                    Api.ids("beside-lock", 3).forEach(id -> db.insert(Api.message(id, "work.a", "1"))))
                            .join();
                    db.redis.heal();

                    Patience.await().atMost(ofSeconds(40)).untilAsserted(() -> {
                        assertThat(db.app.get("/waybill/api/overview").at("/findings"))
                                .contains("cannot delete or mark 1 row", "with the id " + row);
                        assertThat(db.app.outbox().at("/database/waiting")).isEqualTo("1");
                    });
                    CompletableFuture.runAsync(db::awaitALaterMessage).join();
                });

        db.app.awaitValue("/actuator/outbox", "/database/waiting", "0");
        assertThat(db.booked("locked-row")).hasSize(1);
    }

    @Test
    void aRowWhoseExchangeOrKeyIsMisspeltHoldsBackItsKey() {
        String row = "{\"id\": \"%s\", \"routingKey\": \"work.a\", \"payload\": 1, \"delay\": null, %s}";
        Map<String, String> mistakes = Map.of(
                "1", "\"exchange\": \"secnod\", \"orderingKey\": \"1\"",
                "2", "\"exchnage\": \"second\", \"orderingKey\": \"2\"",
                "3", "\"exchange\": \"second\", \"ordering_key\": \"3\"",
                "4", "\"exchange\": \"second\", \"orderingKey\": 4");
        UnaryOperator<String> right = key -> "\"exchange\": \"second\", \"orderingKey\": \"" + key + "\"";
        mistakes.forEach((key, mistake) -> {
            db.insert(row.formatted("typo-first-" + key, mistake));
            db.insert(row.formatted("typo-next-" + key, right.apply(key)));
        });
        db.awaitALaterMessage();
        assertThat(mistakes.keySet())
                .allMatch(key -> db.waybill.find("typo-next-" + key).isEmpty());

        mistakes.keySet()
                .forEach(key -> db.sql.update(
                        "update waybill_outbox set message = ?, error = null where message like ?",
                        row.formatted("typo-first-" + key, right.apply(key)),
                        "%typo-first-" + key + "%"));

        // Nothing is bound to that exchange, so each first one is parked with the next behind it.
        mistakes.keySet()
                .forEach(key ->
                        db.app.awaitValue("/waybill/api/messages/typo-next-" + key, "/blockedBy", "typo-first-" + key));
    }

    @Test
    void theTablesBelongToTheFirstNamespace() {
        assertThatThrownBy(() -> db.rig
                        .set("waybill.namespace", "another-namespace-with-more-than-32-letters")
                        .application(Ledger.class, Rig.work()))
                .rootCause()
                .hasMessageContainingAll(
                        "belong to the namespace " + db.rig.name(),
                        "another-namespace-with-more-than-32-letters",
                        "a schema of its own");
    }

    @Test
    void aSendGoesOnAfterATestHasEmptiedTheTableOfLocks() {
        db.awaitALaterMessage();
        db.sql.update("delete from waybill_lock");

        db.inTransaction(() -> db.send("after-emptying", "ok"));

        db.awaitHandled("after-emptying");
    }
}
