package dev.waybill.example;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.context.annotation.Profile;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.stereotype.Component;

/**
 * A listener that acks and nacks by hand. In plain Spring its requeues would never end. Here its channel is Waybill's, which
 * records each answer and counts the attempts before {@code Acknowledger} tells the broker. A listener with no channel works
 * as well: it returns to ack, and throws to nack.
 */
@Component
@Profile("demo")
class OrderListener {

    /** An order for this SKU fails every time, to show the retries and a dead letter. */
    static final String FAILING_SKU = "OUT-OF-STOCK";

    private static final Logger log = LoggerFactory.getLogger(OrderListener.class);

    record Order(String sku, int quantity) {}

    @RabbitListener(queues = "orders", ackMode = "MANUAL")
    void handle(
            Order order,
            Channel channel,
            @Header(AmqpHeaders.DELIVERY_TAG) long tag,
            @Header(name = AmqpHeaders.MESSAGE_ID, required = false) @Nullable String id)
            throws IOException {
        if (order.quantity() < 1) {
            // No retry can fix this. Without requeue it becomes a dead letter at once.
            channel.basicNack(tag, false, false);
        } else if (FAILING_SKU.equals(order.sku())) {
            // With requeue it is tried again, until its attempts are used up and it becomes a dead letter.
            channel.basicNack(tag, false, true);
        } else {
            log.info("Handled order {}", String.valueOf(id).replaceAll("\\p{Cc}", "?"));
            channel.basicAck(tag, false);
        }
    }
}
