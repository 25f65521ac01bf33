package dev.waybill.example;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.context.annotation.Profile;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;

/**
 * A listener as you would write it: a plain method that returns when it is done and throws when it
 * is not. It takes no {@code Channel}. Waybill records the outcome and then sends the
 * {@code basicAck} or {@code basicNack}, all of which are in {@link dev.waybill.inbox.Acknowledger}.
 */
@Component
@Profile("demo")
class OrderListener {

    /** An order for this SKU fails every time, to show the retries and a dead letter. */
    static final String FAILING_SKU = "OUT-OF-STOCK";

    private static final Logger log = LoggerFactory.getLogger(OrderListener.class);

    record Order(String sku, int quantity) {}

    @RabbitListener(queues = "orders")
    void handle(Order order, @Header(name = AmqpHeaders.MESSAGE_ID, required = false) @Nullable String id) {
        if (order.quantity() < 1) {
            // No retry can mend this, so it becomes a dead letter at once.
            throw new AmqpRejectAndDontRequeueException("quantity must be at least 1");
        }
        if (FAILING_SKU.equals(order.sku())) {
            throw new IllegalStateException("the warehouse has none left");
        }
        log.info("Handled order {}", String.valueOf(id).replaceAll("\\p{Cc}", "?"));
    }
}
