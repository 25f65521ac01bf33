package dev.waybill.http.arrival;

import dev.waybill.message.Require;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The settings of this package, which are known and checked also where no API is served. */
@EnableConfigurationProperties(ArrivalSettingsConfiguration.ArrivalSettings.class)
class ArrivalSettingsConfiguration {
    /**
     * How slow a caller may be.
     *
     * @param requestTime how long a request may take to arrive, from its first byte to its last
     */
    @ConfigurationProperties("waybill.limits")
    record ArrivalSettings(@DefaultValue("60s") Duration requestTime) {

        ArrivalSettings {
            Require.between("waybill.limits.request-time", requestTime, Duration.ofSeconds(1), Duration.ofHours(1));
        }
    }
}
