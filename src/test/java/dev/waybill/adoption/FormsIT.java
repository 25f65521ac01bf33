package dev.waybill.adoption;

import static dev.waybill.rig.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Amqp;
import dev.waybill.rig.Api;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.amqp.core.AmqpTemplate;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.rabbit.batch.SimpleBatchingStrategy;
import org.springframework.amqp.rabbit.core.BatchingRabbitTemplate;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.transaction.RabbitTransactionManager;
import org.springframework.scheduling.concurrent.SimpleAsyncTaskScheduler;
import org.springframework.transaction.support.TransactionTemplate;

/** The {@link Forms} application, adopted. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FormsIT {

    @AutoClose
    private final Rig rig = new Rig().set("management.endpoint.health.show-details", "always");

    private final Service app;
    private final Journal journal;
    private final AmqpTemplate rabbit;

    FormsIT() {
        String other = rig.name() + "-other";
        rig.management().put("vhosts/" + other, "{}");
        rig.own(() -> rig.management().delete("vhosts/" + other));
        rig.own(new Amqp(rig.broker(), other)).declare("java", Map.of());
        rig.set("forms.port", rig.broker().port())
                .unset("spring.rabbitmq.host")
                .unset("spring.rabbitmq.port")
                .unset("spring.rabbitmq.virtual-host");
        app = rig.application(
                Forms.class,
                "adopt: true\ndefaults: {retry-delays: [50ms, 50ms, 50ms]}\ninbox: {max-bytes: 8MB}\n"
                        + LegacyBehaviour.WEB);
        journal = app.bean(Journal.class);
        rabbit = app.bean(AmqpTemplate.class);
        app.awaitValue("/actuator/health/waybill", "/status", "UP");
    }

    private RabbitTemplate template(String name) {
        return app.context().getBean(name, RabbitTemplate.class);
    }

    private void awaitDead(String queue, String code, String detail) {
        assertThat(app.awaitValue("/waybill/api/dead-letters?queue=" + queue, "/items/0/error/code", code)
                        .at("/items/0/error/detail"))
                .contains(detail);
    }

    @ParameterizedTest
    @ValueSource(strings = {"twice", "finally", "direct", "in-code", "by-hand", "exclusive", "declared"})
    void aMessageIsHandledOnce(String queue) {
        rabbit.convertAndSend(queue, "text");
        journal.await(queue, "text");
    }

    @Test
    void whatWaybillCannotTakeIsNamed() {
        assertThat(Service.log())
                .contains(
                        "Adopted in-code for in-code",
                        "Left the container byHand to Spring",
                        "notes on exclusive to Spring: it is exclusive",
                        "notes on java to Spring: it has a container factory for another broker",
                        "Left the template elsewhere to Spring");
    }

    @Test
    void aSendBeforeTheStartGoesAsInSpring() {
        journal.await("early", "before the start");
    }

    @Test
    void javaSerializationAndJackson2AreReadByTheirFactorysConverter() {
        rabbit.convertAndSend("java", new Forms.Mail("ann"));
        rabbit.send(
                "json",
                MessageBuilder.withBody("[{\"a\": 1}]".getBytes(UTF_8))
                        .setContentType("application/json")
                        .build());
        journal.await("java", "ann yes 0");
        journal.await("json", "[{a=1}]");
    }

    @Test
    void anotherVirtualHostKeepsItsOwnQueueOfTheSameName() {
        template("elsewhere").convertAndSend("java", "text");
        journal.await("other", "text");
    }

    @Test
    void anExceptionWithNoAnswerARecoverAndARejectAreFailedAttempts() {
        rabbit.convertAndSend("unsettled", "a");
        journal.await("unsettled", "a", "a", "a", "a");
    }

    @Test
    void anAsyncListenerThatAnswersByHandIsWaitedFor() {
        rabbit.convertAndSend("async-ack", "a");
        journal.await("async-ack", "a", "a");
        awaitDead("async-ack", "rejected", "the listener called basicNack without requeue");
    }

    @ParameterizedTest
    @CsvSource({"stateful, rejected, 8", "dropping, rejected, 1", "handled-by, rejected, 1", "quorum, failed, 6"})
    void theContainerDecidesHowOftenAFailingMessageRuns(String queue, String code, int runs) {
        rabbit.convertAndSend(queue, "a");
        awaitDead(queue, code, "out of stock");
        assertThat(journal.of(queue)).filteredOn("a"::equals).hasSize(runs);
    }

    @Test
    void anErrorHandlerCanStopItsContainerAndTheMessageStays() {
        rabbit.convertAndSend("fatal", "no mail");
        eventually(() -> assertThat(app.bean(RabbitListenerEndpointRegistry.class)
                        .getListenerContainer("fatal")
                        .isRunning())
                .isFalse());
        eventually(() -> assertThat(rig.amqp().depth("fatal")).isOne());
    }

    @Test
    void expiryHeadersAndTransientQueuesWorkAndAreNoTrouble() {
        rabbit.convertAndSend(
                "expiring",
                (Object) "late",
                message -> MessageBuilder.fromMessage(message)
                        .setExpiration("50")
                        .setPriority(4)
                        .build());
        rabbit.convertAndSend("by-header", "", "signed");
        journal.await("expired", "late");
        journal.await("transient", "signed");
        app.awaitValue("/actuator/health/waybill", "/status", "UP");
    }

    @Test
    void aDelayedMessageThatTheBrokerReturnsIsNotResent() {
        rabbit.convertAndSend("amq.direct", "none", "text", message -> {
            message.getMessageProperties().setDelayLong(1000L);
            message.getMessageProperties().setCorrelationId("delayed");
            return message;
        });
        app.awaitValue("/waybill/api/messages?correlationId=delayed", "/items/0/state", "confirmed");
    }

    @Test
    void aMessageThatTheApplicationSendsRoundIsNoRepeat() {
        rabbit.convertAndSend("both", "", "a");
        rabbit.convertAndSend("bounced", "a");
        journal.await("wrecks", "a", "a");
        journal.await("bounced", "a", "a", "a");
    }

    @Test
    void aNackThatItsRetryInterceptorNeverSeesHasWaybillsAttempts() {
        rabbit.convertAndSend("nacking", "a");
        awaitDead("nacking", "failed", "basicNack");
        assertThat(journal.of("nacking")).hasSize(6);
    }

    @Test
    void aQueueWithASingleActiveConsumerIsSerial() {
        assertThat(Service.log())
                .contains("Adopted single for dev.waybill.adoption.Forms$Listeners.notes: one at a time and in order");
    }

    @Test
    void twoListenersShareAQueue() {
        Api.ids("m", 20).forEach(text -> rabbit.convertAndSend("shared", text));
        eventually(() -> assertThat(Stream.concat(journal.of("shared").stream(), journal.of("shared too").stream()))
                .containsExactlyInAnyOrderElementsOf(Api.ids("m", 20)));
        assertThat(List.of(journal.of("shared"), journal.of("shared too"))).noneMatch(List::isEmpty);
    }

    @Test
    void whatATransactedListenerOrARabbitTransactionSendsIsRolledBackWithIt() {
        RabbitTemplate transacted = template("transacted");
        new TransactionTemplate(new RabbitTransactionManager(transacted.getConnectionFactory()))
                .executeWithoutResult(status -> {
                    transacted.convertAndSend("relayed", "rolled back");
                    status.setRollbackOnly();
                });
        rabbit.convertAndSend("committed", "a");
        journal.await("relayed", "of run 2");
    }

    @Test
    void aBatchOfFragmentsIsSplitAndAMessageCanBePulled() {
        var batching = new BatchingRabbitTemplate(
                template("transacted").getConnectionFactory(),
                new SimpleBatchingStrategy(2, 1000, 60_000),
                new SimpleAsyncTaskScheduler());
        batching.convertAndSend("fragments", "a");
        batching.convertAndSend("fragments", "b");
        journal.await("fragments", "a", "b");

        rabbit.convertAndSend("pulled", "text");
        assertThat(rabbit.receiveAndConvert("pulled", 60_000)).isEqualTo("text");
    }

    @Test
    void aSerialQueueKeepsItsOrderWhereItsMessagesDoNotFitInMemory() {
        var container = app.bean(RabbitListenerEndpointRegistry.class).getListenerContainer("in-code");
        container.stop();
        eventually(() -> assertThat(rig.amqp().<Long>ask(channel -> channel.consumerCount("in-code")))
                .isZero());
        List<String> texts = IntStream.range(0, 30)
                .mapToObj(number -> number + "x".repeat(number % 3 == 0 ? 1 : 150_000))
                .toList();
        texts.forEach(text -> rabbit.convertAndSend("in-code", text));
        eventually(() -> assertThat(rig.amqp().depth("in-code")).isEqualTo(30));
        int before = journal.of("in-code").size();
        container.start();

        eventually(() -> assertThat(journal.of("in-code")).hasSize(before + 30));
        assertThat(journal.of("in-code").stream().skip(before).map(text -> text.replace("x", "")))
                .containsExactlyElementsOf(
                        texts.stream().map(text -> text.replace("x", "")).toList());
        journal.of("in-code").clear();
    }

    @Test
    void sendsToMoreExchangesThanHaveAChannelAllArrive() {
        rig.amqp().declare("many", Map.of());
        List<String> exchanges = Api.ids("exchange", 220);
        rig.amqp().run(channel -> {
            for (String exchange : exchanges) {
                channel.exchangeDeclare(exchange, "fanout");
                channel.queueBind("many", exchange, "");
            }
        });
        Tap tap = rig.amqp().tap("many");
        exchanges.forEach(exchange -> rabbit.send(
                exchange,
                "",
                MessageBuilder.withBody(new byte[1]).setMessageId(exchange).build()));

        tap.awaitAll(exchanges);
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> thread.getName().startsWith("publisher-exchange-"))
                .hasSizeLessThanOrEqualTo(200));
    }
}
