package dev.waybill.http.access;

import dev.waybill.message.Require;
import dev.waybill.topology.TopologySettings;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextRefreshedEvent;

/** The settings of this package, which are known and checked also where no API is served. */
@EnableConfigurationProperties(SecuritySettings.class)
class AccessConfiguration {

    /** Checked when the adopted queues are known too. */
    @Bean
    ApplicationListener<ContextRefreshedEvent> waybillTokensHaveKnownLimits(
            SecuritySettings settings, TopologySettings topology) {
        return started -> settings.tokens().forEach(token -> {
            String setting = "waybill.security.tokens[" + token.name() + "]";
            token.scope()
                    .exchanges()
                    .forEach(name -> Require.that(
                            topology.exchanges().stream()
                                    .anyMatch(exchange -> exchange.name().equals(name)),
                            setting + ".exchanges",
                            "names " + name + ", which is not in waybill.exchanges"));
            token.scope()
                    .queues()
                    .forEach(name -> Require.that(
                            topology.queue(name).isPresent(),
                            setting + ".queues",
                            "names " + name + ", which is not in waybill.queues"));
        });
    }

    /** The service may be open on loopback. An application's server listens wherever its own users need it. */
    @Bean
    @ConditionalOnBooleanProperty("waybill.web.enabled")
    @ConditionalOnMissingBean(type = "dev.waybill.http.access.ListenAddress")
    InitializingBean waybillNeedsTokens(SecuritySettings settings) {
        return () -> Require.that(
                !settings.isOpen() || settings.allowAnonymous(),
                "waybill.web.enabled",
                "is true, and anyone who can reach the application could publish and discard messages."
                        + " Set waybill.security.tokens, or waybill.security.allow-anonymous: true");
    }
}
