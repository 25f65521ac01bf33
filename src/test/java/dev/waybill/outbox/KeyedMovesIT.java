package dev.waybill.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.message.Verdict;
import dev.waybill.outbox.OutboxStore.LeasedMessage;
import dev.waybill.redis.Store;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeded interleavings of moves on a real Redis, held against a model of each ordering key's line in the outbox. */
class KeyedMovesIT {
    private static final int CAP = 3;
    private static final List<String> KEYS = List.of("a", "b", "c");

    private static final class Modelled {
        final String id;
        int failures;
        LeasedMessage lease;

        Modelled(String id) {
            this.id = id;
        }

        boolean isParked() {
            return failures == CAP;
        }
    }

    @AutoClose
    private final Rig rig = new Rig();

    private final Map<String, Deque<Modelled>> lines = new TreeMap<>();

    /** Every lease that there has been. A verdict can come at any time, however late. */
    private final List<LeasedMessage> leases = new ArrayList<>();

    private Service service;

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 3"})
    void onlyTheFirstOfAKeyIsEverSentWhateverTheOrderOfMoves(long seed, int partitions) {
        // With no broker, the relay claims nothing, so each move here is the test's own.
        rig.brokerProxy().refuse();
        service = rig.startUnready(Rig.work() + "outbox: {lease: 10m, partitions: " + partitions + "}");
        KEYS.forEach(key -> lines.put(key, new ArrayDeque<>()));
        Random random = new Random(seed);
        Set<String> seen = new TreeSet<>();

        for (int step = 0; step < 400 || lines.values().stream().anyMatch(line -> !line.isEmpty()); step++) {
            String key = KEYS.get(random.nextInt(KEYS.size()));
            Deque<Modelled> line = lines.get(key);
            int move = random.nextInt(20);
            if (move < 4 && step < 400) {
                accept(key, "m-" + step);
            } else if (move < 17 && !leases.isEmpty()) {
                boolean current = random.nextInt(4) > 0 && !line.isEmpty() && line.element().lease != null;
                judge(
                        current ? line.element().lease : leases.get(random.nextInt(leases.size())),
                        move < 7 ? Verdict.Kind.CONFIRMED : move < 16 ? Verdict.Kind.NACKED : Verdict.Kind.OUTAGE);
            } else if (!line.isEmpty()) {
                seen.add(operate(line, random.nextInt(4) > 0 ? line.element() : line.getLast(), move < 19));
            }
            claimAndCompare("step " + step);
        }

        assertThat(seen).containsExactly("202", "204", "409");
        assertThat(service.awaitOutbox(0, 0).at("/bytes")).isEqualTo("0");
        assertThat(rig.keys()).noneMatch(key -> key.matches("(b|o|k):.*|due|blocked|order-totals"));
        assertThat(rig.listedAsUnfinished()).isEmpty();
    }

    private void accept(String key, String id) {
        Deque<Modelled> line = lines.get(key);
        Answer answer = service.publish(
                "{\"id\": \"%s\", \"routingKey\": \"a\", \"orderingKey\": \"%s\", \"payload\": 1}".formatted(id, key));
        assertThat(answer.is(202).at("/blockedBy")).isEqualTo(line.isEmpty() ? "" : line.element().id);
        line.add(new Modelled(id));
        if (id.endsWith("0")) {
            assertThat(rig.listedAsUnfinished()).contains(id);
        }
    }

    private void judge(LeasedMessage lease, Verdict.Kind kind) {
        service.bean(Relay.class).record(lease, new Verdict(kind, "")).join();
        for (Deque<Modelled> line : lines.values()) {
            Modelled first = line.peek();
            if (first != null && first.id.equals(lease.id()) && kind == Verdict.Kind.CONFIRMED) {
                line.remove();
            } else if (first != null && lease.equals(first.lease)) {
                first.failures += kind == Verdict.Kind.NACKED ? 1 : 0;
                first.lease = null;
            }
        }
    }

    /** Returns the status. */
    private String operate(Deque<Modelled> line, Modelled message, boolean replay) {
        int status = !message.isParked() ? 409 : replay ? 202 : 204;
        (replay
                        ? service.post("/api/messages/" + message.id + "/replay")
                        : service.delete("/api/messages/" + message.id))
                .is(status);
        if (status == 202) {
            message.failures = 0;
        } else if (status == 204) {
            line.remove(message);
        }
        return "" + status;
    }

    private void claimAndCompare(String when) {
        Map<String, Modelled> due = new HashMap<>();
        List<String> blocked = new ArrayList<>();
        lines.forEach((key, line) -> {
            Modelled first = line.peek();
            if (first != null && first.isParked()) {
                blocked.add(key + " " + first.id + " " + (line.size() - 1));
            } else if (first != null && first.lease == null) {
                due.put(first.id, first);
            }
            Answer listed = service.get("/api/messages?limit=500&orderingKey=" + key);
            assertThat(listed.each("/items", "/id"))
                    .as(when)
                    .isEqualTo(line.stream().map(message -> message.id).toList());
            assertThat(listed.each("/items", "/blockedBy").stream().skip(1)).allMatch(id -> id.equals(first.id));
        });
        assertThat(service.get("/api/blocked-keys")
                        .json()
                        .path("items")
                        .valueStream()
                        .map(key -> key.path("orderingKey").asString() + " "
                                + key.path("blockedBy").asString() + " " + key.path("waiting")))
                .as(when)
                .containsExactlyInAnyOrderElementsOf(blocked);

        List<LeasedMessage> claimed = claimAll(due.keySet());
        assertThat(claimed).as(when).extracting(LeasedMessage::id).containsExactlyInAnyOrderElementsOf(due.keySet());
        claimed.forEach(lease -> due.get(lease.id()).lease = lease);
        leases.addAll(claimed);
    }

    private List<LeasedMessage> claimAll(Set<String> backingOff) {
        Store store = service.bean(Store.class);
        List<LeasedMessage> claimed = new ArrayList<>();
        for (int partition = 0; partition < store.partitions().count(); partition++) {
            for (String id : backingOff) {
                rig.redis().call("ZADD", "%s:{%d}:due".formatted(rig.name(), partition), "XX", 0, id);
            }
            claimed.addAll(service.bean(OutboxStore.class).claim(partition, 100, 100_000));
        }
        return claimed;
    }
}
