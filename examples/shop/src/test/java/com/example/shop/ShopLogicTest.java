package com.example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.test.AutoConfigureTestWaybill;
import dev.waybill.test.TestWaybill;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.data.jpa.test.autoconfigure.DataJpaTest;
import org.springframework.context.annotation.Import;

/** With no server. Sends are checked and recorded, and a delivery runs the real listener through all its attempts. */
@DataJpaTest
@AutoConfigureTestWaybill
@Import({Orders.class, Billing.class})
class ShopLogicTest {

    @Autowired
    TestWaybill waybill;

    @Autowired
    Orders orders;

    @Autowired
    Invoices invoices;

    @Test
    void anOrderSendsOrderPlaced() {
        long id = orders.place("A-1", 990).orderId();

        assertThat(waybill.sent("order.placed", OrderPlaced.class)).containsExactly(new OrderPlaced(id, 990));
    }

    @Test
    void aFailingBillBecomesADeadLetter() {
        var delivery = waybill.deliver("billing", new OrderPlaced(8, 0));

        assertThat(delivery.state()).isEqualTo("dead");
        assertThat(delivery.lastError().detail()).contains("must cost something");
    }

    @Test
    void anOrderIsBilledAtItsPrice() {
        long id = orders.place("A-1", 990).orderId();

        waybill.deliverSent();

        assertThat(invoices.findByOrderId(id)).extracting("cents").containsExactly(990L);
    }
}
