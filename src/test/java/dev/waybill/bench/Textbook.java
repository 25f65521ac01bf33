package dev.waybill.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import dev.waybill.boot.WaybillAutoConfiguration;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Profile;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/**
 * The service that a Spring engineer would write from the tutorials. It has Waybill's server settings and metrics, and
 * is spared its access control and tracing. The profile keeps it out of Waybill's component scan.
 */
@Profile("textbook")
@RestController
@EnableAutoConfiguration(exclude = WaybillAutoConfiguration.class)
public class Textbook {
    static final List<String> SETTINGS = List.of(
            "--spring.profiles.active=textbook",
            // The same web server as Waybill's.
            "--spring.config.import=classpath:waybill/service.yml",
            "--spring.rabbitmq.publisher-confirm-type=correlated",
            "--spring.rabbitmq.publisher-returns=true",
            "--spring.rabbitmq.template.mandatory=true",
            // Or most sends would open a channel.
            "--spring.rabbitmq.cache.channel.size=500",
            "--spring.rabbitmq.listener.simple.acknowledge-mode=manual",
            "--spring.rabbitmq.listener.simple.concurrency=4",
            "--spring.rabbitmq.listener.simple.prefetch=50",
            "--spring.rabbitmq.listener.simple.auto-startup=false",
            "--management.endpoint.health.validate-group-membership=false");
    static final String PENDING = "textbook:pending";

    record Request(String id, String routingKey, JsonNode payload) {}

    private final StringRedisTemplate redis;
    private final RabbitTemplate rabbit;
    private final RabbitListenerEndpointRegistry listeners;
    private final Map<String, Long> confirmedAt = new ConcurrentHashMap<>();

    Textbook(StringRedisTemplate redis, RabbitTemplate rabbit, RabbitListenerEndpointRegistry listeners) {
        this.redis = redis;
        this.rabbit = rabbit;
        this.listeners = listeners;
        rabbit.setReturnsCallback(returned -> {});
        rabbit.setConfirmCallback((correlation, ack, cause) -> {
            if (ack && correlation.getReturned() == null) {
                if (correlation.getId().startsWith("timed-")) {
                    confirmedAt.put(correlation.getId(), System.currentTimeMillis());
                }
                redis.delete("textbook:" + correlation.getId());
                redis.opsForSet().remove(PENDING, correlation.getId());
            }
        });
    }

    public static void main(String[] args) {
        SpringApplication.run(Textbook.class, args);
    }

    @PostMapping("/api/messages")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Map<String, String> publish(@RequestBody Request request) {
        String id = request.id() == null ? UUID.randomUUID().toString() : request.id();
        String body = request.payload().toString();
        redis.opsForValue().set("textbook:" + id, body);
        redis.opsForSet().add(PENDING, id);
        rabbit.send(
                "waybill",
                request.routingKey(),
                MessageBuilder.withBody(body.getBytes(UTF_8))
                        .setMessageId(id)
                        .setContentType("application/json")
                        .build(),
                new CorrelationData(id));
        return Map.of("id", id);
    }

    @RabbitListener(id = "plain", queues = "plain")
    void handle(Message message, Channel channel) throws IOException {
        channel.basicAck(message.getMessageProperties().getDeliveryTag(), false);
    }

    @GetMapping("/confirms")
    Map<String, Long> confirms() {
        return confirmedAt;
    }

    @PostMapping("/api/queues/plain/resume")
    void resume() {
        listeners.getListenerContainer("plain").start();
    }

    @PostMapping("/api/queues/plain/pause")
    void pause() {
        listeners.getListenerContainer("plain").stop();
    }
}
