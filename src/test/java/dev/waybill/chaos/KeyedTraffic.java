package dev.waybill.chaos;

import dev.waybill.rig.Amqp;
import dev.waybill.rig.Api;
import dev.waybill.servers.Unchecked;
import java.nio.file.Files;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.databind.JsonNode;

/**
 * Messages with ordering keys, and the operator who frees the keys that they block. An id is {@code <key>.<number>}, and
 * a key's numbers rise in the order in which its one publisher sends them. All must end up handled.
 */
final class KeyedTraffic implements AutoCloseable {
    private static final int KEYS = 40;
    private static final String UNBOUND = "unbound.";

    private final Site site;
    private final Thread operator = new Thread(this::operate, "operator");
    private volatile boolean closed;

    /** How many blocked keys the operator has freed. */
    final AtomicLong freed = new AtomicLong();

    KeyedTraffic(Site site) {
        this.site = site;
        operator.setDaemon(true);
        operator.start();
    }

    /** Some fail up to four times. With {@code blocking}, a few become dead letters, and with {@code parking} a few are parked, until the operator acts. */
    static Traffic.Draft draft(int number, Random random, boolean blocking, boolean parking) {
        int lot = random.nextInt(1000);
        int key = random.nextInt(KEYS);
        String id = "key%d.%d".formatted(key, number);
        String queue = key % 4 == 0 ? Site.ORDERED_WEBHOOK_QUEUE : Site.ORDERED_QUEUE;
        int fails = blocking && lot < 3 ? Handler.UNTIL_MENDED : lot < 50 ? 1 + random.nextInt(4) : 0;
        boolean unroutable = parking && lot > 997 && queue.equals(Site.ORDERED_QUEUE);
        return new Traffic.Draft(
                id, History.Kind.GOOD, queue, unroutable ? UNBOUND + id : queue, "{\"fails\":%d}".formatted(fails), 0);
    }

    /** Null for a message that has none. */
    static String keyOf(String id) {
        return id.matches("key\\d+\\.\\d+") ? id.substring(0, id.indexOf('.')) : null;
    }

    static int numberOf(String id) {
        return Integer.parseInt(id.substring(id.indexOf('.') + 1));
    }

    @Override
    public void close() {
        closed = true;
    }

    private void operate() {
        for (int turn = 0; !closed; turn++) {
            Clock.pause(500);
            Api api = site.instances.get(turn % Site.INSTANCES);
            try {
                api.get("/api/blocked-keys").json().path("items").forEach(key -> free(key, api));
            } catch (IllegalStateException serverIsDown) {
                // The key is still blocked at the next look.
            }
        }
    }

    private void free(JsonNode key, Api api) {
        String id = key.path("blockedBy").asString();
        String route = "/api/messages/" + id;
        if (key.path("queue").isNull()) {
            try (Amqp amqp = new Amqp(site.brokers.get(0), "/")) {
                amqp.bind(Site.ORDERED_QUEUE, UNBOUND + id);
            }
        } else {
            Unchecked.call(() -> Files.writeString(Handler.mendedSwitch(site.folder, id), ""));
            route = "/api/dead-letters/" + key.path("deadLetterKey").asString();
        }
        freed.addAndGet(api.post(route + "/replay").status() == 202 ? 1 : 0);
    }
}
