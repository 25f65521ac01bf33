package com.example.plain;

import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.core.TopicExchange;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;

@SpringBootApplication
@EnableScheduling
public class PlainApplication {

    static final String EXCHANGE = "plain";
    static final String QUEUE = "plain.orders";
    static final String DEAD_LETTERS = "plain.orders.dead";

    public static void main(String[] args) {
        SpringApplication.run(PlainApplication.class, args);
    }

    @Bean
    Declarables topology() {
        TopicExchange exchange = new TopicExchange(EXCHANGE);
        Queue orders = QueueBuilder.durable(QUEUE)
                .quorum()
                .deadLetterExchange("")
                .deadLetterRoutingKey(DEAD_LETTERS)
                // Without these two, the broker may lose a message on its way to the dead-letter queue.
                .withArgument("x-dead-letter-strategy", "at-least-once")
                .overflow(QueueBuilder.Overflow.rejectPublish)
                .build();
        // RabbitMQ 4 deletes a message after 20 redeliveries, and each look at a dead letter is one.
        Queue dead = QueueBuilder.durable(DEAD_LETTERS)
                .quorum()
                .deliveryLimit(Integer.MAX_VALUE)
                .build();
        return new Declarables(
                exchange, orders, dead, BindingBuilder.bind(orders).to(exchange).with("order.#"));
    }
}
