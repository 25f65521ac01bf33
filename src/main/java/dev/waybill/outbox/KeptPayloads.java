package dev.waybill.outbox;

import dev.waybill.config.Schedules;
import dev.waybill.message.Require;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.util.unit.DataSize;

/** Drops the bytes of confirmed messages that are too old, are in Redis's way, or that an earlier setting has left. */
record KeptPayloads(Store store, PayloadSettings settings, OutboxSettings outbox) {
    private static final Script FORGET = Script.named("outbox/forget-kept");
    private static final int MOST_ROUNDS = 20;

    @Scheduled(fixedDelay = 1000, scheduler = Schedules.NAME)
    void forgetExpired() {
        boolean more = true;
        for (int round = 0; more && round < MOST_ROUNDS; round++) {
            more = store
                    .askAll(
                            FORGET,
                            settings.payloadRetention().toMillis(),
                            settings.share(store.partitions()),
                            outbox.copyShare(store.partitions()))
                    .stream()
                    .anyMatch(partition -> partition.get(0).number() == 1);
        }
    }

    /**
     * How long confirmed messages are kept, so that they can be looked at and sent again.
     *
     * @param retention that of their waybills
     * @param payloadMaxBytes past this, the oldest are dropped; each counts 256 bytes more than its size
     */
    @ConfigurationProperties("waybill")
    record PayloadSettings(
            @DefaultValue("24h") Duration retention,
            @DefaultValue("0s") Duration payloadRetention,
            @DefaultValue("256MB") DataSize payloadMaxBytes) {
        PayloadSettings {
            Require.that(
                    !payloadRetention.isNegative() && payloadRetention.compareTo(retention) <= 0,
                    "waybill.payload-retention",
                    "must be from 0s to waybill.retention");
            Require.atLeast("waybill.payload-max-bytes", payloadMaxBytes.toBytes(), 1);
        }

        /** What one partition may keep. */
        long share(Partitions partitions) {
            return payloadRetention.isZero() ? 0 : payloadMaxBytes.toBytes() / partitions.count();
        }
    }
}
