package dev.waybill.boot;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ClassPathResource;

/** Puts the service's defaults under all other settings. As an {@code application.yml} they would replace the user's. */
final class ServiceDefaults implements EnvironmentPostProcessor {

    private static final String FILE = "waybill/service.yml";

    static boolean areIn(Environment environment) {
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
}
