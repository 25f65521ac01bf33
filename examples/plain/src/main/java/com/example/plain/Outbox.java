package com.example.plain;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;

/** The messages that the broker has not confirmed: a hash for each, and a sorted set of their ids by when to resend. */
@Component
class Outbox {

    record Entry(String id, String routingKey, String payload, int resends) {}

    static final String PENDING = "outbox:pending";
    static final String PARKED = "outbox:parked";
    private static final String MESSAGE = "outbox:message:";

    private final StringRedisTemplate redis;
    private final Duration resendAfter;

    Outbox(StringRedisTemplate redis, @Value("${resend.after}") Duration resendAfter) {
        this.redis = redis;
        this.resendAfter = resendAfter;
    }

    /** The body comes first, so that a pending id has one. */
    void add(Entry entry) {
        redis.opsForHash().putAll(MESSAGE + entry.id(), Map.of("key", entry.routingKey(), "payload", entry.payload()));
        resendLater(entry.id());
    }

    void resendLater(String id) {
        redis.opsForZSet().add(PENDING, id, System.currentTimeMillis() + resendAfter.toMillis());
    }

    void countResends(String id, int more) {
        redis.opsForHash().increment(MESSAGE + id, "resends", more);
    }

    /** It is no longer resent, and keeps its body for a person to look at. */
    void park(String id) {
        redis.opsForZSet().add(PARKED, id, System.currentTimeMillis());
        redis.opsForZSet().remove(PENDING, id);
    }

    void remove(String id) {
        redis.opsForZSet().remove(PENDING, id);
        redis.opsForZSet().remove(PARKED, id);
        redis.delete(MESSAGE + id);
    }

    Set<String> due() {
        return redis.opsForZSet().rangeByScore(PENDING, 0, System.currentTimeMillis(), 0, 500);
    }

    Optional<Entry> find(String id) {
        Map<String, String> hash = redis.<String, String>opsForHash().entries(MESSAGE + id);
        int resends = Integer.parseInt(hash.getOrDefault("resends", "0"));
        return Optional.ofNullable(hash.get("payload"))
                .map(payload -> new Entry(id, hash.get("key"), payload, resends));
    }
}
