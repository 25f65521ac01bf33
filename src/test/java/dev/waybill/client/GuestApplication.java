package dev.waybill.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Channel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** An application with much of its own: pages, security, JSON settings, a listener and a schedule. */
@EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
@EnableScheduling
class GuestApplication {

    record Order(String itemName) {}

    final BlockingQueue<String> fromItsOwnQueue = new LinkedBlockingQueue<>();
    final BlockingQueue<Order> fromWaybillsQueue = new LinkedBlockingQueue<>();

    @RabbitListener(queues = "own", concurrency = "2")
    String echo(String text, Channel channel) {
        fromItsOwnQueue.add(text);
        return "echo " + text;
    }

    @RabbitListener(queues = "work")
    void work(Order order) {
        fromWaybillsQueue.add(order);
    }

    /** Keeps the application's only scheduler thread busy. */
    @Scheduled(fixedDelay = 1)
    void hog() throws InterruptedException {
        SECONDS.sleep(1);
    }

    @Bean
    SecurityFilterChain pages(HttpSecurity http) {
        return http.authorizeHttpRequests(routes -> routes.requestMatchers("/private")
                        .authenticated()
                        .anyRequest()
                        .permitAll())
                .httpBasic(basic -> {})
                .build();
    }

    @Bean
    RouterFunction<ServerResponse> routes() {
        return RouterFunctions.route()
                .GET("/api/messages", request -> ServerResponse.ok().body(new Order("its own")))
                .build();
    }
}
