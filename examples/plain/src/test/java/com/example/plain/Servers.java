package com.example.plain;

import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.context.annotation.Bean;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.rabbitmq.RabbitMQContainer;

/** Containers, unless the environment names servers. */
@TestConfiguration(proxyBeanMethods = false)
@ConditionalOnExpression("'${spring.rabbitmq.addresses:}'.isEmpty()")
class Servers {

    @Bean
    @ServiceConnection
    RabbitMQContainer broker() {
        return new RabbitMQContainer("rabbitmq:4.2-management");
    }

    @Bean
    @ServiceConnection(name = "redis")
    GenericContainer<?> redis() {
        return new GenericContainer<>("redis:8")
                .withCommand("redis-server --appendonly yes --appendfsync always")
                .withExposedPorts(6379);
    }
}
