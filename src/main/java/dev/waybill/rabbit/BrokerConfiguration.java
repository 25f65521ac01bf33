package dev.waybill.rabbit;

import dev.waybill.rabbit.Topology.SendClearance;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Import;

/** The beans of this package. */
@EnableConfigurationProperties(PublishSettings.class)
@Import({
    PublisherConnection.class,
    SendClearance.class,
    Topology.class,
    RabbitPublisher.class,
    QueueCounts.class,
    BrokerTroubles.class
})
class BrokerConfiguration {}
