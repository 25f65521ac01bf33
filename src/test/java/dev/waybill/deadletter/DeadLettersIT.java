package dev.waybill.deadletter;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static dev.waybill.rig.ScriptedListener.FAIL;
import static dev.waybill.rig.ScriptedListener.REJECT;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Effects;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Collecting, browsing, replaying and discarding. */
class DeadLettersIT {
    private static final String ONE_ATTEMPT = Rig.work("requeues: 0", "retry-delays: []");

    @AutoClose
    private final Rig rig = new Rig();

    private final Effects effects = rig.effects();

    @Test
    void browsingChangesNothingAndFiltersAndCursorsFindEach() {
        Service service = rig.listening().start(ONE_ATTEMPT + "outbox: {partitions: 3}");
        service.publishAll(ids("failed", 12), "work.a", FAIL);
        service.awaitDeadLetters(12);
        String between = service.get("/api/dead-letters").at("/items/11/deadAt");
        service.publishAll(ids("rejected", 5), "work.b", REJECT);
        List<String> keys = service.awaitDeadLetters(17);
        String page = service.get("/api/dead-letters").text();

        for (int i = 0; i < 50; i++) {
            assertThat(service.get("/api/dead-letters").text()).isEqualTo(page);
            assertThat(service.get("/api/dead-letters/" + keys.get(0) + "/payload")
                            .text())
                    .isEqualTo("{\"act\":\"fail\"}");
        }

        assertThat(effects.runs()).hasSize(17);
        assertThat(keysUnder(service, "")).isEqualTo(keys);
        assertThat(keysUnder(service, "queue=work")).isEqualTo(keys);
        assertThat(keysUnder(service, "queue=other")).isEmpty();
        assertThat(keysUnder(service, "routingKey=work.b")).isEqualTo(keys.subList(12, 17));
        assertThat(keysUnder(service, "error=SCRIPTED")).isEqualTo(keys.subList(0, 12));
        assertThat(keysUnder(service, "error=rejected&routingKey=work.a")).isEmpty();
        assertThat(keysUnder(service, "until=" + between)).isEqualTo(keys.subList(0, 12));
        assertThat(keysUnder(service, "since=" + Instant.parse(between).plusMillis(1)))
                .isEqualTo(keys.subList(12, 17));
        assertThat(service.get("/api/dead-letters/" + keys.get(0)).at("/properties/contentType"))
                .isEqualTo(Api.JSON);
        assertThat(service.get("/api/queues").at("/items/0/deadLetters")).isEqualTo("17");
    }

    @Test
    void eachReplayGivesAFreshBudgetAndADiscardIsFinal() {
        Service service = rig.listening().start(Rig.work("requeues: 1", "retry-delays: [50ms]"));
        service.publishAll(List.of("m", "unwanted"), "work.a", FAIL);
        service.awaitDeadLetters(2);
        String unwanted = service.waybill("unwanted").at("/deliveries/0/deadLetterKey");
        service.delete("/api/dead-letters/" + unwanted).is(204);
        service.post("/api/dead-letters/" + unwanted + "/replay").isProblem(404, unwanted);
        assertThat(service.waybill("unwanted").at("/deliveries/0/state")).isEqualTo("discarded");

        for (int round = 1; round <= 5; round++) {
            service.post("/api/dead-letters/" + service.awaitDeadLetters(1).get(0) + "/replay")
                    .is(202);
            effects.awaitRuns("m", 3 + 3 * round);
        }
        String key = service.awaitDeadLetters(1).get(0);
        effects.mend();
        service.post("/api/dead-letters/" + key + "/replay").is(202);

        service.awaitDelivery("m", "handled");
        service.awaitDeadLetters(0);
        assertThat(effects.runsOf("m")).isEqualTo(19);
        assertThat(rig.keys()).noneMatch(name -> name.matches("lb?:.*|dead.*"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whileTheNextQueueIsUnavailableNothingLoopsAndNothingIsLost(boolean retryQueue) {
        String broken = retryQueue ? "work.retry.100ms" : rig.name() + ".dead-letters";
        rig.amqp().declare(broken, Map.of());
        Service service = rig.listening()
                .startUnready(Rig.work("requeues: 0", "retry-delays: " + (retryQueue ? "[100ms]" : "[]")));

        service.publishAll(ids("m", 100), "work.a", FAIL);
        eventually(() -> assertThat(effects.runs()).hasSize(100));
        steadily(ofSeconds(2), () -> assertThat(effects.runs()).hasSize(100));
        assertThat(rig.amqp().depth(broken)).isZero();
        rig.amqp().delete(broken);

        service.awaitDeadLetters(100);
        assertThat(effects.runs()).hasSize(retryQueue ? 200 : 100);
    }

    @Test
    void atItsCapTheStoreLeavesThemOnTheBroker() {
        Service service = rig.listening().start(ONE_ATTEMPT + "dead-letters: {max-bytes: 3KB}");

        service.publishAll(ids("m", 5), "work.a", FAIL);

        service.awaitValue("/api/dead-letters", "/uncollected", "2");
        service.awaitDeadLetters(3)
                .forEach(key -> service.delete("/api/dead-letters/" + key).is(204));
        service.awaitDeadLetters(2);
        service.awaitValue("/api/dead-letters", "/uncollected", "0");
    }

    @Test
    void somebodyElsesClassicQueueWithNoDeadLetterExchangeStillGivesADeadLetter() {
        rig.amqp().declare("work", Map.of("x-queue-type", "classic"));
        Receiver receiver = rig.receiver();
        receiver.answer(call -> 500);
        Service service =
                rig.start(Rig.work("declare: false", receiver.setting(), "requeues: 1", "retry-delays: [50ms]"));

        service.publish("m", "work.a", "1");
        String key = service.awaitDeadLetters(1).get(0);
        assertThat(service.get("/api/dead-letters/" + key).at("/error/detail")).contains("500");
        receiver.answer(call -> 200);
        service.post("/api/dead-letters/" + key + "/replay").is(202);

        service.awaitDelivery("m", "handled");
        assertThat(receiver.calls())
                .hasSize(4)
                .extracting(call -> call.header("waybill-routing-key"))
                .containsOnly("work.a");
    }

    private static List<String> keysUnder(Service service, String filters) {
        List<String> keys = new ArrayList<>();
        String cursor = "";
        do {
            Answer page = service.get(
                            "/api/dead-letters?limit=5&cursor=" + cursor + (filters.isEmpty() ? "" : "&" + filters))
                    .is(200);
            keys.addAll(page.each("/items", "/key"));
            cursor = page.at("/next");
        } while (!cursor.isEmpty());
        return keys;
    }
}
