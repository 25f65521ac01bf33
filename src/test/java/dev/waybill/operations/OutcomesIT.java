package dev.waybill.operations;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.ScriptedListener.FAIL;
import static dev.waybill.rig.ScriptedListener.OK;
import static dev.waybill.rig.ScriptedListener.REJECT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Effects;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Tap;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What an operator's action has led to, with a Java listener on one instance and the calls made on another. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OutcomesIT {
    @AutoClose
    private final Rig rig = new Rig();

    private final Effects effects = rig.effects();
    private Api operator;
    private Api consumer;

    @BeforeAll
    void start() {
        String settings = Rig.queues(Rig.queue("work", "requeues: 0, retry-delays: []"), Rig.queue("plain"))
                + "outbox: {partitions: 3}\npayload-retention: 1h";
        operator = rig.start(settings);
        consumer = rig.listening().start(settings);
        // The first learns within a second which queues the second consumes.
        eventually(() -> assertThat(operator.awaitState(
                                operator.publish("{\"routingKey\": \"work.a\", \"payload\": " + OK + "}")
                                        .at("/id"),
                                "confirmed")
                        .at("/notWatched"))
                .isEmpty());
    }

    @Test
    void aSecondRunIsInItsJobAndItsWaybillAlsoAfterAReplayThatDies() {
        effects.mend();
        operator.publishAll(ids("good", 4), "work.second", OK);
        operator.publishAll(ids("bad", 2), "work.second", FAIL);
        Stream.concat(ids("good", 4).stream(), ids("bad", 2).stream()).forEach(this::awaitHandledAndKept);
        effects.breakAgain();
        operator.publish("unrelated", "work.a", REJECT);

        String job = start(again("second", ""));

        operator.awaitAnswer(
                "/api/replays/" + job,
                found -> assertThat(Stream.of("/state", "/matched", "/replayed", "/succeeded", "/died")
                                .map(found::at))
                        .containsExactly("done", "6", "6", "4", "2"));
        assertThat(operator.get("/api/dead-letters?afterReplay=" + job).each("/items", "/id"))
                .containsExactlyInAnyOrder("bad-0", "bad-1");
        assertThat(events("good-0")).containsSubsequence("handled", "sent-again", "handled");
        String key = operator.awaitDelivery("bad-0", "dead").at("/deliveries/0/deadLetterKey");
        assertThat(outcome(key).at("/hasWaybill")).isEqualTo("true");

        operator.post("/api/dead-letters/" + key + "/replay").is(202);
        eventually(() ->
                assertThat(events("bad-0")).containsSubsequence("handled", "sent-again", "dead", "replayed", "dead"));
        assertThat(consumer.waybill("bad-0").at("/deliveries/0/state")).isEqualTo("dead");
        String copy = operator.post(
                        "/api/dead-letters/" + operator.awaitDeadLetter("id=bad-1") + "/replay",
                        "{\"payload\": " + OK + "}")
                .is(202)
                .at("/id");
        assertThat(Stream.of("/replacedBy", "/deliveries/0/replacedBy").map(operator.waybill("bad-1")::at))
                .containsOnly(copy);
        operator.awaitDelivery(copy, "handled");

        start(again("second", ", \"id\": \"good-0\""));
        effects.awaitRuns("good-0", 3);
        eventually(() -> assertThat(events("good-0"))
                .containsSubsequence("handled", "sent-again", "handled", "sent-again", "handled"));
    }

    @Test
    void whatWasDiscardedMendedOrIsDeadOrWaitsIsLeftOutAndCounted() {
        List.of("mended", "discarded", "dead").forEach(id -> operator.publish(id, "work.some", REJECT));
        String copy = operator.post(
                        "/api/dead-letters/" + operator.awaitDeadLetter("id=mended") + "/replay",
                        "{\"payload\": " + OK + "}")
                .at("/id");
        operator.delete("/api/dead-letters/" + operator.awaitDeadLetter("id=discarded"))
                .is(204);
        operator.awaitDeadLetter("id=dead");
        awaitHandledAndKept(copy);
        operator.pause("work");
        operator.publish("waiting", "work.some", OK);
        operator.awaitOutbox(0, 0);
        Answer counted = operator.post("/api/replays", again("some", ", \"dryRun\": true"));
        operator.post("/api/queues/work/resume").is(200);
        operator.awaitDelivery("waiting", "handled");

        assertThat(counted.is(200).at("/matched")).isEqualTo("1");
        Answer job = operator.awaitValue(
                "/api/replays/" + start(again("some", ", \"countedAt\": \"" + counted.at("/startedAt") + "\"")),
                "/succeeded",
                "1");

        assertThat(Stream.of(counted, job)
                        .map(answer -> answer.json().path("leftOut").toString()))
                .containsOnly("{\"dead\":1,\"discarded\":1,\"replaced\":1,\"unfinished\":1}");
        operator.awaitValue("/api/replays/" + job.at("/id"), "/state", "done");
        assertThat(Stream.of("mended", "discarded", "dead", "waiting", copy).map(effects::runsOf))
                .containsExactly(1, 1, 1, 1, 2);
    }

    @Test
    void goingPastTheBindingsIsAChoice() {
        Tap plain = rig.amqp().tap("plain");
        operator.publish("elsewhere", "work.bound", OK);
        operator.publish("its-own", "plain.bound", OK);
        operator.awaitOutbox(0, 0);
        String body = "{\"source\": \"confirmed\", \"toQueue\": \"plain\", \"id\": \"%s\", \"ignoreBindings\": %s}";

        assertThat(operator.post("/api/replays", body.formatted("elsewhere", false))
                        .is(202)
                        .at("/leftOut/notBound"))
                .isEqualTo("1");
        start(body.formatted("its-own", false));
        eventually(() -> assertThat(plain.ids()).filteredOn("its-own"::equals).hasSize(2));
        start(body.formatted("elsewhere", true));

        plain.awaitOne("elsewhere");
        eventually(() -> assertThat(events("its-own")).contains("sent-again"));
        assertThat(operator.waybill("its-own").json().path("deliveries")).isEmpty();
    }

    @Test
    void anotherPublishersLetterIsFollowedWithOrWithoutAnId() {
        for (String id : new String[] {"foreign", null}) {
            effects.breakAgain();
            String filter = "routingKey=work." + id;
            rig.amqp().publish("work." + id, id, FAIL);
            String key = operator.awaitDeadLetter(filter);
            String replay = "{\"source\": \"dead-letters\", \"routingKey\": \"work." + id + "\"}";

            operator.awaitValue("/api/replays/" + start(replay), "/died", "1");
            operator.awaitAnswer(
                    "/api/dead-letters/" + key + "/outcome",
                    found -> assertThat(found.each("/timeline", "/event")).endsWith("replayed", "dead"));
            effects.mend();
            eventually(
                    () -> assertThat(operator.get("/api/dead-letters?" + filter).each("/items", "/key"))
                            .hasSize(1));
            operator.awaitValue("/api/replays/" + start(replay), "/succeeded", "1");

            eventually(() -> assertThat(Stream.of("/delivery/state", "/hasWaybill", "/deadLetter")
                            .map(outcome(key)::at))
                    .containsExactly("handled", "false", ""));
        }
        effects.breakAgain();
    }

    @Test
    void aDiscardAndAMendOfAnotherPublishersLetterAreOnRecord() {
        for (String id : new String[] {"given-up", null}) {
            rig.amqp().publish("work.ended", id, REJECT);
            String discarded = operator.awaitDeadLetter("routingKey=work.ended");
            operator.delete("/api/dead-letters/" + discarded).is(204);
            rig.amqp().publish("work.ended", id, REJECT + " ");
            String mended = operator.awaitDeadLetter("routingKey=work.ended");
            String copy = operator.post(
                            "/api/dead-letters/" + mended + "/replay", "{\"text\": \"{\\\"act\\\": \\\"ok\\\"} \"}")
                    .is(202)
                    .at("/id");

            assertThat(Stream.of("/delivery/state", "/delivery/replacedBy").map(outcome(discarded)::at))
                    .containsExactly("discarded", "");
            assertThat(outcome(mended).at("/delivery/replacedBy")).isEqualTo(copy);
            consumer.awaitDelivery(copy, "handled");
        }
    }

    @Test
    void aParkedMessagesReplayEndsInItsJobToo() {
        operator.publish("stray", "stray.a", OK);
        operator.publish("bound-later", "stray.b", OK);
        operator.awaitOutbox(0, 2);
        rig.amqp().bind("work", "stray.b");

        String job = start("{\"source\": \"parked\"}");

        operator.awaitValue("/api/replays/" + job, "/succeeded", "1");
        operator.awaitValue("/api/replays/" + job, "/died", "1");
        assertThat(operator.get("/api/messages?state=parked&afterReplay=" + job).each("/items", "/id"))
                .containsExactly("stray");
        assertThat(operator.get("/api/messages?state=parked&code=unroutable").each("/items", "/id"))
                .containsExactly("stray");
        assertThat(operator.get("/api/messages?state=parked&code=route").is(200).each("/items", "/id"))
                .isEmpty();
        operator.delete("/api/messages/stray").is(204);
    }

    @Test
    void aRunThatHasNotBegunIsShownAsWaitingAndIsSentOnceMoreOnlyIfThatIsAsked() {
        operator.publish("backfilled", "plain.backfill", OK);
        operator.awaitOutbox(0, 0);
        operator.pause("work");
        String body =
                "{\"source\": \"confirmed\", \"toQueue\": \"work\", \"id\": \"backfilled\", \"ignoreBindings\": true, \"includeUnfinished\": %s}";
        start(body.formatted(false));
        operator.awaitDelivery("backfilled", "waiting");
        rig.amqp().run(channel -> channel.queuePurge("work"));
        operator.post("/api/queues/work/resume").is(200);

        assertThat(operator.post("/api/replays", body.formatted(false)).at("/leftOut/unfinished"))
                .isEqualTo("1");
        start(body.formatted(true));

        operator.awaitDelivery("backfilled", "handled");
        assertThat(effects.runsOf("backfilled")).isOne();
    }

    private static String again(String routingKey, String more) {
        return "{\"source\": \"confirmed\", \"toQueue\": \"work\", \"routingKey\": \"work.%s\"%s}"
                .formatted(routingKey, more);
    }

    private String start(String job) {
        return operator.post("/api/replays", job).is(202).at("/id");
    }

    private void awaitHandledAndKept(String id) {
        operator.awaitDelivery(id, "handled");
        operator.awaitState(id, "confirmed");
    }

    private List<String> events(String id) {
        return consumer.waybill(id).each("/timeline", "/event");
    }

    private Answer outcome(String key) {
        return operator.get("/api/dead-letters/" + key + "/outcome").is(200);
    }
}
