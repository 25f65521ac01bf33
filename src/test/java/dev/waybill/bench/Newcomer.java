package dev.waybill.bench;

import dev.waybill.rig.Crowd;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.support.converter.JacksonJsonMessageConverter;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** An application on Spring AMQP that knows nothing of Waybill. The profile keeps it out of Waybill's component scan. */
@Profile("newcomer")
@EnableAutoConfiguration
public class Newcomer {
    record Purchased(String sku, int quantity, String note) {}

    private final AtomicLong handled = new AtomicLong();

    public static void main(String[] args) {
        SpringApplication.run(Newcomer.class, args);
    }

    @Bean
    Queue queue(@Value("${queue}") String name) {
        return new Queue(name);
    }

    @Bean
    static MessageConverter converter() {
        return new JacksonJsonMessageConverter();
    }

    @RabbitListener(id = "purchases", queues = "${queue}", concurrency = "4", autoStartup = "false")
    void handle(Purchased purchase) {
        handled.incrementAndGet();
    }

    /** Sends run on eight threads, so that HTTP is no part of their cost. */
    @Bean
    RouterFunction<ServerResponse> routes(
            RabbitTemplate rabbit, Queue queue, RabbitListenerEndpointRegistry listeners) {
        return RouterFunctions.route()
                .POST("/send/{count}", request -> {
                    Crowd.of(8, Integer.parseInt(request.pathVariable("count")), number -> {
                        rabbit.convertAndSend(queue.getName(), new Purchased("A-1", 2, Purchases.NOTE));
                        return number;
                    });
                    return ServerResponse.ok().build();
                })
                .POST("/start", request -> {
                    listeners.getListenerContainer("purchases").start();
                    return ServerResponse.ok().build();
                })
                .POST("/stop", request -> {
                    listeners.getListenerContainer("purchases").stop();
                    return ServerResponse.ok().build();
                })
                .GET("/handled", request -> ServerResponse.ok().body(handled.toString()))
                .build();
    }
}
