package dev.waybill.boot;

import dev.waybill.config.ServerSettings;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/** Gives the service a {@code DataSource} only when its settings name one. Spring Boot would make an H2 in memory. */
final class OptionalDataSource implements AutoConfigurationImportFilter, EnvironmentAware {

    private static final String DATA_SOURCE = "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

    private boolean unwanted;

    @Override
    public void setEnvironment(Environment environment) {
        unwanted = ServiceDefaults.areIn(environment) && !ServerSettings.isSet(environment, "spring.datasource");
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
