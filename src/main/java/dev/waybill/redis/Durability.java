package dev.waybill.redis;

import dev.waybill.message.Refusal;
import dev.waybill.redis.RedisNodes.ServerInfo;

/** Refuses a Redis that may forget a write which it has acknowledged. */
final class Durability {

    /** {@code waybill.outbox.redis-durability}. */
    enum Mode {
        CHECKED,
        UNCHECKED
    }

    /** One write that is late disproves {@code appendfsync always}. One that is not may have met the fsync of each second. */
    private static final int PROBES = 5;

    private static final String UNLESS =
            "; for a Redis that is durable in another way, or in a test, set waybill.outbox.redis-durability: unchecked";

    private final Mode mode;
    private volatile boolean configDenied;

    Durability(StoreSettings settings) {
        this.mode = settings.outbox().redisDurability();
    }

    /** Whether only a new connection can show a change of Redis's settings. */
    boolean needsNewConnections() {
        return configDenied;
    }

    /** Checks one partition's master. It can make probing writes only on a connection that is not yet in use. */
    void verify(RedisNodes nodes, String prefix, ServerInfo master, boolean unused) {
        // It then reports appendonly as off.
        if (master.field("loading").equals("1")) {
            throw new Refusal(Refusal.Reason.UNAVAILABLE, "Redis is loading its data");
        }
        String policy = master.field("maxmemory_policy");
        if (!policy.isEmpty() && !policy.equals("noeviction")) {
            throw new SafetyChecks.Unsafe("Redis has maxmemory-policy " + policy
                    + ", which lets it delete accepted messages; set maxmemory-policy noeviction");
        }
        // MemoryDB has no append-only file, and is durable before it replies.
        if (mode == Mode.UNCHECKED || master.field("os").equals("Amazon MemoryDB")) {
            return;
        }
        if (policy.isEmpty() || master.field("aof_enabled").isEmpty()) {
            throw new SafetyChecks.Unsafe(
                    "Redis does not report appendonly or maxmemory-policy, so it may forget accepted messages"
                            + UNLESS);
        }
        if (master.field("aof_enabled").equals("0")) {
            throw forgets("has appendonly no, so a restart of it loses");
        }
        String fsync = SafetyChecks.answer(nodes.config(prefix, "appendfsync"));
        configDenied = fsync == null;
        if (fsync == null) {
            if (unused) {
                verifyByWrites(nodes, prefix);
            }
            return;
        }
        if (!fsync.equals("always")) {
            throw forgets("has appendfsync " + fsync + ", so a power cut loses");
        }
        if ("yes".equals(SafetyChecks.answer(nodes.config(prefix, "no-appendfsync-on-rewrite")))) {
            throw forgets("has no-appendfsync-on-rewrite yes, so a power cut during a rewrite loses");
        }
        boolean rewriting = master.field("aof_rewrite_in_progress").equals("1")
                || master.field("aof_rewrite_scheduled").equals("1");
        if (unused && rewriting && Boolean.FALSE.equals(SafetyChecks.answer(nodes.syncsAWrite(prefix)))) {
            throw new Refusal(Refusal.Reason.UNAVAILABLE, "Redis is still writing its first append-only file");
        }
    }

    private static void verifyByWrites(RedisNodes nodes, String prefix) {
        for (int probe = 0; probe < PROBES; probe++) {
            Boolean synced = SafetyChecks.answer(nodes.syncsAWrite(prefix));
            if (synced == null) {
                throw new SafetyChecks.Unsafe(
                        "Redis answers neither CONFIG GET nor WAITAOF, so Waybill cannot see whether it has appendfsync always; allow +config|get, or use Redis 7.2 or later"
                                + UNLESS);
            }
            if (!synced) {
                throw forgets("replies before a write is on disk, so a power cut loses");
            }
        }
    }

    private static SafetyChecks.Unsafe forgets(String how) {
        return new SafetyChecks.Unsafe("Redis " + how
                + " accepted messages; start it with --appendonly yes --appendfsync always --no-appendfsync-on-rewrite no"
                + UNLESS);
    }
}
