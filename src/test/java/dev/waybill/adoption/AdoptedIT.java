package dev.waybill.adoption;

import static dev.waybill.rig.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.adoption.Legacy.Order;
import dev.waybill.client.WaybillTemplate;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;

/** The same application with {@code waybill.adopt}, and what it gains. */
class AdoptedIT extends LegacyBehaviour {

    AdoptedIT() {
        super("adopt: true\ndefaults: {requeues: 1, retry-delays: [300ms, 300ms, 300ms]}\n" + WEB);
    }

    @BeforeAll
    void awaitTheServers() {
        app.awaitValue("/actuator/health/waybill", "/status", "UP");
    }

    private MeterRegistry meters() {
        return app.bean(MeterRegistry.class);
    }

    @Test
    void theLogSaysWhatWasAdoptedAndWhatWasLeft() {
        assertThat(Service.log())
                .contains(
                        "Adopted serial for dev.waybill.adoption.LegacyListeners.inOrder: one at a time and in order, up to 5 attempts",
                        "Adopted retried for dev.waybill.adoption.LegacyListeners.alwaysFails: one at a time and in order, with its own retries",
                        "Left dev.waybill.adoption.LegacyListeners.inBatches on batched to Spring: it takes batches",
                        "to Spring: it listens to a queue that is anonymous",
                        "Adopted the sends of the template rabbitTemplate");
    }

    @Test
    void itsQueuesStayClassicAndOnlyAConcurrentOneWithNoDeadLetterExchangeGetsRetryQueues() {
        Answer queues = rig.management().get("queues/" + rig.name() + "?columns=name,type");
        assertThat(queues.json()
                        .valueStream()
                        .filter(queue -> queue.path("type").asString().equals("quorum"))
                        .map(queue -> queue.path("name").asString()))
                .containsOnly(rig.name() + ".dead-letters", "bound.retry.300ms");
        assertThat(app.get("/waybill/api/queues?limit=100").each("/items", "/name"))
                .contains("serial", "looping", "bound")
                .doesNotContain("batched");
        assertThat(meters().get("waybill.dead.letters")
                        .tag("queue", "bound")
                        .gauge()
                        .value())
                .isZero();
    }

    @Test
    void aRetryOnASerialQueueWaitsInPlaceAndOutlastsAPause() {
        Stream.of(1001, 1002, 1003).forEach(id -> send("serial", id, id == 1002 ? "bad" : "tea"));
        eventually(() -> assertThat(journal.of("serial")).containsSequence("1002", "1002"));
        app.post("/waybill/api/queues/serial/pause").is(200);
        app.awaitValue("/waybill/api/queues?queue=serial", "/items/0/consumers", "0");
        app.post("/waybill/api/queues/serial/resume").is(200);

        eventually(() -> assertThat(journal.of("serial"))
                .containsSequence("1001", "1002", "1002", "1002", "1002", "1002", "1003"));
    }

    @Test
    void whatSpringWouldDropIsADeadLetterThatCanBeReplayed() {
        rig.amqp().run(channel -> channel.basicPublish("", "answers", Amqp.withId("garbled"), "{".getBytes(UTF_8)));

        String key = app.awaitValue("/waybill/api/dead-letters?id=garbled", "/items/0/error/code", "unreadable")
                .at("/items/0/key");
        String copy = app.post("/waybill/api/dead-letters/" + key + "/replay", "{\"payload\": {\"order_id\": 9}}")
                .text();
        eventually(() -> assertThat(journal.of("answers")).as(copy).contains("9"));
        journal.of("answers").remove("9");
    }

    @Test
    void anUnreadableMessageLeavesTheRetryLoopAndIsKept() {
        rig.amqp().run(channel -> channel.basicPublish("shop", "looping.b", Amqp.withId("never"), "{".getBytes(UTF_8)));

        app.awaitValue("/waybill/api/dead-letters?id=never", "/items/0/error/code", "unreadable");
        assertThat(meters().counter("waybill.rejected", "queue", "looping").count())
                .isPositive();
    }

