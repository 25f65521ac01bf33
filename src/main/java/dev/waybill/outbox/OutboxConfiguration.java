package dev.waybill.outbox;

import dev.waybill.outbox.KeptPayloads.PayloadSettings;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Import;

/** The beans of this package. */
@EnableConfigurationProperties({OutboxSettings.class, PayloadSettings.class})
@Import({
    Outbox.class,
    OutboxStore.class,
    Relay.class,
    Returns.class,
    Resender.class,
    Correlations.class,
    KeptPayloads.class,
    Unsent.class
})
class OutboxConfiguration {}
