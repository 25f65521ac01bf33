package dev.waybill.boot;

import com.rabbitmq.client.impl.MicrometerMetricsCollector;
import dev.waybill.config.WaybillHealth;
import dev.waybill.listener.ListenerContainers;
import dev.waybill.listener.ListenerContainers.ManualContainer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import org.springframework.amqp.rabbit.listener.RabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.boot.amqp.autoconfigure.ConnectionFactoryCustomizer;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.stereotype.Component;

/** The places that Waybill takes in the service, and leaves to the application anywhere else. */
@Configuration(proxyBeanMethods = false)
class ServiceConfiguration {

    /** Under Spring's default name it gets every listener, and refuses one that would have no inbox. */
    @Bean
    @SuppressWarnings("UnnecessaryMethodReference") // the same object would be a second bean of its type
    RabbitListenerContainerFactory<ManualContainer> rabbitListenerContainerFactory(ListenerContainers containers) {
        return containers::createListenerContainer;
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

    /** Stops the start of the service for a listener with a container factory of its own, which would have no inbox. */
    @Component
    static final class ForeignListeners implements SmartLifecycle {

        private final RabbitListenerEndpointRegistry registry;
        private volatile boolean checked;

        ForeignListeners(RabbitListenerEndpointRegistry registry) {
            this.registry = registry;
        }

        /** Listeners are registered by now, and none has started. */
        @Override
        public void start() {
            for (String id : registry.getListenerContainerIds()) {
                if (!(registry.getListenerContainer(id) instanceof ManualContainer)) {
                    throw new IllegalStateException(
                            "The listener " + id + " has a container factory of its own, so nothing would record"
                                    + " or bound its attempts. Remove containerFactory from its @RabbitListener");
                }
            }
            checked = true;
        }

        @Override
        public void stop() {
            checked = false;
        }

        @Override
        public boolean isRunning() {
            return checked;
        }

        @Override
        public int getPhase() {
            return 0;
        }
    }
}
