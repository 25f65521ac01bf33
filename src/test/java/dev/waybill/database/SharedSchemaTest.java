package dev.waybill.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.client.WaybillTemplate;
import dev.waybill.rig.NoServers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** Tables that are not this application's to forward. */
class SharedSchemaTest {

    private static final String ENABLED = "database: {enabled: true, initialize-schema: always}";

    private final DataSource first = newDatabase();

    @Test
    void withNoNamespaceSetTheTablesBelongToTheFirstApplication() {
        ApplicationContextRunner runner = NoServers.runner(ENABLED).withBean(DataSource.class, () -> first);
        runner.withPropertyValues("spring.application.name=shop")
                .run(context -> assertThat(context).hasNotFailed());

        runner.withPropertyValues("spring.application.name=billing")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining("another deployment than the application 'billing'"));
        runner.withPropertyValues("spring.application.name=billing", "waybill.namespace=waybill")
                .run(context -> assertThat(context).hasNotFailed());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSendToATenantsOwnTablesThrows(boolean copiedWithTheirRows) {
        DataSource tenants = newDatabase();
        Thread caller = Thread.currentThread();
        AtomicBoolean routed = new AtomicBoolean();
        DataSource routing = new DelegatingDataSource(first) {
            @Override
            public Connection getConnection() throws SQLException {
                return (routed.get() && Thread.currentThread().equals(caller) ? tenants : first).getConnection();
            }
        };
        NoServers.runner(ENABLED)
                .withBean(DataSource.class, () -> routing)
                .withBean(DataSourceTransactionManager.class, () -> new DataSourceTransactionManager(routing))
                .run(context -> {
                    JdbcTemplate tenant = new JdbcTemplate(tenants);
                    new JdbcTemplate(first)
                            .queryForList(copiedWithTheirRows ? "script" : "script nodata", String.class)
                            .forEach(tenant::execute);
                    var transactions = new TransactionTemplate(context.getBean(DataSourceTransactionManager.class));
                    Runnable send = () -> transactions.executeWithoutResult(
                            status -> context.getBean(WaybillTemplate.class).send("a", 1));
                    send.run();

                    routed.set(true);

                    assertThatThrownBy(send::run)
                            .isInstanceOf(IllegalStateException.class)
                            .hasMessageContaining("routing DataSource");
                    assertThat(tenant.queryForList("select id from waybill_outbox"))
                            .isEmpty();
                });
    }

    private static DataSource newDatabase() {
        return new DriverManagerDataSource(Databases.h2("d" + UUID.randomUUID()));
    }
}
