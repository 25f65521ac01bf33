package dev.waybill.inbox;

import dev.waybill.inbox.Consumers.ConsumerTroubles;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Import;

/** The beans of this package. */
@EnableConfigurationProperties(InboxSettings.class)
@Import({
    InboxStore.class,
    Subscriptions.class,
    CrashIsolation.class,
    CallPace.class,
    QueueConsumer.Shared.class,
    Consumers.class,
    Pauses.class,
    ConsumerTroubles.class
})
class InboxConfiguration {}
