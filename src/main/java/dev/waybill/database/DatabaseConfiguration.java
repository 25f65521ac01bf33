package dev.waybill.database;

import dev.waybill.message.Require;
import java.time.Duration;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.ClassUtils;

/** The beans of this package. */
@EnableConfigurationProperties(DatabaseConfiguration.DatabaseSettings.class)
@Import({TransactionTracker.class, DatabaseConfiguration.IfEnabled.class})
class DatabaseConfiguration {

    static final class IfEnabled implements ImportSelector {

        private final Environment environment;

        IfEnabled(Environment environment) {
            this.environment = environment;
        }

        @Override
        public String[] selectImports(AnnotationMetadata importer) {
            if (!Binder.get(environment)
                    .bind("waybill.database.enabled", Boolean.class)
                    .orElse(false)) {
                return new String[0];
            }
            Require.that(
                    ClassUtils.isPresent(
                            "org.springframework.boot.jdbc.EmbeddedDatabaseConnection",
                            getClass().getClassLoader()),
                    "waybill.database.enabled",
                    "is true, but the application has no JDBC. Add spring-boot-starter-jdbc or spring-boot-starter-data-jpa");
            return Stream.of(
                            Database.class,
                            Schema.class,
                            Forwarder.class,
                            TransactionalSends.class,
                            DatabaseWatch.class,
                            DatabaseReports.class,
                            InboxTransactions.class,
                            InboxSweeper.class)
                    .map(Class::getName)
                    .toArray(String[]::new);
        }
    }

    /**
     * How Waybill uses the application's database.
     *
     * @param enabled true to send in transactions, to forward the rows of waybill_outbox and to allow transactional queues
     * @param initializeSchema whether missing tables are created at the start
     * @param inboxRetention how long waybill_inbox remembers a message that a transactional listener has handled
     */
    @ConfigurationProperties("waybill.database")
    record DatabaseSettings(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("embedded") Initialization initializeSchema,
            @DefaultValue("7d") Duration inboxRetention) {

        /** Spring Boot's own enum is not there in an application that has no JDBC. */
        enum Initialization {
            ALWAYS,
            EMBEDDED,
            NEVER
        }

        DatabaseSettings {
            Require.between(
                    "waybill.database.inbox-retention", inboxRetention, Duration.ofSeconds(1), Duration.ofDays(3650));
        }
    }
}
