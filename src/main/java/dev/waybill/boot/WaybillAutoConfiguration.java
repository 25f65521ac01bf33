package dev.waybill.boot;

import dev.waybill.client.Destination;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/** Puts Waybill into an application. The service is one such application. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "waybill.enabled", matchIfMissing = true)
@ConditionalOnMissingBean(Destination.class) // as under the test kit
@Import({KnownSettings.class, WaybillAutoConfiguration.Parts.class})
public final class WaybillAutoConfiguration {

    WaybillAutoConfiguration() {}

    /** A package with many beans lists them itself. They are named as text so that they need not be public. */
    static final class Parts implements ImportSelector {

        private static final List<String> ALWAYS = List.of(
                "config.HostConfiguration",
                "redis.StoreConfiguration",
                "topology.TopologyConfiguration",
                "rabbit.BrokerConfiguration",
                "outbox.OutboxConfiguration",
                "inbox.InboxConfiguration",
                "deadletter.DeadLetterConfiguration",
                "order.OrderConfiguration",
                "missing.MissingConfiguration",
                "database.DatabaseConfiguration",
                "webhook.WebhookRegistrar",
                "tracking.Waybills",
                "tracking.Outcomes",
                "tracking.FirstVerdicts",
                "operations.OperationsConfiguration",
                "client.ClientConfiguration",
                "client.OutboxDestination",
                "listener.ListenerConfiguration",
                "http.access.AccessConfiguration",
                "http.mount.MountConfiguration");
        private static final List<String> WITH_ACTUATOR = List.of("config.WaybillHealth", "tracking.OutboxEndpoint");

        @Override
        public String[] selectImports(AnnotationMetadata importer) {
            boolean actuator = Stream.of(
                            "org.springframework.boot.actuate.endpoint.annotation.Endpoint",
                            "org.springframework.boot.health.contributor.Health")
                    .allMatch(type -> ClassUtils.isPresent(type, Parts.class.getClassLoader()));
            return Stream.concat(ALWAYS.stream(), actuator ? WITH_ACTUATOR.stream() : Stream.empty())
                    .map(name -> "dev.waybill." + name)
                    .toArray(String[]::new);
        }
    }
}
