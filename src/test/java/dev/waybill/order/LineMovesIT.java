package dev.waybill.order;

import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Seeded failures, replays and discards at an ordered queue, held against a model of each key's line. */
class LineMovesIT {
    private static final List<String> KEYS = List.of("a", "b", "c", "d");

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void aMessageRunsOnlyWhenAllBeforeItAreHandledOrDiscarded() {
        Receiver receiver = rig.receiver();
        Service service = rig.start(Rig.work("ordered: true, requeues: 1, retry-delays: [1ms]", receiver.setting())
                + "outbox: {partitions: 2}");
        Map<String, Deque<String>> lines = new HashMap<>();
        KEYS.forEach(key -> lines.put(key, new ConcurrentLinkedDeque<>()));
        Map<String, Integer> failuresLeft = new ConcurrentHashMap<>();
        List<String> outOfTurn = new CopyOnWriteArrayList<>();
        receiver.answer(call -> {
            Deque<String> line = lines.get(call.header("waybill-ordering-key"));
            if (!call.id().equals(line.peek())) {
                outOfTurn.add(call.id());
            }
            return failuresLeft.merge(call.id(), -1, Integer::sum) < 0 && line.remove(call.id()) ? 204 : 500;
        });
        Random random = new Random(3);
        int[] operated = new int[2];

        for (String id : Api.ids("m", 120)) {
            String key = KEYS.get(random.nextInt(KEYS.size()));
            failuresLeft.put(id, random.nextInt(3) == 0 ? random.nextInt(8) : 0);
            lines.get(key).add(id);
            service.publish(Keyed.message(id, "work.a", key, "1")).is(202);
            if (random.nextInt(3) == 0) {
                freeBlockedKeys(service, lines, operated);
            }
        }
        eventually(() -> {
            freeBlockedKeys(service, lines, operated);
            assertThat(lines.values()).allMatch(Deque::isEmpty);
        });

        assertThat(outOfTurn).isEmpty();
        assertThat(IntStream.of(operated)).as("discards and replays").allMatch(count -> count > 3);
        Keyed.awaitNothingKeptForAnyKey(rig);
    }

    private static void freeBlockedKeys(Service service, Map<String, Deque<String>> lines, int[] operated) {
        for (JsonNode blocked : service.get("/api/blocked-keys").json().path("items")) {
            Deque<String> line = lines.get(blocked.path("orderingKey").asString());
            String letter = "/api/dead-letters/" + blocked.path("deadLetterKey").asString();
            assertThat(blocked.path("blockedBy").asString()).isEqualTo(line.peek());
            int move = Math.floorMod(line.element().hashCode(), 2);
            operated[move]++;
            if (move == 0) {
                line.remove();
                service.delete(letter).is(204);
            } else {
                service.post(letter + "/replay").is(202);
            }
        }
    }
}
