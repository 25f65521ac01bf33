package dev.waybill.rabbit;

import dev.waybill.message.Require;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How messages are sent, and sent again.
 *
 * @param mode how the publisher learns the broker's verdict
 * @param maxAttempts failed attempts after which a message is parked
 * @param backoff the wait after the first failed attempt, which doubles with each further one
 * @param maxBackoff the longest wait between attempts
 * @param confirmTimeout how long a live, unblocked broker may take to confirm
 */
@ConfigurationProperties("waybill.publish")
public record PublishSettings(
        @DefaultValue("correlated") Mode mode,
        @DefaultValue("10") int maxAttempts,
        @DefaultValue("1s") Duration backoff,
        @DefaultValue("5m") Duration maxBackoff,
        @DefaultValue("30s") Duration confirmTimeout) {

    /** The four ways that RabbitMQ offers. All keep the same promises. */
    public enum Mode {
        CORRELATED,
        BATCH,
        SINGLE,
        TRANSACTION
    }

    public PublishSettings {
        Require.between("waybill.publish.max-attempts", maxAttempts, 1, 10_000);
        Require.between("waybill.publish.backoff", backoff, Duration.ofMillis(1), Duration.ofDays(1));
        Require.between("waybill.publish.max-backoff", maxBackoff, backoff, Duration.ofDays(1));
        Require.between("waybill.publish.confirm-timeout", confirmTimeout, Duration.ofMillis(100), Duration.ofHours(1));
    }
}
