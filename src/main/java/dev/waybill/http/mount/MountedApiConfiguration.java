package dev.waybill.http.mount;

import dev.waybill.http.mount.MountConfiguration.WebSettings;
import dev.waybill.tracking.FirstVerdicts;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.security.config.annotation.web.configuration.EnableWebSecurity;
import org.springframework.security.web.servlet.util.matcher.PathPatternRequestMatcher;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.DelegatingWebMvcConfiguration;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** The context of {@link MountedApi}: the service's controllers and access rules, with no Spring Boot around them. */
@Import({
    DelegatingWebMvcConfiguration.class,
    // One of its own, whose waits end when this context closes.
    FirstVerdicts.class,
    MountedApiConfiguration.Security.class,
    MountedApiConfiguration.Parts.class
})
class MountedApiConfiguration implements WebMvcConfigurer {

    @Override
    public void configureAsyncSupport(AsyncSupportConfigurer async) {
        // Longer than the longest Prefer: wait.
        async.setDefaultTimeout(40_000);
    }

    @Bean
    PathPatternRequestMatcher.Builder accessRulesUnderTheBasePath(WebSettings settings) {
        return PathPatternRequestMatcher.withDefaults().basePath(settings.basePath());
    }

    @EnableWebSecurity
    static final class Security {}

    /** Named as text so that they need not be public. */
    static final class Parts implements ImportSelector {
        @Override
        public String[] selectImports(AnnotationMetadata importer) {
            return Stream.of(
                            "ApiParts",
                            "access.AccessConfiguration",
                            "access.AccessRules",
                            "access.TokenAuthenticator",
                            "access.CallerController",
                            "arrival.BlockingBodyFilter",
                            "arrival.ArrivedBodyFilter")
                    .map(name -> "dev.waybill.http." + name)
                    .toArray(String[]::new);
        }
    }
}
