package dev.waybill.topology;

import dev.waybill.topology.Declarer.ExchangeRebuilds;
import dev.waybill.topology.ManagementApi.ManagementApiSettings;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Import;

/** The beans of this package. */
@EnableConfigurationProperties({TopologySettings.Given.class, ManagementApiSettings.class})
@Import({
    TopologySettings.class,
    ApplicationTopology.class,
    ConsumedQueues.class,
    ExchangeRebuilds.class,
    ManagementApi.class,
    QueueDeclarer.class,
    StaleBindings.class,
    Declarer.class
})
class TopologyConfiguration {}
