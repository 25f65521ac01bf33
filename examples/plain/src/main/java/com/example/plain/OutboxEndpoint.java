package com.example.plain;

import java.util.Map;
import java.util.Set;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;

/** GET /actuator/outbox: how many messages wait for a confirm and how many are parked, with up to 50 ids of each. */
@Component
@Endpoint(id = "outbox")
class OutboxEndpoint {

    record Ids(long count, Set<String> ids) {}

    private final StringRedisTemplate redis;

    OutboxEndpoint(StringRedisTemplate redis) {
        this.redis = redis;
    }

    @ReadOperation
    Map<String, Ids> outbox() {
        return Map.of("pending", ids(Outbox.PENDING), "parked", ids(Outbox.PARKED));
    }

    private Ids ids(String key) {
        return new Ids(redis.opsForZSet().size(key), redis.opsForZSet().range(key, 0, 49));
    }
}
