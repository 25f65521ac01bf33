package dev.waybill.inbox;

import dev.waybill.message.Require;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * How deliveries are consumed.
 *
 * @param lease how long the deliveries of an instance that has died wait for another
 * @param maxBytes the bytes of all deliveries that an instance holds unacked; by default an eighth of the heap
 * @param maxInflatedBytes the most that a compressed body may grow to for a listener; past this it is unreadable
 */
@ConfigurationProperties("waybill.inbox")
public record InboxSettings(
        @DefaultValue("30s") Duration lease,
        @Nullable DataSize maxBytes,
        @DefaultValue("16MB") DataSize maxInflatedBytes) {

    public InboxSettings {
        Require.between("waybill.inbox.lease", lease, Duration.ofMillis(500), Duration.ofMinutes(20));
        if (maxBytes != null) {
            Require.atLeast("waybill.inbox.max-bytes", maxBytes.toBytes(), 1 << 20);
        }
        Require.between("waybill.inbox.max-inflated-bytes", maxInflatedBytes.toBytes(), 1, 1 << 30);
    }

    long budget() {
        return maxBytes == null ? Runtime.getRuntime().maxMemory() / 8 : maxBytes.toBytes();
    }
}
