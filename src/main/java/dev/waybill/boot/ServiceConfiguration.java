package dev.waybill.boot;

import com.rabbitmq.client.impl.MicrometerMetricsCollector;
import dev.waybill.config.WaybillHealth;
import dev.waybill.listener.Listeners;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import org.springframework.boot.amqp.autoconfigure.ConnectionFactoryCustomizer;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The places that Waybill takes in the service, and leaves to the application anywhere else. */
@Configuration(proxyBeanMethods = false)
class ServiceConfiguration {

    /** A listener that stayed with Spring would have no inbox. */
    @Bean
    Listeners.TakeAll everyListenerIsWaybills() {
        return new Listeners.TakeAll();
    }

    /** In place of Spring Boot's metrics, which measure only its own connection, one that nothing in the service uses. */
    @Bean
    ConnectionFactoryCustomizer measureWaybillsConnections(MeterRegistry meters) {
        var collector = new MicrometerMetricsCollector(meters, "rabbitmq", Tags.of("name", "rabbit"));
        return client -> client.setMetricsCollector(collector);
    }

    @Bean
    HealthIndicator redisHealthIndicator(WaybillHealth health) {
        return health.part("redis");
    }

    @Bean
    HealthIndicator rabbitHealthIndicator(WaybillHealth health) {
        return health.part("rabbit");
    }

    @Bean
    HealthIndicator outboxHealthIndicator(WaybillHealth health) {
        return health.part("outbox");
    }

    @Bean
    HealthIndicator consumersHealthIndicator(WaybillHealth health) {
        return health.part("consumers");
    }

    @Bean
    HealthIndicator deadLetteringHealthIndicator(WaybillHealth health) {
        return health.part("deadLettering");
    }

    @Bean
    @ConditionalOnBooleanProperty("waybill.database.enabled")
    HealthIndicator databaseHealthIndicator(WaybillHealth health) {
        return health.part("database");
    }
}
