package dev.waybill.bench;

import dev.waybill.boot.WaybillAutoConfiguration;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.modulith.events.Externalized;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.ServerResponse;

/** An application that sends through Spring Modulith's JDBC registry of events, and its externalization to AMQP. */
@EnableAutoConfiguration(exclude = WaybillAutoConfiguration.class)
public class ModulithShop {
    static final List<String> SETTINGS = List.of(
            "--spring.modulith.events.jdbc.schema-initialization.enabled=true",
            // Its manual warns that completed publications, which it keeps by default, slow the registry down.
            "--spring.modulith.events.completion-mode=delete",
            "--spring.modulith.events.republish-outstanding-events-on-restart=true",
            "--management.endpoint.health.probes.enabled=true");

    @Externalized("waybill::sink")
    record Purchased(String sku, int quantity, String note) {}

    public static void main(String[] args) {
        SpringApplication.run(ModulithShop.class, args);
    }

    @Bean
    RouterFunction<ServerResponse> purchases(
            ApplicationEventPublisher events, TransactionTemplate transactions, JdbcTemplate sql) {
        return Purchases.route(transactions, sql, () -> events.publishEvent(new Purchased("A-1", 2, Purchases.NOTE)));
    }
}
