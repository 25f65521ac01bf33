package dev.waybill.adoption;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.Channel;
import dev.waybill.adoption.Legacy.Order;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.amqp.autoconfigure.RabbitTemplateCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/**
 * The {@link Legacy} application with a database, for {@code scripts/chaos --database --adopted}. It does the best that plain
 * Spring can: its template is transacted, so a message goes right after the commit, and it acks by hand after its work.
 */
@Import({Legacy.class, LegacyShop.Books.class})
public class LegacyShop {

    public static void main(String[] args) {
        SpringApplication.run(LegacyShop.class, args);
    }

    @Bean
    RabbitTemplateCustomizer transacted() {
        return template -> template.setChannelTransacted(true);
    }

    @Bean
    RouterFunction<ServerResponse> routes(Books books) {
        return RouterFunctions.route()
                .POST("/orders/{order}/{millis}/{commits}", request -> {
                    books.place(
                            Long.parseLong(request.pathVariable("order")),
                            Long.parseLong(request.pathVariable("millis")),
                            Boolean.parseBoolean(request.pathVariable("commits")));
                    return ServerResponse.ok().build();
                })
                .build();
    }

    static class Books {

        private final JdbcTemplate jdbc;
        private final TransactionTemplate transactions;
        private final RabbitTemplate rabbit;

        Books(JdbcTemplate jdbc, TransactionTemplate transactions, RabbitTemplate rabbit) {
            this.jdbc = jdbc;
            this.transactions = transactions;
            this.rabbit = rabbit;
        }

        void place(long order, long millisOpen, boolean commits) {
            transactions.executeWithoutResult(status -> {
                jdbc.update("insert into orders values (?)", order);
                rabbit.convertAndSend("shop", "bills.due", new Order(order, "tea"));
                LockSupport.parkNanos(MILLISECONDS.toNanos(millisOpen));
                if (!commits) {
                    status.setRollbackOnly();
                }
            });
        }

        @RabbitListener(queues = "bills", ackMode = "MANUAL", concurrency = "4")
        void bill(Order order, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag) throws IOException {
            try {
                transactions.executeWithoutResult(status -> {
                    jdbc.update("insert into bills values (?)", order.orderId());
                    rabbit.convertAndSend("shop", "receipts.due", order);
                });
                channel.basicAck(tag, false);
            } catch (RuntimeException e) {
                channel.basicNack(tag, false, true);
            }
        }

        @RabbitListener(queues = "receipts")
        void receipt(Order order) {
            jdbc.update("insert into receipts values (?)", order.orderId());
        }
    }
}
