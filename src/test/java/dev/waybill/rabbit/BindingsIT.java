package dev.waybill.rabbit;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.await;
import static dev.waybill.rig.Patience.eventually;
import static java.time.Duration.ofMillis;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Bindings that are typed, deleted, half made, or no longer configured. */
@Execution(ExecutionMode.CONCURRENT)
class BindingsIT {
    private static final String HEADERS = """
            exchanges: [{name: waybill, type: headers}]
            publish: {max-attempts: 1}
            queues:
              - name: work
                retry-delays: []
                bindings:
                  - {exchange: waybill, arguments: {zip: '12345', app.share: 0.5, big: 12345678901}}
                  - {exchange: waybill, arguments: {x-match: any, level: '3', quiet: 'false'}}
            """;
    private static final String TYPED_BINDING = "      - {exchange: waybill, arguments: {version: 2, urgent: true}}";
    private static final String TYPED = "\"version\": 2, \"urgent\": true";
    private static final String AS_TEXT = "\"version\": \"2\", \"urgent\": \"true\"";
    private static final List<String> MANY_KEYS = ids("key", 200);

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void noMessageMissesAQueueWhileItsExchangeIsMadeAnewByAnyInstance() {
        Service aware = rig.start(slowToBind());
        Service unaware = rig.start(slowToBind());
        Tap first = rig.amqp().tap("work");
        Tap second = rig.amqp().tap("second");

        for (String round : ids("round", 3)) {
            // Nothing is under way at the deletion, during which the broker itself may route to one queue alone.
            deleteExchangeAndAwaitItsReturn(aware, round);
            List<String> sent = new ArrayList<>(List.of(round));
            for (String id : ids(round, 10)) {
                unaware.publish(id, "work.a", "1");
                sent.add(id);
            }

            aware.awaitOutbox(0, 0);
            first.awaitAll(sent);
            second.awaitAll(sent);
        }
    }

    @Test
    void everyBindingRoutesAfterItsExchangeWasDeletedInTheMiddleOfABind() {
        Service service = rig.start(slowToBind());
        Tap second = rig.amqp().tap("second");

        // The second deletion comes while the first is mended, and more often than not falls into a bind.
        for (String round : ids("round", 3)) {
            deleteExchangeAndAwaitItsReturn(service, round + "-first");
            deleteExchangeAndAwaitItsReturn(service, round + "-second");
            MANY_KEYS.forEach(key -> service.publish(round + key, key, "1"));

            second.awaitAll(MANY_KEYS.stream().map(key -> round + key).toList());
        }
    }

    @Test
    void aDeletedBindingOrExchangeSpendsNoAttempt() {
        Service service = rig.start(Rig.work() + "publish: {max-attempts: 1}");

        rig.amqp().run(channel -> channel.queueUnbind("work", "waybill", "work.#"));
        service.publish("unbound", "work.a", "1");
        service.awaitState("unbound", "confirmed");
        rig.amqp().run(channel -> channel.exchangeDelete("waybill"));
        service.publish("deleted", "work.a", "1");
        service.awaitState("deleted", "confirmed");

        rig.amqp().tap("work").awaitAll(List.of("unbound", "deleted"));
    }

    @Test
    void anExchangeThatWasMadeAgainWithAnotherTypeIsNamed() {
        Service service = rig.start(Rig.work());

        // A pass may come between the two calls and make it as configured, so that the second is refused.
        await().ignoreExceptions()
                .until(() -> rig.amqp().ask(channel -> {
                    channel.exchangeDelete("waybill");
                    return channel.exchangeDeclare("waybill", "direct", true) != null;
                }));

        service.awaitAnswer(
                "/actuator/health",
                health -> assertThat(health.at("/components/rabbit/details/exchange waybill"))
                        .contains("direct"));
    }

