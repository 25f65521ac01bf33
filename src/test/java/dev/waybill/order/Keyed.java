package dev.waybill.order;

import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import java.util.List;

/** Steps that the tests of order share. */
final class Keyed {
    private Keyed() {}

    static String message(String id, String routingKey, String key, String payload) {
        return "{\"id\": \"%s\", \"routingKey\": \"%s\", \"orderingKey\": \"%s\", \"payload\": %s}"
                .formatted(id, routingKey, key, payload);
    }

    /** Publishes {@code <key>-0} and so on, in batches, and returns the ids. */
    static List<String> publish(Api api, String routingKey, String key, int count, String payload) {
        List<String> ids = Api.ids(key, count);
        for (int from = 0; from < count; from += 500) {
            batch(
                            api,
                            ids.stream()
                                    .skip(from)
                                    .limit(500)
                                    .map(id -> message(id, routingKey, key, payload))
                                    .toArray(String[]::new))
                    .is(200);
        }
        return ids;
    }

    static Answer batch(Api api, String... messages) {
        return api.post("/api/batches", "[" + String.join(",", messages) + "]");
    }

    /** The ids that start with the key, in the order in which the receiver was called with them. */
    static List<String> calls(Receiver receiver, String key) {
        return receiver.calls().stream()
                .map(Receiver.Call::id)
                .filter(id -> id != null && id.startsWith(key + "-"))
                .toList();
    }

    static void awaitCalls(Receiver receiver, String key, List<String> ids) {
        eventually(() -> assertThat(calls(receiver, key)).isEqualTo(ids));
    }

    static void awaitNothingKeptForAnyKey(Rig rig) {
        eventually(
                () -> assertThat(rig.keys()).noneMatch(key -> key.matches("(o|q|w|k|turns):.*|blocked|order-totals")));
        eventually(() -> assertThat(rig.listedAsUnfinished()).isEmpty());
    }
}
