package dev.waybill.adoption;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.adoption.Legacy.Order;
import dev.waybill.adoption.Legacy.Refund;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.core.ReturnedMessage;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitMessagingTemplate;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;

/** What the {@link Legacy} application does, with Waybill and without. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class LegacyBehaviour {

    static final String WEB = "web: {enabled: true}\nsecurity: {allow-anonymous: true}\n";

    @AutoClose
    final Rig rig = newRig();

    final Service app;
    final Journal journal;
    final RabbitTemplate rabbit;
    final Queue<ReturnedMessage> returned = new ConcurrentLinkedQueue<>();

    LegacyBehaviour(String yaml) {
        app = rig.application(Legacy.class, yaml);
        journal = app.bean(Journal.class);
        rabbit = app.bean(RabbitTemplate.class);
        rabbit.setReturnsCallback(returned::add);
    }

    static Rig newRig() {
        return new Rig()
                .set("spring.autoconfigure.exclude", DataSourceAutoConfiguration.class.getName())
                .set("spring.rabbitmq.publisher-confirm-type", "correlated")
                .set("spring.rabbitmq.publisher-returns", true)
                .set("spring.rabbitmq.template.reply-timeout", "60s")
                .set("management.endpoint.health.show-details", "always");
    }

    /** Waits for the confirm. Until that, Spring sends the next on another channel, where it can overtake this one. */
    void send(String key, long id, String item) {
        CorrelationData confirm = new CorrelationData();
        rabbit.convertAndSend("shop", key, new Order(id, item), confirm);
        assertThat(confirm.getFuture()).succeedsWithin(Duration.ofMinutes(2));
    }

    /** Nothing is ready, and nothing goes back to the queue when its consumer stops. */
    void awaitAllAcked(String queue) {
        var container = app.bean(RabbitListenerEndpointRegistry.class).getListenerContainers().stream()
                .filter(one -> List.of(((SimpleMessageListenerContainer) one).getQueueNames())
                        .contains(queue))
                .findFirst()
                .orElseThrow();
        container.stop();
        eventually(() -> assertThat(rig.amqp().<Long>ask(channel -> channel.consumerCount(queue)))
                .isZero());
        steadily(ofMillis(200), () -> assertThat(rig.amqp().depth(queue)).isZero());
        container.start();
    }

    @Test
    void aListenerReadsSnakeCaseAndRunsAgainAfterAnException() {
        send("auto", 1, "bad");
        journal.await("auto", "1 bad", "1 bad");
        rig.amqp()
                .run(channel -> channel.basicPublish(
                        "shop",
                        "auto",
                        Amqp.withId("other"),
                        "{\"order_id\": 2, \"item_name\": \"tea\"}".getBytes(UTF_8)));
        journal.await("auto", "1 bad", "1 bad", "2 tea");
    }

    @Test
    void anAckByHandOrByAnExceptionIsTheEnd() {
        send("acked", 1, "tea");
        send("immediate", 2, "tea");
        journal.await("acked", "1");
        journal.await("immediate", "2");
        awaitAllAcked("acked");
        awaitAllAcked("immediate");
    }

    @Test
    void aNackRequeuesOrRejects() {
        send("nacked", 1, "tea");
        journal.await("nacked", "first", "again");
        awaitAllAcked("nacked");
    }

    @Test
    void oneLaterAckCoversSeveralDeliveries() {
        LongStream.rangeClosed(1, 6).forEach(id -> send("later", id, "tea"));
        journal.await("later", "1", "2", "3", "4", "5", "6");
        awaitAllAcked("later");
    }

    @Test
    void aFutureThatFailsIsRunAgain() {
        send("future", 1, "tea");
        journal.await("future", "1", "1");
        awaitAllAcked("future");
    }

    @Test
    void aResultGoesToTheCallerOrToSendTo() {
        assertThat(rabbit.convertSendAndReceive("shop", "asked", new Order(1L, "tea")))
                .isEqualTo(new Refund(1L));
        assertThat(rabbit.convertSendAndReceive("shop", "mono", new Order(2L, "tea")))
                .isEqualTo(new Refund(2L));
        send("asked", 3, "tea");
        journal.await("answers", "3");
    }

    @Test
    void aClassChoosesItsHandlerByType() {
        send("by-type", 1, "tea");
        app.bean(RabbitMessagingTemplate.class).convertAndSend("shop", "by-type", new Refund(2L));
        journal.await("by-type", "order 1", "refund 2");
        rabbit.convertAndSend("shop", "by-type", "text");
        journal.await("by-type", "order 1", "refund 2", "other text");
    }

    @Test
    void oneConsumerOfTwoQueuesRunsOneAtATime() {
        LongStream.rangeClosed(1, 3).forEach(id -> Stream.of("left", "right").forEach(queue -> send(queue, id, "tea")));
        journal.await("left", "1", "2", "3");
        journal.await("right", "1", "2", "3");
        assertThat(app.bean(LegacyListeners.class).mostAtOnce).hasValue(1);
    }

    @Test
    void aListenerThatDeclaresItsQueueHasItsConcurrency() {
        eventually(() -> assertThat(rig.amqp().<Long>ask(channel -> channel.consumerCount("bound")))
                .isEqualTo(3));
        LongStream.rangeClosed(1, 3).forEach(id -> send("bound", id, "tea"));
        journal.await("bound", "true", "true", "true");
    }

    @Test
    void aContainerConsumesOnlyWhileItIsStarted() {
        var container = app.bean(RabbitListenerEndpointRegistry.class).getListenerContainer("stopped");
        send("stopped", 1, "tea");
        eventually(() -> assertThat(rig.amqp().depth("stopped")).isOne());
        assertThat(container.isRunning()).isFalse();
        assertThat(journal.of("stopped")).isEmpty();

        container.start();
        assertThat(container.isRunning()).isTrue();
        journal.await("stopped", "1");

        container.stop();
        send("stopped", 2, "tea");
        eventually(() -> assertThat(rig.amqp().depth("stopped")).isOne());
        assertThat(journal.of("stopped")).containsExactly("1");
    }

    @Test
    void anErrorHandlerAdviceAndPostProcessorsRun() {
        send("guarded", 1, "bad");
        send("tenants", 2, "tea");
        rabbit.convertAndSend("shop", "tenants", new Order(3L, "tea"), message -> {
            message.getMessageProperties().setHeader("tenant", "acme");
            return message;
        });
        journal.await("guarded", "forgave bad");
        journal.await("tenants", "nobody", "acme");
    }

    @Test
    void oneConsumerKeepsTheOrder() {
        eventually(() -> assertThat(rig.amqp().<Long>ask(channel -> channel.consumerCount("serial")))
                .isOne());
        // On one channel, or Spring itself would not keep it.
        rabbit.invoke(scope -> {
            LongStream.range(0, 300).forEach(id -> scope.convertAndSend("shop", "serial", new Order(id, "tea")));
            scope.waitForConfirmsOrDie(60_000);
            return true;
        });
        eventually(() -> assertThat(journal.of("serial"))
                .containsSequence(
                        LongStream.range(0, 300).mapToObj(String::valueOf).toList()));
    }

    @Test
    void itsOwnRetriesEndInItsRecovererAndAreNotMultiplied() {
        send("retried", 1, "bad");
        journal.await("errors", "1 out of stock");
        journal.await("retried", "1", "1", "1");
    }

    @Test
    void aRejectionGoesRoundItsRetryLoopWithItsTrueCount() {
        send("looping.a", 1, "tea");
        journal.await("looping", "looping.a 0", "looping.a 1", "looping.a 2");
    }

    @Test
    void batchesAndBroadcastsArrive() {
        send("batched", 1, "tea");
        send("broadcast", 2, "tea");
        journal.await("batched", "1");
        journal.await("broadcast", "2");
    }

    @Test
    void aSendIsConfirmedAndAnUnroutableOneReturned() throws Exception {
        CorrelationData correlation = new CorrelationData("mine");
        rabbit.convertAndSend("shop", "nobody", new Order(1L, "tea"), correlation);
        assertThat(correlation.getFuture().get(60, SECONDS).ack()).isTrue();
        eventually(() -> assertThat(returned).singleElement().satisfies(one -> {
            assertThat(one.getRoutingKey()).isEqualTo("nobody");
            assertThat(one.getReplyText()).isEqualTo("NO_ROUTE");
            assertThat(one.getMessage().getBody()).asString(UTF_8).contains("\"order_id\":1");
            assertThat(one.getMessage().getMessageProperties().getHeaders())
                    .containsEntry("spring_returned_message_correlation", "mine");
        }));
    }

    @Test
    void whatIsSentArrivesWithAllItsProperties() {
        Tap tap = rig.amqp().tap("unconsumed");
        Date time = Date.from(java.time.Instant.ofEpochSecond(86_400));
        Message message = MessageBuilder.withBody(new byte[] {0, -1})
                .setMessageId("not a Waybill id")
                .setTimestamp(time)
                .setPriority(3)
                .setExpiration("600000")
                .setAppId("shop")
                .setUserId("guest")
                .setHeader("nested", Map.of("numbers", List.of(1, 2L)))
                .build();
        rabbit.send("", "unconsumed", message, new CorrelationData("twice"));
        rabbit.send("", "unconsumed", message, new CorrelationData("twice"));

        eventually(() -> assertThat(tap.deliveries()).hasSize(2).allSatisfy(arrived -> {
            assertThat(arrived.getBody()).containsExactly(0, -1);
            assertThat(arrived.getProperties())
                    .extracting("messageId", "timestamp", "priority", "expiration", "appId", "userId", "deliveryMode")
                    .containsExactly("not a Waybill id", time, 3, "600000", "shop", "guest", 2);
            Map<String, Object> headers = arrived.getProperties().getHeaders();
            assertThat(headers).containsEntry("nested", Map.of("numbers", List.of(1, 2L)));
            assertThat(headers.get("spring_returned_message_correlation")).hasToString("twice");
            assertThat(headers.keySet())
                    .filteredOn(name -> !name.startsWith("waybill-"))
                    .containsOnly(
                            "nested", "spring_returned_message_correlation", "spring_listener_return_correlation");
        }));
    }
}