    @Test
    void anotherOwnersExchangeCountsAsHalfBoundFromWhenItIsMissedUntilItIsBound() {
        Service service = rig.startUnready("exchanges: [{name: waybill, declare: false}]\n" + Rig.work());
        String meta = rig.name() + ":{0}:meta";
        eventually(() -> assertThat(rig.redis().call("HGET", meta, "rebuilt:waybill"))
                .asString()
                .startsWith("under way"));

        rig.amqp().run(channel -> channel.exchangeDeclare("waybill", "topic", true));
        service.awaitTopology();
        service.publish("m", "work.a", "1");

        service.awaitState("m", "confirmed");
    }

    @Test
    void aRebuildThatADeadInstanceLeftUnfinishedIsEndedByAnother() {
        Service service = rig.start(Rig.work());
        rig.redis().call("HSET", rig.name() + ":{0}:meta", "rebuilt:waybill", "under way token");

        service.publish("m", "work.a", "1");

        service.awaitState("m", "confirmed");
        assertThat(rig.redis().call("HGET", rig.name() + ":{0}:meta", "rebuilt:waybill"))
                .isEqualTo("2");
    }

    @Test
    void aHeadersExchangeMatchesNumbersAndBooleans() {
        Service service = rig.start(HEADERS + TYPED_BINDING);

        assertThat(Stream.of(
                                TYPED,
                                AS_TEXT,
                                "\"zip\": \"12345\", \"app.share\": 0.5, \"big\": 12345678901",
                                "\"level\": 3",
                                "\"quiet\": false")
                        .map(headers -> stateOf(service, headers)))
                .containsOnly("confirmed");
        assertThat(stateOf(service, "\"version\": 3, \"urgent\": true")).isEqualTo("parked");
    }

    @Test
    void aBindingThatLeftTheSettingsIsNamedUntilItIsRemoved() {
        Service before = rig.start(HEADERS + TYPED_BINDING);
        assertThat(stateOf(before, AS_TEXT)).isEqualTo("confirmed");
        before.close();

        Service after = rig.start(HEADERS);
        Answer overview = after.awaitAnswer(
                "/api/overview",
                answer -> assertThat(answer.each("/findings", "/problem"))
                        .filteredOn(problem -> problem.contains("no longer in the settings"))
                        .hasSize(2)
                        .allMatch(problem -> problem.contains("queue work") && problem.contains("urgent")));
        assertThat(stateOf(after, TYPED)).isEqualTo("confirmed");
        for (String cure : overview.each("/findings", "/cure")) {
            if (cure.contains("DELETE")) {
                String path = cure.replaceFirst(".*DELETE (\\S+)\\.", "/$1");
                eventually(() -> assertThat(Service.log()).contains(path.substring(1)));
                after.delete(path).is(204);
                after.delete(path).isProblem(404, "no binding");
            }
        }

        assertThat(Stream.of(TYPED, AS_TEXT).map(headers -> stateOf(after, headers)))
                .containsOnly("parked");
        assertThat(stateOf(after, "\"level\": 3")).isEqualTo("confirmed");
        assertThat(after.get("/api/overview").text()).doesNotContain("no longer in the settings");
    }

    /** The many bindings between those of the two queues stretch the time for which the exchange is half bound. */
    private static String slowToBind() {
        String many = MANY_KEYS.stream()
                .map(key -> "{exchange: waybill, routing-key: " + key + "}")
                .collect(joining(", "));
        return Rig.queues(
                Rig.queue("work", "retry-delays: []"),
                "{name: second, retry-delays: [], bindings: [" + many
                        + ", {exchange: waybill, routing-key: 'work.#'}]}");
    }

    /** The service learns of the deletion by sending a message with this id. */
    private void deleteExchangeAndAwaitItsReturn(Service service, String id) {
        rig.amqp().run(channel -> channel.exchangeDelete("waybill"));
        service.publish(id, "work.a", "1");
        await().pollInterval(ofMillis(10))
                .ignoreExceptions()
                .until(() -> rig.amqp().ask(channel -> channel.exchangeDeclarePassive("waybill")) != null);
    }

    private static String stateOf(Service service, String headers) {
        return service.with("Prefer", "wait=30")
                .publish("{\"routingKey\": \"\", \"payload\": 1, \"headers\": {" + headers + "}}")
                .at("/state");
    }
}
