package dev.waybill.config;

import dev.waybill.config.BrokerConnector.RabbitSettings;
import dev.waybill.config.Telemetry.TraceHeaders;
import dev.waybill.message.Limits;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.Map;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.LazyInitializationExcludeFilter;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** The beans of this package. */
@EnableConfigurationProperties({RabbitSettings.class, Limits.class})
@Import({Schedules.class, Schedules.Hiding.class, BrokerConnector.class, Troubles.class})
class HostConfiguration {

    @Bean
    Telemetry waybillTelemetry(BeanFactory application) {
        boolean tracing = ClassUtils.isPresent("io.micrometer.tracing.Tracer", Telemetry.class.getClassLoader());
        return new Telemetry(
                application.getBeanProvider(MeterRegistry.class).getIfUnique(CompositeMeterRegistry::new),
                application.getBeanProvider(ObservationRegistry.class).getIfUnique(() -> ObservationRegistry.NOOP),
                tracing ? new TraceHeaders(application) : Map::of);
    }

    @Bean
    Deployment waybillDeployment(Environment environment, BrokerConnector broker) {
        return Deployment.of(environment, broker);
    }

    /** Nothing asks for the bean that starts the webhooks or registers the gauges, so it would never be made. */
    @Bean
    static LazyInitializationExcludeFilter waybillIsNeverLazy() {
        return (name, definition, type) -> name.startsWith("dev.waybill.");
    }
}
