package dev.waybill.deadletter;

import static dev.waybill.rig.Amqp.withId;
import static dev.waybill.rig.Api.ids;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Delivery;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Samples;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Promise 6, for seeded messages from another publisher. */
class BytesKeptIT {
    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void bodyPropertiesAndTypedHeadersOutliveARetryDeadLetteringAndAReplay() {
        Receiver receiver = rig.receiver();
        receiver.answer(call -> 500);
        Service service =
                rig.start("queues: [" + Rig.queue("work", receiver.setting(), "requeues: 1", "retry-delays: [50ms]")
                        + ", {name: witness, bindings: [{exchange: waybill, routing-key: '#'}]}]");
        Tap witness = rig.amqp().tap("witness");
        Random random = new Random(6);
        List<String> ids = ids("m", 100);
        ids.forEach(id -> rig.amqp()
                .publish("work.a", Samples.properties(random).messageId(id).build(), Samples.bytes(random, 2000)));
        rig.amqp()
                .publish(
                        "work.a",
                        withId("acting")
                                .builder()
                                .userId("guest")
                                .expiration("600000")
                                .headers(Map.of("CC", List.of("elsewhere")))
                                .build(),
                        new byte[0]);
        service.awaitDeadLetters(101);

        service.pause("work");
        service.post("/api/replays", "{\"source\": \"dead-letters\"}").is(202);

        Tap replayed = rig.amqp().tap("work");
        for (String id : ids) {
            Delivery original = witness.awaitOne(id);
            Delivery copy = replayed.awaitOne(id);
            assertThat(copy.getBody()).isEqualTo(original.getBody());
            assertThat(own(copy.getProperties()))
                    .usingRecursiveComparison()
                    .withStrictTypeChecking()
                    .isEqualTo(own(original.getProperties()));
        }
        BasicProperties acting = replayed.awaitOne("acting").getProperties();
        assertThat(Stream.of(
                        acting.getUserId(),
                        acting.getExpiration(),
                        acting.getHeaders().get("CC")))
                .containsOnlyNulls();
        assertThat(Stream.of("waybill-user-id", "waybill-expiration", "waybill-cc")
                        .map(name -> String.valueOf(acting.getHeaders().get(name))))
                .containsExactly("guest", "600000", "[elsewhere]");
    }

    private static BasicProperties own(BasicProperties properties) {
        Map<String, Object> headers = new HashMap<>(requireNonNullElse(properties.getHeaders(), Map.of()));
        headers.keySet()
                .removeIf(
                        name -> name.matches(
                                "waybill-(queue|exchange|routing-key|attempts|generation|publish)|x-(delivery|acquired)-count|spring_.*_correlation"));
        return properties.builder().headers(headers).build();
    }
}
