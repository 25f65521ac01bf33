package dev.waybill.missing;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static dev.waybill.rig.ScriptedListener.FAIL;
import static dev.waybill.rig.ScriptedListener.OK;
import static dev.waybill.rig.ScriptedListener.REJECT;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.GetResponse;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Effects;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** RabbitMQ loses messages after their confirm. */
@Execution(ExecutionMode.CONCURRENT)
class MissingIT {
    @AutoClose
    private final Rig rig = new Rig().listening();

    private final Effects effects = rig.effects();

    @Test
    void aPurgeIsReportedEverywhereAndAReplayBringsTheSameBytesBack() {
        Losing losing = start(Losing.SOON + "dead-letters: {max-bytes: 1}\n" + Rig.work());
        Service service = losing.service();
        losing.fill(ids("m", 20), OK);
        GetResponse original = rig.amqp().ask(channel -> channel.basicGet("work", true));

        losing.purgeAndResume();

        service.awaitDeadLetters(20);
        String id = original.getProps().getMessageId();
        String key = losing.awaitMissing(id);
        assertThat(service.get("/api/dead-letters/" + key + "/payload").is(200).bytes())
                .isEqualTo(original.getBody());
        eventually(() -> assertThat(service.metric("waybill_missing{")).isEqualTo(20));
        assertThat(service.get("/actuator/health").at("/components/deadLettering/details/missing from work"))
                .contains("20 messages");
        assertThat(service.get("/api/overview").text()).contains("no longer has 20 messages");
        assertThat(service.get("/api/overview").at("/counts/deadLettersFull")).isEqualTo("false");
        assertThat(service.get("/api/overview").each("/findings", "/subject"))
                .contains("missing")
                .doesNotContain("dead-letters");
        assertThat(service.get("/api/queues").at("/items/0/missing")).isEqualTo("20");
        assertThat(effects.runs()).isEmpty();

        service.pause("work");
        service.post("/api/dead-letters/" + key + "/replay").is(202);
        GetResponse replayed = rig.amqp().ask(channel -> channel.basicGet("work", true));
        assertThat(replayed.getBody()).isEqualTo(original.getBody());
        assertThat(replayed.getProps().builder().headers(null).build())
                .isEqualTo(original.getProps().builder().headers(null).build());
        assertThat(replayed.getProps().getHeaders())
                .containsEntry("waybill-stamp", original.getProps().getHeaders().get("waybill-stamp"));
        // So its replay is lost too.
        losing.resume();
        service.awaitDeadLetters(20);
        losing.all("replay");

        effects.awaitHandled(ids("m", 20));
        losing.awaitNothingKept();
        eventually(() -> assertThat(service.metric("waybill_missing{")).isZero());
    }

    @Test
    void aFalseAlarmHarmsNothingEvenAfterADiscard() {
        Losing losing = start(Losing.SOON + "payload-retention: 1h\n" + Rig.work());
        losing.fill(ids("m", 2), OK);
        List<GetResponse> elsewhere =
                rig.amqp().ask(channel -> List.of(channel.basicGet("work", true), channel.basicGet("work", true)));
        losing.resume();
        losing.awaitMissing("m-0");
        losing.service()
                .delete("/api/dead-letters/" + losing.awaitMissing("m-1"))
                .is(204);

        elsewhere.forEach(late -> rig.amqp().publish("work.a", late.getProps(), late.getBody()));

        effects.awaitHandled(ids("m", 2));
        losing.service().awaitDeadLetters(0);
        assertThat(losing.service().awaitDelivery("m-1", "handled").each("/timeline", "/event"))
                .containsSubsequence("dead", "discarded", "found", "handled");
        eventually(() -> assertThat(losing.copyBytes()).isZero());
        assertThat(rig.keys())
                .as("the payloads, once each")
                .filteredOn(key -> key.startsWith("c:"))
                .hasSize(2);
    }

    @Test
    void anInstanceThatOnlyPublishesWatchesTheQueuesOfOthersAndOneLostBindingShows() {
        Losing losing = start(Losing.SOON
                + Rig.queues(Rig.queue("work"), "{name: other, bindings: [{exchange: waybill, routing-key: '#'}]}"));
        eventually(() -> assertThat(rig.keys()).contains("routes"));
        Service publisher = rig.unset("spring.main.sources").start(Losing.SOON + "queues: []");
        eventually(() -> publisher.metric("waybill_missing{"));

        // Waybill binds it again every few seconds, which may fall between these two.
        List<String> sent = new ArrayList<>();
        eventually(() -> {
            sent.add("m-" + sent.size());
            rig.amqp().run(channel -> channel.queueUnbind("work", "waybill", "work.#"));
            publisher.publish(sent.get(sent.size() - 1), "work.a", OK);
            assertThat(losing.service().get("/api/dead-letters").each("/items", "/queue"))
                    .isNotEmpty()
                    .containsOnly("work");
        });

        eventually(() -> {
            losing.all("replay");
            assertThat(effects.handled()).containsExactlyInAnyOrderElementsOf(sent);
        });
    }

