package dev.waybill.config;

import dev.waybill.message.Scope;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.CompositeHealthContributor;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Shows the {@link Troubles} to the actuator, each in the part of its subject. It makes no call, so it cannot hang. */
public final class WaybillHealth {

    private final Troubles troubles;
    private final boolean hasDatabase;

    WaybillHealth(Troubles troubles, Environment environment) {
        this.troubles = troubles;
        this.hasDatabase = environment.getProperty("waybill.database.enabled", Boolean.class, false);
    }

    public HealthIndicator part(String name) {
        return () -> {
            Health.Builder health = Health.up();
            for (Trouble trouble : troubles.shownTo(Scope.EVERYTHING)) {
                if (trouble.subject().healthPart.equals(name)) {
                    health.withDetail(trouble.name(), trouble.problemAndCure());
                    if (trouble.level().isDown()) {
                        health.down();
                    }
                }
            }
            return health.build();
        };
    }

    /** Under one name, since the application's own connections have {@code rabbit} and {@code redis}. */
    @Bean
    @ConditionalOnEnabledHealthIndicator("waybill")
    CompositeHealthContributor waybillHealthContributor() {
        Map<String, HealthIndicator> parts = new TreeMap<>();
        for (Trouble.Subject subject : Trouble.Subject.values()) {
            if (hasDatabase || subject != Trouble.Subject.DATABASE) {
                parts.put(subject.healthPart, part(subject.healthPart));
            }
        }
        return CompositeHealthContributor.fromMap(parts);
    }
}
