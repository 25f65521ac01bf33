package dev.waybill.chaos;

import com.rabbitmq.client.GetResponse;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Api;
import dev.waybill.rig.Management;
import dev.waybill.servers.RabbitServer;
import java.time.Instant;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The faults by which a queue loses messages that it has confirmed. A pause first gives it some to lose. */
record BrokerLosses(Site site, People people, RabbitServer node) {
    private static final int PATIENCE_MILLIS = 15_000;

    /** Says whether the fault had anything to hit. */
    boolean cause(Fault fault, Random random, Runnable hold) {
        String queue = People.someQueue(random);
        try (Amqp amqp = new Amqp(node, "/")) {
            return switch (fault) {
                case QUEUE_PURGED ->
                    withBacklog(
                            queue,
                            () -> amqp.ask(channel -> channel.queuePurge(queue).getMessageCount() > 0));
                case QUEUE_DELETED ->
                    withBacklog(
                            queue,
                            () -> amqp.ask(channel -> channel.queueDelete(queue).getMessageCount() > 0));
                case BROKER_WIPED -> withBacklog(queue, this::wipe);
                case TTL_POLICY -> people.whilePaused(queue, () -> expire(queue, hold));
                case MESSAGE_BORROWED -> borrow(amqp);
                default -> {
                    amqp.run(channel -> channel.queueUnbind(Site.WEBHOOK_QUEUE, "waybill", Site.WEBHOOK_QUEUE));
                    hold.run();
                    yield true;
                }
            };
        }
    }

    private boolean withBacklog(String queue, BooleanSupplier loss) {
        return people.whilePaused(queue, () -> {
            Clock.pause(1500);
            return loss.getAsBoolean();
        });
    }

    private boolean wipe() {
        Stream.of("stop_app", "reset", "start_app").forEach(node::ctl);
        return true;
    }

    /** What expires goes to the dead-letter queue, and may expire there too. */
    private boolean expire(String queue, Runnable hold) {
        Management management = new Management(node);
        management.policy("%2F", queue, "{\"message-ttl\": 100}");
        management.policy("%2F", "waybill.dead-letters", "{\"message-ttl\": 0}");
        hold.run();
        Stream.of(queue, "waybill.dead-letters").forEach(name -> management.delete("policies/%2F/" + name));
        return true;
    }

    /** Takes a message out, and puts it back once it is missed. That is a false alarm. */
    private boolean borrow(Amqp amqp) {
        GetResponse taken = people.whilePaused(Site.LISTENER_QUEUE, () -> {
            Clock.pause(1500);
            return amqp.ask(channel -> channel.basicGet(Site.LISTENER_QUEUE, true));
        });
        if (taken == null) {
            return false;
        }
        String letters = "/api/dead-letters?id=" + taken.getProps().getMessageId();
        BooleanSupplier isMissed =
                () -> people.insist(api -> api.get(letters)).text().contains("\"missing\"");
        site.operatorWaits = true;
        boolean missed = comesTrue(isMissed);
        amqp.run(channel -> channel.basicPublish(
                taken.getEnvelope().getExchange(),
                taken.getEnvelope().getRoutingKey(),
                taken.getProps(),
                taken.getBody()));
        comesTrue(() -> !isMissed.getAsBoolean());
        site.operatorWaits = false;
        return missed;
    }

    /** Other faults go on meanwhile, and may keep it from that. */
    private static boolean comesTrue(BooleanSupplier condition) {
        for (long end = System.currentTimeMillis() + PATIENCE_MILLIS;
                System.currentTimeMillis() < end;
                Clock.pause(200)) {
            if (condition.getAsBoolean()) {
                return true;
            }
        }
        return false;
    }

    /** Replays what is missing or has expired. */
    static final class Operator implements AutoCloseable {
        private volatile boolean closed;

        Operator(Site site) {
            Stream.of("missing", "timeout").forEach(error -> {
                Thread thread = new Thread(() -> replay(site, error), "operator-" + error);
                thread.setDaemon(true);
                thread.start();
            });
        }

        @Override
        public void close() {
            closed = true;
        }

        private void replay(Site site, String error) {
            Instant since = Instant.EPOCH;
            String running = "";
            for (int turn = 0; !closed; turn++) {
                Clock.pause(1000);
                Instant until = Instant.ofEpochMilli(System.currentTimeMillis() - 2000);
                String job =
                        "{\"source\": \"dead-letters\", \"code\": \"%s\", \"since\": \"%s\", \"until\": \"%s\", \"perSecond\": 5000"
                                .formatted(error, since, until);
                Api api = site.instances.get(turn % Site.INSTANCES);
                try {
                    if (!running.isEmpty()
                            && !api.get("/api/replays/" + running).at("/state").equals("done")) {
                        continue;
                    }
                    running = "";
                    String matched = api.post("/api/replays", job + ", \"dryRun\": true}")
                            .at("/matched");
                    if (matched.equals("0")) {
                        since = until;
                    } else if (!matched.isEmpty() && !site.operatorWaits) {
                        running = api.post("/api/replays", job + "}").at("/id");
                    }
                } catch (IllegalStateException serverIsDown) {
                    // They are still there at the next look.
                }
            }
        }
    }
}
