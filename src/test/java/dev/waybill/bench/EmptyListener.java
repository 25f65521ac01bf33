package dev.waybill.bench;

import org.springframework.amqp.rabbit.annotation.RabbitListener;

/** The handler that does nothing. It joins the built jar. */
class EmptyListener {
    @RabbitListener(queues = "work")
    void handle(byte[] body) {}
}
