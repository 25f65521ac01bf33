package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.client.WaybillTemplate;
import dev.waybill.tracking.Waybill;
import java.time.Duration;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.transaction.support.TransactionTemplate;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.rabbitmq.RabbitMQContainer;

/** The whole way, on real servers. It is not {@code @Transactional}: such a test rolls back, so nothing would be sent. */
@SpringBootTest
class ShopTest {

    @Autowired
    Orders orders;

    @Autowired
    Invoices invoices;

    @Autowired
    WaybillTemplate waybill;

    @Autowired
    RabbitTemplate rabbit;

    @Autowired
    TransactionTemplate transactions;

    /** Containers, unless the environment names servers. */
    @DynamicPropertySource
    static void servers(DynamicPropertyRegistry settings) {
        if (System.getenv("SPRING_RABBITMQ_ADDRESSES") == null) {
            RabbitMQContainer broker = new RabbitMQContainer("rabbitmq:4.2-management");
            GenericContainer<?> redis = new GenericContainer<>("redis:8")
                    .withCommand("redis-server --appendonly yes --appendfsync always")
                    .withExposedPorts(6379);
            broker.start();
            redis.start();
            settings.add("spring.rabbitmq.addresses", broker::getAmqpUrl);
            settings.add("spring.data.redis.host", redis::getHost);
            settings.add("spring.data.redis.port", redis::getFirstMappedPort);
        }
    }

    @Test
    void anOrderIsBilledIfItCommitsAndOnlyThen() {
        OrderPlaced rolledBack = transactions.execute(status -> {
            status.setRollbackOnly();
            return orders.place("A-1", 100);
        });
        OrderPlaced committed = orders.place("A-1", 990);

        eventually(() -> assertThat(invoices.findByOrderId(committed.orderId())).hasSize(1));
        assertThat(invoices.findByOrderId(rolledBack.orderId())).isEmpty();
    }

    @Test
    void aRepeatOfItsMessageIsNotBilledAgain() {
        String id = waybill.send("order.placed", new OrderPlaced(-1, 990));
        awaitDelivery(id, "handled");

        Message repeat = MessageBuilder.withBody("{\"orderId\":-1,\"cents\":990}".getBytes())
                .setMessageId(id)
                .setContentType("application/json")
                .build();
        rabbit.send("waybill", "order.placed", repeat);

        await().during(Duration.ofSeconds(1))
                .until(() -> invoices.findByOrderId(-1).size() == 1);
    }

    @Test
    void theWaybillSaysWhatBecameOfAMessage() {
        String id = waybill.send("order.placed", new OrderPlaced(-2, 0));

        awaitDelivery(id, "dead");
        assertThat(waybill.find(id)
                        .orElseThrow()
                        .deliveries()
                        .get(0)
                        .lastError()
                        .detail())
                .contains("must cost something");
    }

    private void awaitDelivery(String id, String state) {
        eventually(() -> assertThat(waybill.find(id).orElseThrow().deliveries())
                .extracting(Waybill.Delivery::state)
                .containsExactly(state));
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
    }
}