    @Test
    void aLostRetryAndALostReplayOfAnOrdinaryDeadLetterAreMissed() {
        Losing losing = start(Losing.SOON + Rig.work("requeues: 0", "retry-delays: [8s]"));
        Service service = losing.service();
        service.publish("rejected", "work.a", REJECT);
        String key = service.awaitDeadLetters(1).get(0);
        service.publish("retried", "work.a", FAIL);
        eventually(() -> assertThat(rig.amqp()
                        .<Integer>ask(
                                channel -> channel.queuePurge("work.retry.8s").getMessageCount()))
                .isOne());
        service.pause("work");
        service.post("/api/dead-letters/" + key + "/replay").is(202);

        rig.amqp().delete("work");
        losing.resume();

        Stream.of("retried", "rejected").forEach(losing::awaitMissing);
        losing.all("discard");
        losing.awaitNothingKept();
    }

    @Test
    void noneOfItsKeyPassesAMissingMessageWhateverTheOrderOfTheReplays() {
        String settings = "outbox: {missing-after: 3s, partitions: 3}\n" + Rig.work("ordered: true");
        Losing losing = start(settings);
        Service service = losing.service();
        service.pause("work");
        // Its consumer will stand by, and the broker may not count it. So it starts only now, and knows of the pause.
        rig.start(settings);
        ids("k", 4).forEach(id -> publishKeyed(service, id, "k"));
        service.awaitOutbox(0, 0);
        losing.purgeAndResume();
        publishKeyed(service, "k-4", "k");
        publishKeyed(service, "free", "other");

        List<String> keys = ids("k", 4).stream().map(losing::awaitMissing).toList();
        Answer blocked = service.get("/api/blocked-keys");
        assertThat(blocked.each("/items", "/deadLetterKey")).containsExactly(keys.get(0));
        assertThat(blocked.at("/items/0/waiting")).isEqualTo("1");
        eventually(() -> assertThat(effects.handled()).contains("free"));
        service.awaitValue("/api/queues", "/items/0/waiting", "1");
        assertThat(service.waybill("k-4").at("/deliveries/0/blockedBy")).isEqualTo("k-0");
        service.post("/api/dead-letters/" + keys.get(3) + "/replay").is(202);
        service.delete("/api/dead-letters/" + keys.get(2)).is(204);
        String mended = service.post("/api/dead-letters/" + keys.get(1) + "/replay", "{\"payload\": " + OK + "}")
                .is(202)
                .at("/id");
        steadily(ofSeconds(1), () -> assertThat(effects.handled()).containsExactly("free"));
        service.post("/api/dead-letters/" + keys.get(0) + "/replay").is(202);

        eventually(() -> assertThat(effects.handled()).containsExactly("free", "k-0", mended, "k-3", "k-4"));
        losing.awaitNothingKept();
    }

    @Test
    void aBacklogOfTenTimesTheBoundIsAcceptedAndItsPurgeIsStillReported() {
        Losing losing = start("outbox: {missing-after: 3s, keep-max-bytes: 100KB}\n" + Rig.work());
        Service service = losing.service();
        losing.fill(ids("m", 500), "{\"act\": \"ok\", \"filler\": \"" + "x".repeat(2048) + "\"}");

        long copies = rig.keys().stream().filter(key -> key.startsWith("c:")).count();
        assertThat(losing.copyBytes()).isBetween(90L << 10, 100L << 10).isGreaterThan(copies * 2048);
        eventually(() -> assertThat(service.metric("waybill_uncopied{")).isEqualTo(500.0 - copies));
        assertThat(service.get("/actuator/health").at("/components/consumers/details/copies of work"))
                .contains(500 - copies + " messages");
        losing.purgeAndResume();

        service.awaitDeadLetters((int) copies);
        eventually(() -> assertThat(service.metric("waybill_lost{")).isEqualTo(500.0 - copies));
        assertThat(service.get("/actuator/health").at("/components/consumers/details/lost from work"))
                .contains(500 - copies + " messages");
        assertThat(ids("m", 500).stream().map(id -> service.waybill(id).at("/deliveries/0/state")))
                .containsOnly("dead", "lost");
    }

    @Test
    void copiesGiveWayWhenRedisNeedsTheRoomButNotThoseOfMissingMessages() {
        RedisServer redis = rig.use(Servers.redis());
        Losing losing = start(Losing.SOON + Rig.work());
        losing.fill(List.of("pinned"), OK);
        losing.purgeAndResume();
        String key = losing.awaitMissing("pinned");
        redis.call("CONFIG", "SET", "maxmemory", redis.usedMemory() + (20 << 20));

        losing.service().pause("work");
        for (String id : ids("m", 150)) {
            losing.service().publish(id, "work.a", '"' + "x".repeat(200_000) + '"');
            losing.service().awaitState(id, "confirmed");
        }

        eventually(
                () -> assertThat(losing.service().metric("waybill_uncopied{")).isBetween(50.0, 140.0));
        assertThat(losing.service()
                        .get("/api/dead-letters/" + key + "/payload")
                        .is(200)
                        .text())
                .contains("ok");
    }

    private Losing start(String yaml) {
        return new Losing(rig, rig.start(yaml));
    }

    private static void publishKeyed(Service service, String id, String key) {
        service.publish("{\"id\": \"%s\", \"routingKey\": \"work.a\", \"orderingKey\": \"%s\", \"payload\": %s}"
                        .formatted(id, key, OK))
                .is(202);
    }
}
