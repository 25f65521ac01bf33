package dev.waybill.outbox;

import dev.waybill.message.Require;
import dev.waybill.redis.Partitions;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The size of the outbox.
 *
 * @param maxMessages the most scheduled, pending and parked messages
 * @param maxBytes the most bytes in those messages
 * @param lease how long the messages of an instance that has died wait for another
 * @param keepMaxBytes the most bytes in copies of confirmed messages, each of which counts 256 more; 0 keeps none
 * @param missingAfter how long a message must stay away, once its queue has gone past it, to count as missing
 */
@ConfigurationProperties("waybill.outbox")
public record OutboxSettings(
        @DefaultValue("1000000") long maxMessages,
        @DefaultValue("1GB") DataSize maxBytes,
        @DefaultValue("8s") Duration lease,
        @DefaultValue("1GB") DataSize keepMaxBytes,
        @DefaultValue("70s") Duration missingAfter) {

    public OutboxSettings {
        Require.atLeast("waybill.outbox.keep-max-bytes", keepMaxBytes.toBytes(), 0);
        Require.between("waybill.outbox.missing-after", missingAfter, Duration.ofSeconds(2), Duration.ofHours(1));
        Require.atLeast("waybill.outbox.max-messages", maxMessages, 1);
        Require.atLeast("waybill.outbox.max-bytes", maxBytes.toBytes(), 1);
        Require.between("waybill.outbox.lease", lease, Duration.ofMillis(500), Duration.ofHours(1));
    }

    /** The bytes of copies that one partition may keep. */
    long copyShare(Partitions partitions) {
        return keepMaxBytes.toBytes() / partitions.count();
    }
}
