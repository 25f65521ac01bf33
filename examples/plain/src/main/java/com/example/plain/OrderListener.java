package com.example.plain;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Acks after the work. A failing message is requeued a few times, and then goes to the dead-letter queue. */
@Component
class OrderListener {

    record Order(String sku, int quantity) {}

    private static final int MAX_REQUEUES = 2;
    private static final Logger log = LoggerFactory.getLogger(OrderListener.class);

    private final JsonMapper json;
    private final StringRedisTemplate redis;

    OrderListener(JsonMapper json, StringRedisTemplate redis) {
        this.json = json;
        this.redis = redis;
    }

    @RabbitListener(queues = PlainApplication.QUEUE)
    void receive(Message message, Channel channel) throws IOException {
        String id = message.getMessageProperties().getMessageId();
        long tag = message.getMessageProperties().getDeliveryTag();
        try {
            handle(json.readValue(message.getBody(), Order.class));
        } catch (Exception e) {
            boolean requeue = id != null && mayRequeue(id);
            log.warn("Order {} has failed, requeue={}", id, requeue, e);
            channel.basicNack(tag, false, requeue);
            return;
        }
        channel.basicAck(tag, false);
    }

    /** Your own work goes here. It can run twice for one message. */
    void handle(Order order) {
        if (order.quantity() < 1) {
            throw new IllegalArgumentException("an order needs a quantity");
        }
        log.info("Handled an order for {} items", order.quantity());
    }

    /** Counts in Redis, because from RabbitMQ 4.3 a nack does not raise x-delivery-count. */
    private boolean mayRequeue(String id) {
        try {
            long failures = redis.opsForValue().increment("failures:" + id);
            redis.expire("failures:" + id, Duration.ofHours(1));
            return failures <= MAX_REQUEUES;
        } catch (DataAccessException redisIsUnavailable) {
            return false;
        }
    }
}
