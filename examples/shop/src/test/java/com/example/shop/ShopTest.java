package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.client.WaybillTemplate;
import dev.waybill.test.AutoConfigureWaybillWaits;
import dev.waybill.test.WaybillWaits;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.support.TransactionTemplate;

/** The whole way, on real servers. It is not {@code @Transactional}: such a test rolls back, so nothing would be sent. */
@SpringBootTest
@AutoConfigureWaybillWaits
@Import(Servers.class)
class ShopTest {

    @Autowired
    Orders orders;

    @Autowired
    Invoices invoices;

    @Autowired
    WaybillTemplate waybill;

    @Autowired
    WaybillWaits waits;

    @Autowired
    RabbitTemplate rabbit;

    @Autowired
    TransactionTemplate transactions;

    @Test
    void anOrderIsBilledIfItCommitsAndOnlyThen() {
        OrderPlaced rolledBack = transactions.execute(status -> {
            status.setRollbackOnly();
            return orders.place("A-1", 100);
        });
        OrderPlaced committed = orders.place("A-1", 990);

        waits.untilNothingLeft();
        assertThat(invoices.findByOrderId(committed.orderId())).hasSize(1);
        assertThat(invoices.findByOrderId(rolledBack.orderId())).isEmpty();
    }

    @Test
    void aRepeatOfItsMessageIsNotBilledAgain() {
        String id = waybill.send("order.placed", new OrderPlaced(-1, 990));
        waits.untilHandled(id);

        Message repeat = MessageBuilder.withBody("{\"orderId\":-1,\"cents\":990}".getBytes())
                .setMessageId(id)
                .setContentType("application/json")
                .build();
        rabbit.send("waybill", "order.placed", repeat);

        waits.untilNothingLeft();
        assertThat(invoices.findByOrderId(-1)).hasSize(1);
    }

    @Test
    void theWaybillSaysWhatBecameOfAMessage() {
        String id = waybill.send("order.placed", new OrderPlaced(-2, 0));

        assertThat(waits.untilDead(id).lastError().detail()).contains("must cost something");
    }
}
