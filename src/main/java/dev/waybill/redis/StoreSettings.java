package dev.waybill.redis;

import dev.waybill.message.Require;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How Waybill uses Redis.
 *
 * @param namespace starts every Redis key and the name of the dead-letter queue
 * @param retention how long a finished message's waybill is kept, and so how long its id is remembered
 */
@ConfigurationProperties("waybill")
record StoreSettings(
        @DefaultValue("waybill") String namespace,
        @DefaultValue("24h") Duration retention,
        @DefaultValue Layout outbox) {

    StoreSettings {
        Require.that(
                namespace.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,63}"),
                "waybill.namespace",
                "must be 1 to 64 of A-Za-z0-9._- and start with a letter or digit");
        Require.between("waybill.retention", retention, Duration.ofSeconds(1), Duration.ofDays(365));
    }

    /**
     * Where the data lies.
     *
     * @param partitions how many hash slots the keys are spread over: by default 1, or 16 on Redis
     *     Cluster. Fixed once anything is stored
     * @param redisReplicas how many replicas must at least have a write before a 2xx, beside all that are in sync. By
     *     default 1 where Sentinel or Cluster could promote one. With 0, no write waits for any
     * @param redisDurability unchecked uses a Redis that does not show that it has each write on disk before it replies
     */
    record Layout(
            @Nullable Integer partitions,
            @Nullable Integer redisReplicas,
            @DefaultValue("checked") Durability.Mode redisDurability) {

        Layout {
            if (partitions != null) {
                Require.between("waybill.outbox.partitions", partitions, 1, 256);
            }
            if (redisReplicas != null) {
                Require.between("waybill.outbox.redis-replicas", redisReplicas, 0, 16);
            }
        }
    }
}
