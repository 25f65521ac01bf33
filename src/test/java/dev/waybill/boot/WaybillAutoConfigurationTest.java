package dev.waybill.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.client.InvalidMessageException;
import dev.waybill.client.OutgoingMessage;
import dev.waybill.client.WaybillTemplate;
import dev.waybill.config.BrokerConnector;
import dev.waybill.rig.NoServers;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.boot.amqp.autoconfigure.RabbitAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.scheduling.config.ScheduledTaskHolder;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.json.JsonMapper;

/** What the starter adds to a context, and the settings that stop its start. */
class WaybillAutoConfigurationTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            publish: {max-attemps: 3}                                 | nearest is waybill.publish.max-attempts
            queues: [{name: q, retry-delay: [1s]}]                    | waybill.queues[0].retry-delay
            queues: [{name: q, requeues: 21}]                         | waybill.queues[q].requeues must be from 0 to 20
            queues: [{name: q, bindings: [{exchange: other}]}]        | not in waybill.exchanges
            publish: {backoff: 1m, max-backoff: 1s}                   | waybill.publish.max-backoff
            security: {tokens: [{name: a, token: '', role: viewer}]}  | waybill.security.tokens[a].token is missing or empty
            security: {tokens: [{name: a, token: '${NO}', role: viewer}]} | placeholder that nothing fills
            security: {tokens: [{name: a, token: t, role: publisher, exchanges: [waybill]}]} | waybill.security.tokens[a].id-prefix is missing
            redis: {hots: elsewhere}                                  | nearest is waybill.redis.host
            redis: {url: 'redis://a:hidden word@b'}                   | url must look like
            database: {enabled: true}                                 | needs one DataSource
            database: {initialize-schema: sometimes}                  | waybill.database.initialize-schema
            web: {enabled: true}                                      | Set waybill.security.tokens
            web: {base-path: '/a b'}                                  | must be a plain path
            queues: [{name: q, transactional: true, webhook: {url: 'http://127.0.0.1/'}}] | cannot be set with a webhook
            """)
    void aWrongSettingStopsTheStartByName(String yaml, String words) {
        NoServers.runner(yaml)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining(words)
                        .satisfies(failure -> assertThat(NestedExceptionUtils.getMostSpecificCause(failure))
                                .hasMessageNotContaining("hidden")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            spring.data.redis.url=redis://127.0.0.1:1 waybill.redis.database=1      | Set waybill.redis.url instead
            spring.rabbitmq.addresses=127.0.0.1:1/a waybill.rabbitmq.virtual-host=b | Set waybill.rabbitmq.addresses instead
            spring.data.redis.masterreplica.nodes=127.0.0.1:1                       | Name the master in waybill.redis.host
            waybill.web.enabled=true waybill.security.allow-anonymous=true          | this is no servlet application
            """)
    void soDoSettingsThatDoNotGoTogether(String settings, String words) {
        NoServers.runner()
                .withPropertyValues(settings.split(" ", -1))
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(words));
    }

    @Test
    void everyBeanThatItAddsIsOfItsOwnNameAndStartsNoScheduleOfTheApplications() {
        Set<String> without = new HashSet<>();
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SslAutoConfiguration.class, RabbitAutoConfiguration.class))
                .run(context -> without.addAll(List.of(context.getBeanDefinitionNames())));

        NoServers.runner().run(context -> {
            assertThat(context.getBeanDefinitionNames())
                    .containsAll(without)
                    .filteredOn(name -> !without.contains(name))
                    .allMatch(name -> name.startsWith("dev.waybill.") || name.startsWith("waybill"));
            assertThat(context)
                    .hasSingleBean(WaybillTemplate.class)
                    .hasSingleBean(CachingConnectionFactory.class)
                    .doesNotHaveBean(MeterRegistry.class)
                    .doesNotHaveBean(JsonMapper.class)
                    .doesNotHaveBean(ScheduledTaskHolder.class);
        });
        assertThat(List.of("application.yml", "application.properties", "static"))
                .noneMatch(name -> Files.exists(Path.of("target/classes", name)));
    }

    @Test
    void whatKubernetesInjectsForServicesOfSuchNamesIsNoSetting() {
        Map<String, Object> variables = new HashMap<>();
        for (String service : List.of("WAYBILL_REDIS_", "WAYBILL_RABBITMQ_", "WAYBILL_DATABASE_")) {
            Map.of(
                            "PORT",
                            "tcp://127.0.0.1:1",
                            "PORT_1_TCP_ADDR",
                            "127.0.0.1",
                            "SERVICE_HOST",
                            "127.0.0.1",
                            "SERVICE_PORT",
                            "1")
                    .forEach((name, value) -> variables.put(service + name, value));
        }
        NoServers.runner()
                .withPropertyValues(
                        "spring.data.redis.url=redis://127.0.0.1:1", "spring.rabbitmq.addresses=127.0.0.1:1")
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addLast(new SystemEnvironmentPropertySource("pod-systemEnvironment", variables)))
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void withNoDatabaseASendInATransactionNamesTheCure() {
        var transactions =
                new TransactionTemplate(new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:")));
        NoServers.runner()
                .run(context -> transactions.executeWithoutResult(status -> {
                    WaybillTemplate waybill = context.getBean(WaybillTemplate.class);
                    assertThatThrownBy(() -> waybill.send("a", 1))
                            .isInstanceOf(IllegalStateException.class)
                            .hasMessageContaining("waybill.database.enabled: true");
                    assertThatThrownBy(() -> waybill.sendAsync("a", 1))
                            .isInstanceOf(IllegalStateException.class)
                            .hasMessageContaining("Use send");
                }));
    }

    @Test
    void missingTablesStopTheStartAndNameTheScript() {
        NoServers.runner("database: {enabled: true, initialize-schema: NEVER}")
                .withBean(DataSource.class, () -> new DriverManagerDataSource("jdbc:h2:mem:"))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining("Run classpath:waybill/schema-h2.sql"));
    }

    @Test
    void anInvalidMessageIsRefusedAtTheCallByItsField() {
        OutgoingMessage valid = OutgoingMessage.of("a", 1);
        Map<String, Supplier<OutgoingMessage>> invalid = Map.of(
                "payload is null", () -> OutgoingMessage.of("a", null),
                "id must be", () -> valid.withId("a b"),
                "exchange must be", () -> valid.withExchange("other"),
                "routingKey is longer", () -> OutgoingMessage.of("é".repeat(128), 1),
                "headers.at must be", () -> valid.withHeader("at", Instant.EPOCH),
                "headers.n must be", () -> valid.withHeader("n", Double.NaN),
                "delay must be", () -> valid.withDelay(Duration.ofSeconds(-1)),
                "at most one of", () -> valid.withDelay(Duration.ZERO).withDeliverAt(Instant.EPOCH),
                "must be a string, since", () -> valid.withContentType("text/plain"),
                "surrogate", () -> valid.withType("\ud83d"));

        NoServers.runner()
                .run(context -> invalid.forEach((words, message) -> assertThatThrownBy(
                                () -> context.getBean(WaybillTemplate.class).send(message.get()))
                        .isInstanceOf(InvalidMessageException.class)
                        .hasMessageContaining(words)));
    }

    @Test
    void aServerThatOnlyTheApplicationsCodeNamesIsNotTakenForLocalhost() {
        Supplier<LettuceConnectionFactory> elsewhere = () -> new LettuceConnectionFactory("127.0.0.2", 1);
        Map<String, ApplicationContextRunner> applications = Map.of(
                "RedisStaticMasterReplicaConfiguration",
                        NoServers.runner()
                                .withBean(
                                        LettuceConnectionFactory.class,
                                        () -> new LettuceConnectionFactory(
                                                new org.springframework.data.redis.connection
                                                        .RedisStaticMasterReplicaConfiguration("127.0.0.2", 1))),
                "own RedisConnectionFactory",
                        NoServers.runner()
                                .withBean("one", LettuceConnectionFactory.class, elsewhere)
                                .withBean("other", LettuceConnectionFactory.class, elsewhere),
                "waybill.redis.host is not set",
                        NoServers.runner("redis: {database: 3}").withBean(LettuceConnectionFactory.class, elsewhere),
                "waybill.rabbitmq.host is not set",
                        NoServers.runner()
                                .withBean(
                                        CachingConnectionFactory.class,
                                        () -> new CachingConnectionFactory("127.0.0.2", 1)));

        applications.forEach((words, application) -> {
            application.run(context -> assertThat(context).getFailure().hasStackTraceContaining(words));
            application
                    .withPropertyValues(
                            "waybill.redis.host=127.0.0.1", "waybill.redis.port=1", "spring.rabbitmq.host=127.0.0.1")
                    .run(context -> assertThat(context).hasNotFailed());
        });
    }

    @Test
    void aSilentBrokerIsNoticedSoonAlsoWithNoSettingAtAll() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(SslAutoConfiguration.class))
                .withBean(BrokerConnector.class)
                .run(context -> assertThat(context.getBean(BrokerConnector.class)
                                .newClient()
                                .getRequestedHeartbeat())
                        .isEqualTo(10));
    }

    @Test
    void aRedisBehindASocketIsLookedForThere(@TempDir Path folder) {
        var socket = new RedisSocketConfiguration(folder.resolve("redis.sock").toString());
        NoServers.runner()
                .withBean(LettuceConnectionFactory.class, () -> {
                    var factory = new LettuceConnectionFactory(socket);
                    factory.setEarlyStartup(false);
                    factory.setAutoStartup(false);
                    return factory;
                })
                .run(context -> assertThatThrownBy(
                                () -> context.getBean(WaybillTemplate.class).send("a", 1))
                        .hasMessageContaining("socket")
                        .hasMessageNotContaining("localhost"));
    }
}
