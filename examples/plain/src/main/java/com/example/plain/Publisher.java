package com.example.plain;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.core.ReturnedMessage;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.stereotype.Component;

/** Sends a message, and takes it out of the outbox once a queue has it. */
@Component
class Publisher implements RabbitTemplate.ConfirmCallback, RabbitTemplate.ReturnsCallback {

    private static final Logger log = LoggerFactory.getLogger(Publisher.class);

    private final RabbitTemplate rabbit;
    private final Outbox outbox;

    Publisher(RabbitTemplate rabbit, Outbox outbox) {
        this.rabbit = rabbit;
        this.outbox = outbox;
        rabbit.setConfirmCallback(this);
        rabbit.setReturnsCallback(this);
        rabbit.setUsePublisherConnection(true); // or a blocked send would also block the listener's acks
    }

    /** False if the broker is unavailable. The message is then still in the outbox. */
    boolean send(Outbox.Entry entry) {
        Message message = MessageBuilder.withBody(entry.payload().getBytes(UTF_8))
                .setMessageId(entry.id())
                .setContentType("application/json")
                .build();
        try {
            rabbit.send(PlainApplication.EXCHANGE, entry.routingKey(), message, new CorrelationData(entry.id()));
            return true;
        } catch (AmqpException e) {
            log.warn("Could not send {}: {}", entry.id(), e.getMessage());
            return false;
        }
    }

    /** The broker acks an unroutable message too. Spring has put the return into the CorrelationData by then. */
    @Override
    public void confirm(CorrelationData correlation, boolean ack, String cause) {
        if (ack && correlation != null && correlation.getReturned() == null) {
            outbox.remove(correlation.getId());
        }
    }

    @Override
    public void returnedMessage(ReturnedMessage returned) {
        log.warn(
                "No queue is bound for {}",
                returned.getMessage().getMessageProperties().getMessageId());
    }
}
