package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.util.zip.CRC32;

/** Spreads messages over key prefixes {@code <namespace>:{n}:}. The rest of each key is named in {@code keys.lua}. */
public final class Partitions {

    /** Holds what belongs to no message, such as pauses and bulk replays. */
    public static final int FIRST = 0;

    private final String namespace;
    private final int count;

    Partitions(StoreSettings settings, RedisServers redis) {
        this.namespace = settings.namespace();
        this.count = requireNonNullElse(settings.outbox().partitions(), redis.isCluster() ? 16 : 1);
    }

    public int count() {
        return count;
    }

    /** Stored data depends on this hash, so it never changes. */
    public int of(String id) {
        CRC32 crc = new CRC32();
        crc.update(id.getBytes(UTF_8));
        return (int) (crc.getValue() % count);
    }

    /** One partition's share of a limit on the whole. */
    public long share(long limit) {
        return (limit + count - 1) / count;
    }

    String prefix(int partition) {
        return namespace + ":{" + partition + "}:";
    }
}
