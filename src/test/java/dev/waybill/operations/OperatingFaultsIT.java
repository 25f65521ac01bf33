package dev.waybill.operations;

import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Amqp;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Crowd;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import dev.waybill.servers.TcpProxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An operator's calls through crashes, and at the limits of Redis. */
class OperatingFaultsIT {
    @AutoClose
    private final Rig rig = new Rig();

    /** Eight mends are under way at the kill, each at a step of its own, and no copy has been sent yet. */
    @Test
    void aCrashInAMendedReplayLeavesTheOriginalOrTheCopy() {
        String settings = Rig.work("requeues: 0", "retry-delays: []");
        TcpProxy broker = rig.listening().brokerProxy();
        ServiceProcess service = rig.launch(settings);
        List<String> ids = Api.ids("m", 200);
        service.publishAll(ids.subList(0, 100), "work.a", ScriptedListener.REJECT);
        service.publishAll(ids.subList(100, 200), "nowhere", ScriptedListener.OK);
        List<String> routes = new ArrayList<>(service.awaitDeadLetters(100).stream()
                .map(key -> "/api/dead-letters/" + key)
                .toList());
        service.awaitOutbox(0, 100);
        ids.subList(100, 200).forEach(id -> routes.add("/api/messages/" + id));
        Collections.shuffle(routes, new Random(1));
        broker.stallRequests();

        AtomicInteger answered = new AtomicInteger();
        Crowd.of(8, routes.size(), number -> {
            String route = routes.get(number);
            try {
                service.post(
                                route + "/replay",
                                route.contains("dead")
                                        ? "{\"payload\": " + ScriptedListener.OK + "}"
                                        : "{\"routingKey\": \"work.a\"}")
                        .is(202);
            } catch (IllegalStateException noAnswer) {
                return false;
            }
            if (answered.incrementAndGet() == 80) {
                service.kill();
            }
            return true;
        });

        Service next = rig.direct().start(settings);
        List<String> copies = new ArrayList<>();
        for (String id : ids) {
            Answer original = next.waybill(id);
            boolean isKept = original.at("/state").equals("parked")
                    || !original.at("/deliveries/0/deadLetterKey").isEmpty();
            assertThat(original.at("/replacedBy").isEmpty())
                    .as(original::toString)
                    .isEqualTo(isKept);
            Optional.of(original.at("/replacedBy")).filter(copy -> !isKept).ifPresent(copies::add);
        }
        assertThat(copies).hasSizeBetween(answered.get(), 199);
        rig.effects().awaitHandled(copies);
    }

    @Test
    void keptPayloadsStayWithinTheirLimitAndTheirTime() {
        RedisServer redis = rig.use(Servers.redis());
        Service service =
                rig.start(Rig.work() + "payload-retention: 1h\npayload-max-bytes: 4MB\noutbox: {max-bytes: 2MB}");
        String payload = "\"" + "x".repeat(20_000) + "\"";

        for (int round = 0; round < 42; round++) {
            service.publishAll(Api.ids("m" + round, 50), "work.a", payload);
            service.awaitOutbox(0, 0);
            assertThat(keptBytes(redis)).isLessThanOrEqualTo(4 << 20);
        }

        assertThat(keptBytes(redis)).isGreaterThan(4_000_000);
        service.get("/api/messages/m0-0/payload").isProblem(404, "payload-retention");
        service.get("/api/messages/m41-49/payload").is(200);
        service.close();
        rig.start(Rig.work() + "payload-retention: 1s");
        eventually(() -> assertThat(rig.keys()).noneMatch(key -> key.matches("c:.*|confirmed")));
    }

    @Test
    void keptPayloadsGiveWayWhenRedisNeedsTheRoom() {
        RedisServer redis = rig.use(Servers.redis("--maxmemory", "40mb"));
        Service service = rig.start(Rig.work() + "payload-retention: 1h");

        for (int round = 0; round < 80; round++) {
            service.publishAll(Api.ids("m" + round, 10), "work.a", "\"" + "x".repeat(100_000) + "\"");
            service.awaitOutbox(0, 0);
        }

        assertThat(keptBytes(redis)).isBetween(5L << 20, 32L << 20);
    }

    @Test
    @Tag("long")
    void aBulkDiscardAndAReplayCountTrulyThroughKills() {
        discardAndReplayThroughKills(10_000);
    }

    @Test
    @Tag("nightly")
    void theyDoSoAmongAHundredThousandToo() {
        discardAndReplayThroughKills(100_000);
    }

    private void discardAndReplayThroughKills(int letters) {
        int fifth = letters / 5;
        rig.use(Servers.redis());
        ServiceProcess service = rig.launch(Rig.work());
        rig.amqp().run(channel -> {
            channel.confirmSelect();
            Map<String, Object> origin =
                    Map.of("waybill-queue", "work", "waybill-exchange", "waybill", "waybill-routing-key", "work.a");
            for (int i = 0; i < letters; i++) {
                String type = i % 10 < 6 ? "useless" : i % 10 < 8 ? "useful" : "other";
                channel.basicPublish(
                        "",
                        rig.name() + ".dead-letters",
                        Amqp.withId("m-" + i)
                                .builder()
                                .type(type)
                                .headers(origin)
                                .build(),
                        new byte[10]);
            }
            channel.waitForConfirmsOrDie(120_000);
        });
        for (int stored = fifth; stored <= letters; stored += fifth) {
            int least = stored;
            service.awaitAnswer(
                    "/api/queues",
                    queues -> assertThat(Integer.parseInt(queues.at("/items/0/deadLetters")))
                            .isGreaterThanOrEqualTo(least));
        }

        assertThat(throughAKill(service, "discards", "useless", "/discarded", letters / 10))
                .isEqualTo(3 * fifth + " of " + 3 * fifth);
        assertThat(throughAKill(service, "replays", "useful", "/replayed", letters / 10))
                .isEqualTo(fifth + " of " + fifth);

        assertThat(service.post(
                                "/api/discards",
                                "{\"source\": \"dead-letters\", \"type\": \"other\", \"dryRun\": true}")
                        .at("/matched"))
                .isEqualTo("" + fifth);
        assertThat(service.get("/api/queues").at("/items/0/deadLetters")).isEqualTo("" + fifth);
        assertThat(rig.amqp().depth("work")).isBetween((long) fifth, fifth + 50L);
    }

    private static String throughAKill(ServiceProcess service, String route, String type, String count, int perSecond) {
        String job = service.post(
                        "/api/" + route,
                        "{\"source\": \"dead-letters\", \"type\": \"%s\", \"perSecond\": %d}"
                                .formatted(type, perSecond))
                .is(202)
                .header("Location");
        Answer underWay = service.awaitAnswer(
                job,
                progress -> assertThat(Integer.parseInt(progress.at(count))).isGreaterThan(perSecond / 10));
        service.kill();
        assertThat(underWay.at("/state")).isEqualTo("running");
        service.start();
        Answer done = service.awaitValue(job, "/state", "done");
        return done.at(count) + " of " + done.at("/matched");
    }

    /** By the values themselves, and not by Waybill's own count. */
    private long keptBytes(RedisServer redis) {
        String sum =
                "local sum = 0 for _, key in ipairs(redis.call('KEYS', ARGV[1])) do sum = sum + redis.call('STRLEN', key) end return sum";
        return Long.parseLong(redis.call("EVAL", sum, 0, rig.name() + ":*:c:*").toString());
    }
}
