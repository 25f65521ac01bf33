package dev.waybill.boot;

import dev.waybill.config.ServerSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ClassPathResource;

/** Puts the service's defaults under all other settings. As an {@code application.yml} they would replace the user's. */
final class ServiceDefaults implements EnvironmentPostProcessor {

    private static final String FILE = "waybill/service.yml";

    private static boolean areIn(Environment environment) {
        return environment instanceof ConfigurableEnvironment given
                && given.getPropertySources().contains(FILE);
    }

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        if (application.getAllSources().stream().noneMatch(ServiceDefaults::isTheService)) {
            return;
        }
        if (environment.matchesProfiles("demo")) {
            add("waybill/service-demo.yml", environment);
        }
        add(FILE, environment);
    }

    private static boolean isTheService(Object source) {
        return source instanceof Class<?> type && WaybillApplication.class.isAssignableFrom(type);
    }

    private static void add(String file, ConfigurableEnvironment environment) {
        try {
            new YamlPropertySourceLoader()
                    .load(file, new ClassPathResource(file, ServiceDefaults.class.getClassLoader()))
                    .forEach(environment.getPropertySources()::addLast);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Gives the service a {@code DataSource} only when its settings name one. Spring Boot would make an H2 in memory. */
    static final class OptionalDataSource implements AutoConfigurationImportFilter, EnvironmentAware {

        private static final String DATA_SOURCE =
                "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

        private boolean unwanted;

        @Override
        public void setEnvironment(Environment environment) {
            unwanted = areIn(environment) && !ServerSettings.isSet(environment, "spring.datasource");
        }

        @Override
        public boolean[] match(@Nullable String[] candidates, AutoConfigurationMetadata metadata) {
            boolean[] kept = new boolean[candidates.length];
            for (int i = 0; i < kept.length; i++) {
                kept[i] = !(unwanted && DATA_SOURCE.equals(candidates[i]));
            }
            return kept;
        }
    }
}
