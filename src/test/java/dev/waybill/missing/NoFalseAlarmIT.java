package dev.waybill.missing;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static dev.waybill.rig.ScriptedListener.HOLD;
import static dev.waybill.rig.ScriptedListener.OK;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.message.Message;
import dev.waybill.message.Submission;
import dev.waybill.outbox.Outbox;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Effects;
import dev.waybill.rig.Patience;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;

/** Messages that are late, and not gone. */
@Execution(ExecutionMode.CONCURRENT)
class NoFalseAlarmIT {
    @AutoClose
    private final Rig rig = new Rig().listening();

    private final Effects effects = rig.effects();

    @Test
    void threeInstancesWithSlowHandlersHoldWhatLaterMessagesHavePassed() {
        String settings = "outbox: {missing-after: 5s}\n" + Rig.work("concurrency: 2", "handler-timeout: 5m");
        Losing losing = new Losing(rig, rig.start(settings));
        rig.start(settings);
        rig.start(settings);

        losing.service().publishAll(ids("slow", 4), "work.a", HOLD);
        losing.service().publishAll(ids("quick", 100), "work.a", OK);
        eventually(() -> assertThat(effects.runs()).anyMatch(id -> id.startsWith("slow")));
        steadily(ofSeconds(12), losing::assertNoAlarm);

        effects.release();
        eventually(() -> assertThat(effects.handled()).hasSize(104));
        losing.awaitNothingKept();
    }

    @Test
    void aHigherPriorityThatPassesABacklogIsNoEvidence() {
        rig.amqp().declare("work", Map.of("x-max-priority", 9));
        Losing losing = new Losing(
                rig,
                rig.start(Losing.SOON
                        + Rig.work("declare: false", "concurrency: 1", "prefetch: 1", "handler-timeout: 5m")));
        losing.fill(ids("low", 5), OK);

        losing.service()
                .bean(Outbox.class)
                .accept(List.of(urgent("first", OK), urgent("slow", HOLD)))
                .forEach(stored -> stored.join());
        losing.service().awaitOutbox(0, 0);
        losing.resume();

        effects.awaitRuns("slow", 1);
        steadily(ofSeconds(7), losing::assertNoAlarm);
        assertThat(rig.amqp().depth("work")).isPositive();
        effects.release();
        losing.awaitNothingKept();
    }

    @Test
    void whatAPlainSpringConsumerTakesIsLetGoEvenRightAfterARestartAndAPause() {
        String settings = Losing.SOON + Rig.work();
        try (Service earlier = rig.start(settings)) {
            earlier.publish("first", "work.a", OK);
            eventually(() -> assertThat(rig.redis()
                            .call("HVALS", rig.name() + ":{0}:consumers")
                            .toString())
                    .contains(" 4 0 work"));
        }
        Losing losing = new Losing(rig, rig.start(settings));
        losing.fill(List.of("second"), OK);
        losing.resume();
        effects.awaitHandled(List.of("first", "second"));
        List<String> taken = new CopyOnWriteArrayList<>();
        var connections =
                new CachingConnectionFactory(rig.broker().host(), rig.broker().port());
        connections.setVirtualHost(rig.name());
        var other = new SimpleMessageListenerContainer(connections);
        other.setQueueNames("work");
        other.setMessageListener(
                message -> taken.add(message.getMessageProperties().getMessageId()));
        other.start();
        rig.own(connections::destroy);
        rig.own(other::stop);

        losing.service().publishAll(ids("m", 200), "work.a", OK);

        eventually(() -> assertThat(taken.size() + effects.handled().size()).isEqualTo(202));
        Patience.await().atMost(ofSeconds(60)).until(() -> losing.copyBytes() == 0);
        losing.assertNoAlarm();
        assertThat(losing.service().waybill(taken.get(0)).at("/notWatched")).contains("not Waybill's");
    }

    @Test
    void aQueueThatNoInstanceHasConsumedForTheRetentionLeavesTheSet() {
        Service consumer = rig.start(Rig.work());
        new Losing(rig, consumer).fill(ids("m", 5), OK);
        eventually(() -> assertThat(rig.keys()).contains("routes", "copies"));
        consumer.close();

        Losing losing = new Losing(rig, rig.unset("spring.main.sources").start("retention: 2s\n" + Rig.work()));

        losing.awaitNothingKept();
        assertThat(losing.service().waybill("m-0").at("/notWatched")).contains("no instance has consumed");
    }

    /** The long form of a pause and of a backlog, with default settings. */
    @Test
    @Tag("nightly")
    void aMillionWaitForTenMinutesAndCostNoMoreToLookAtThanAHundredThousand() {
        RedisServer redis = rig.use(Servers.redis());
        Losing losing = new Losing(rig, rig.start(Rig.work("concurrency: 16")));
        long pausedAt = System.nanoTime();
        losing.fill(ids("early", 100_000), OK);
        double withFew = commandsOfALook(redis, losing.service());
        for (int part = 1; part < 10; part++) {
            losing.fill(ids("part" + part, 100_000), OK);
        }
        double withMany = commandsOfALook(redis, losing.service());
        System.out.printf("Commands of a look: %.1f with 100,000 waiting, %.1f with a million%n", withFew, withMany);
        assertThat(withMany).isEqualTo(withFew);
        steadily(Duration.ofMinutes(10).minusNanos(System.nanoTime() - pausedAt), losing::assertNoAlarm);

        losing.resume();

        Patience.await()
                .atMost(Duration.ofMinutes(40))
                .pollInterval(ofSeconds(2))
                .until(() -> losing.copyBytes() == 0);
        losing.assertNoAlarm();
    }

    /** The least of several, since other schedules' commands may fall into one. */
    private static double commandsOfALook(RedisServer redis, Service service) {
        return IntStream.range(0, 30)
                .mapToDouble(unused -> {
                    double before = redis.info("total_commands_processed");
                    service.bean(MissingMessages.class).look();
                    return redis.info("total_commands_processed") - before;
                })
                .min()
                .orElseThrow();
    }

    private static Submission urgent(String id, String payload) {
        return new Submission(
                new Message(
                        "waybill",
                        "work.a",
                        Amqp.withId(id).builder().priority(9).build(),
                        payload.getBytes(UTF_8)),
                Duration.ZERO,
                Instant.EPOCH,
                null);
    }
}
