package dev.waybill.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.boot.WaybillAutoConfiguration;
import dev.waybill.client.ConflictingMessageException;
import dev.waybill.client.InvalidMessageException;
import dev.waybill.client.OutgoingMessage;
import dev.waybill.client.WaybillTemplate;
import dev.waybill.inbox.ReceiverUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** The test kit with no server, beside the real auto-configuration. */
@SpringJUnitConfig(TestWaybillTest.Application.class)
@TestPropertySource(
        properties = {
            "waybill.database.enabled=true",
            "spring.rabbitmq.port=1",
            "waybill.queues[0].name=billing",
            "waybill.queues[0].transactional=true",
            "waybill.queues[0].bindings[0].exchange=waybill",
            "waybill.queues[0].bindings[0].routing-key=order.*",
            "waybill.queues[1].name=mailing",
            "waybill.queues[1].bindings[0].exchange=waybill",
            "waybill.queues[1].bindings[0].routing-key=billed"
        })
@AutoConfigureTestWaybill
@DirtiesContext
class TestWaybillTest {

    record Order(long cents) {}

    @ImportAutoConfiguration({
        DataSourceAutoConfiguration.class,
        DataSourceTransactionManagerAutoConfiguration.class,
        TransactionAutoConfiguration.class,
        WaybillAutoConfiguration.class
    })
    static class Application {

        @Autowired
        @org.springframework.context.annotation.Lazy
        WaybillTemplate waybill;

        @RabbitListener(queues = "billing")
        void bill(Order order) {
            waybill.send("billed", order);
            switch (Long.signum(order.cents())) {
                case 0 -> throw new IllegalStateException("nothing to bill");
                case -1 -> throw ReceiverUnavailableException.unreachable("the bank is down");
                default -> {}
            }
        }

        @RabbitListener(queues = "mailing")
        void mail(Order order) {}

        @RabbitListener(queues = "springs", id = "springs")
        void notWaybills(String text) {}
    }

    @Autowired
    TestWaybill waybill;

    @Autowired
    WaybillTemplate template;

    @Autowired
    TransactionTemplate transactions;

    @RepeatedTest(2)
    void sendsAreCheckedAndRecordedAndForgottenAfterEachTest() {
        OutgoingMessage message = OutgoingMessage.of("order.placed", new Order(1))
                .withId("one")
                .withHeader("tenant", "acme")
                .withDelay(Duration.ofHours(1));
        template.sendAll(List.of(message, message));

        assertThat(waybill.sent()).singleElement().satisfies(sent -> {
            assertThat(sent)
                    .extracting("id", "exchange", "routingKey", "delay")
                    .containsExactly("one", "waybill", "order.placed", Duration.ofHours(1));
            assertThat(sent.message().getMessageProperties().getHeaders()).containsEntry("tenant", "acme");
        });
        assertThatThrownBy(() -> template.send(message.withExchange("other")))
                .isInstanceOf(InvalidMessageException.class);
        assertThatThrownBy(() -> template.send(
                        OutgoingMessage.of("order.placed", new Order(2)).withId("one")))
                .isInstanceOf(ConflictingMessageException.class);
    }

    @Test
    void sendsFollowCommitsRollbacksAndSavepoints() {
        TransactionTemplate nested = new TransactionTemplate(transactions.getTransactionManager());
        nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
        transactions.executeWithoutResult(status -> {
            template.send("order.placed", new Order(1));
            status.setRollbackOnly();
        });
        transactions.executeWithoutResult(status -> {
            template.send("order.placed", new Order(2));
            nested.executeWithoutResult(inner -> {
                template.send("order.placed", new Order(3));
                inner.setRollbackOnly();
            });
            assertThat(waybill.sent()).hasSize(1);
            assertThat(CompletableFuture.supplyAsync(waybill::sent, work -> new Thread(work).start())
                            .join())
                    .isEmpty();
        });

        assertThat(waybill.sent("order.placed", Order.class)).containsExactly(new Order(2));
    }

    @Test
    void aFailingMessageUsesItsAttemptsWithNoWaitAndEachIsRolledBack() {
        assertThat(waybill.deliver("billing", new Order(0)))
                .extracting("state", "attempts", "lastError.detail")
                .containsExactly("dead", 6L, "java.lang.IllegalStateException: nothing to bill");
        assertThat(waybill.deliver("billing", new Message("{".getBytes(UTF_8))))
                .extracting("state", "attempts", "lastError.code")
                .containsExactly("dead", 1L, "unreadable");
        assertThat(waybill.deliver("billing", new Order(-1)))
                .extracting("state", "attempts")
                .containsExactly("waiting", 0L);
        assertThat(waybill.sent()).isEmpty();
    }

    @Test
    void whatWasSentGoesFromListenerToListenerAndARepeatIsFiltered() {
        OutgoingMessage order = OutgoingMessage.of("order.placed", new Order(5)).withId("five");
        template.send(order);

        assertThat(waybill.deliverSent())
                .extracting("queue", "state")
                .containsExactly(tuple("billing", "handled"), tuple("mailing", "handled"));
        assertThat(template.find("five").orElseThrow().deliveries())
                .extracting("queue")
                .containsExactly("billing");
        assertThat(waybill.deliver("billing", order).repeat()).isTrue();
        assertThat(waybill.deliverSent()).isEmpty();
    }

    @Test
    void springsOwnContainersDoNotStartAndAnUnknownQueueIsNamed(@Autowired RabbitListenerEndpointRegistry registry) {
        assertThat(registry.getListenerContainer("springs").isRunning()).isFalse();
        assertThatThrownBy(() -> waybill.deliver("springs", "a")).hasMessageContaining("only for [billing, mailing]");
    }
}
