package dev.waybill.config;

import java.util.List;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * What tells this deployment from another that has the same Redis or the same tables.
 *
 * @param hasDefaultNamespace whether nobody has set {@code waybill.namespace}
 * @param name its application's name and its virtual host, in words. It is stored, so its form never changes
 * @param brokers host:port of each node
 */
public record Deployment(String namespace, boolean hasDefaultNamespace, String name, List<String> brokers) {

    static Deployment of(Environment environment, BrokerConnector broker) {
        var namespace = Binder.get(environment).bind("waybill.namespace", String.class);
        return new Deployment(
                namespace.orElseGet(() -> "waybill"),
                !namespace.isBound(),
                "the application '%s' on the virtual host '%s'"
                        .formatted(
                                environment.getProperty("spring.application.name", ""),
                                broker.shared().getVirtualHost()),
                broker.nodes());
    }
}
