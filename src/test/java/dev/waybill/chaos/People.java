package dev.waybill.chaos;

import com.rabbitmq.client.Channel;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.rig.Tricklers;
import dev.waybill.servers.RabbitServer;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.function.ThrowingConsumer;

/** The faults that people cause. Each method says whether its fault had anything to hit. */
record People(Site site) {
    private static final int TRICKLERS = 400;

    /** Restarts the instance with another publish mode, concurrency, and schedule of retries. */
    boolean changeSettings(int instance, Random random) {
        site.instances.get(instance).stop();
        site.writeSettings(instance, Site.Tuning.random(random));
        site.instances.get(instance).start();
        return true;
    }

    boolean trickle(ServiceProcess service, Runnable hold) {
        try (Tricklers callers = new Tricklers(service.port(), TRICKLERS)) {
            hold.run();
            service.get("/actuator/health/liveness").is(200);
            return true;
        }
    }

    /** Two queues share the webhook's key, so a message that is sent while only one of them is bound again shows. */
    boolean deleteExchange(RabbitServer node, Runnable hold) {
        return administer(node, channel -> channel.exchangeDelete("waybill"), hold);
    }

    /** The listener's, which is the only one for its key, so the broker returns the messages. */
    boolean deleteBinding(RabbitServer node, Runnable hold) {
        return administer(
                node, channel -> channel.queueUnbind(Site.LISTENER_QUEUE, "waybill", Site.LISTENER_QUEUE), hold);
    }

    boolean pause(Random random, Runnable hold) {
        return whilePaused(someQueue(random), () -> {
            hold.run();
            return true;
        });
    }

    static String someQueue(Random random) {
        return List.of(Site.LISTENER_QUEUE, Site.WEBHOOK_QUEUE, Site.ORDERED_QUEUE, Site.ORDERED_WEBHOOK_QUEUE)
                .get(random.nextInt(4));
    }

    <T> T whilePaused(String queue, Supplier<T> work) {
        insist(api -> api.post("/api/queues/" + queue + "/pause"));
        T result = work.get();
        insist(api -> api.post("/api/queues/" + queue + "/resume"));
        return result;
    }

    /** They all fail again, so each must end where it was. */
    boolean replayAll(Runnable hold) {
        long matched = Stream.of("dead-letters", "parked")
                .map(source -> insist(api -> api.post(
                        "/api/replays",
                        "{\"source\": \"" + source + "\", \"perSecond\": " + (site.large ? 500 : 10) + "}")))
                .mapToLong(replay -> Long.parseLong(replay.at("/matched")))
                .sum();
        hold.run();
        return matched > 0;
    }

    private static boolean administer(RabbitServer node, ThrowingConsumer<Channel> action, Runnable hold) {
        try (Amqp amqp = new Amqp(node, "/")) {
            amqp.run(action);
        }
        hold.run();
        return true;
    }

    /** Calls the instances in turn until one agrees, since other faults go on meanwhile. */
    Answer insist(Function<Api, Answer> call) {
        for (int turn = 0; turn < 1000; turn++) {
            try {
                Answer answer = call.apply(site.instances.get(turn % Site.INSTANCES));
                if (answer.status() / 100 == 2) {
                    return answer;
                }
                answer.is(503);
            } catch (IllegalStateException noAnswer) {
                // That instance is down.
            }
            Clock.pause(200);
        }
        throw new AssertionError("no instance took the operator's call");
    }
}