    @Test
    void theWaybillSaysWhereARejectionWentAndTheTemplateWritesWithTheConverter() {
        int before = journal.of("looping").size();
        // It comes back by the key that it was sent with, for which shop has no binding.
        rig.amqp().bind("looping", "elsewhere");
        String id = app.bean(WaybillTemplate.class).send("elsewhere", new Order(5L, "tea"));

        Answer waybill = app.awaitValue("/waybill/api/messages/" + id, "/deliveries/0/state", "rejected");
        assertThat(waybill.at("/deliveries/0/deadLetterExchange")).isEqualTo("waiting");
        assertThat(waybill.at("/waitingFor")).isEmpty();
        assertThat(journal.of("looping").remove(before)).isEqualTo("elsewhere 0");

        rig.amqp().declare("seen", Map.of());
        rig.amqp().bind("seen", "seen");
        Tap tap = rig.amqp().tap("seen");
        var sent = tap.awaitOne(app.bean(WaybillTemplate.class).send("seen", new Order(6L, "tea")));
        assertThat(sent.getBody()).asString(UTF_8).isEqualTo("{\"order_id\":6,\"item_name\":\"tea\"}");
        assertThat(sent.getProperties().getHeaders().get("__TypeId__")).hasToString(Order.class.getName());
    }

    @Test
    void anUnroutableMessageEndsAsReturned() {
        RabbitTemplate quiet = (RabbitTemplate) app.context()
                .getAutowireCapableBeanFactory()
                .initializeBean(new RabbitTemplate(rabbit.getConnectionFactory()), "quiet");
        quiet.send(
                "shop",
                "no-one",
                MessageBuilder.withBody(new byte[1]).setCorrelationId("dropped").build());

        Answer found = app.awaitValue("/waybill/api/messages?correlationId=dropped", "/items/0/state", "returned");
        assertThat(found.at("/items/0/lastError/detail")).contains("NO_ROUTE");
        assertThat(meters().counter("waybill.verdicts", "kind", "returned").count())
                .isPositive();

        // Its sender has asked to be told, and has no callback.
        quiet.setMandatory(true);
        quiet.send(
                "shop",
                "no-one",
                MessageBuilder.withBody(new byte[1]).setCorrelationId("untold").build(),
                new CorrelationData());
        app.awaitValue("/waybill/api/messages?correlationId=untold", "/items/0/state", "parked");
    }

    @Test
    void aQueueOrBindingOfItsOwnThatIsGoneIsDeclaredAgainAndTheMessageResent() {
        rig.amqp().run(channel -> channel.queueUnbind("receipts", "shop", "receipts.#"));
        rabbit.convertAndSend(
                "shop",
                "receipts",
                new Order(1L, "tea"),
                message -> MessageBuilder.fromMessage(message)
                        .setCorrelationId("resent")
                        .build());
        eventually(() -> {
            // The tests' cap on resends is reached sooner than the next declaration.
            Answer found = app.get("/waybill/api/messages?correlationId=resent");
            if (found.at("/items/0/state").equals("parked")) {
                app.post("/waybill/api/messages/" + found.at("/items/0/id") + "/replay");
            }
            assertThat(rig.amqp().depth("receipts")).isOne();
        });

        rig.amqp().delete("guarded");
        eventually(() -> assertThat(rig.management()
                        .get("queues/" + rig.name() + "/guarded")
                        .status())
                .isEqualTo(200));
    }

    @Test
    void aSendThatAmqpCannotCarryThrowsAtTheCall() {
        assertThatThrownBy(() -> rabbit.convertAndSend("shop", "k".repeat(256), "text"))
                .isInstanceOf(AmqpException.class)
                .hasMessageContaining("255 bytes");
        assertThatThrownBy(() -> rabbit.send("shop", "k", new Message(new byte[13 << 20])))
                .isInstanceOf(AmqpException.class)
                .hasMessageContaining("waybill.limits.request");
        assertThatThrownBy(() -> rabbit.send(
                        "shop",
                        "k",
                        MessageBuilder.withBody(new byte[1])
                                .setType("t".repeat(256))
                                .build()))
                .isInstanceOf(AmqpException.class);
    }
}
