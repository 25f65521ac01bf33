package dev.waybill.boot;

import dev.waybill.config.ServerSettings;
import dev.waybill.message.Require;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/**
 * Stops the start for a setting of Spring's that contradicts the promises, and warns of one that Waybill's own
 * connections do not follow. Waybill needs none of them to be set.
 */
@Component
final class SpringSettings implements BeanFactoryPostProcessor {

    private record Rule(String setting, String allowed, String because) {}

    private static final String CONFIRMS = "Waybill needs confirms and returns to know that a queue has a message";

    private static final List<Rule> RULES = List.of(
            new Rule("spring.rabbitmq.publisher-confirm-type", "correlated", CONFIRMS),
            new Rule("spring.rabbitmq.publisher-returns", "true", CONFIRMS),
            new Rule("spring.rabbitmq.template.mandatory", "true", CONFIRMS),
            new Rule(
                    "spring.rabbitmq.cache.connection.mode",
                    "channel",
                    "Waybill watches one connection for publishing and one for consuming"),
            new Rule("spring.data.redis.client-type", "lettuce", "Waybill makes its calls through Lettuce"),
            new Rule("waybill.enabled", "true", "the service is nothing else"),
            new Rule("waybill.web.enabled", "true", "the service is there to serve the API"),
            new Rule("waybill.web.base-path", "/", "the service has the whole server; use server.servlet.context-path"),
            new Rule("spring.main.lazy-initialization", "false", "the resend and the consumers would never start"),
            new Rule(
                    "spring.threads.virtual.enabled",
                    "false",
                    "the size of the thread pools is what bounds requests in progress"));

    private static final String REDIS = "spring.data.redis.";

    /** Why each has no effect on Waybill. The application's own use of Spring's clients still follows them. */
    private static final Map<String, String> NOT_FOLLOWED = Map.of(
            REDIS + "timeout",
            "it waits 2.5 s, so as to answer every request within 3 s",
            REDIS + "lettuce.read-from",
            "it reads from the master only",
            REDIS + "lettuce.pool",
            "it keeps one or two connections and no pool",
            REDIS + "jedis",
            "it uses Lettuce");

    private static final Logger log = LoggerFactory.getLogger(SpringSettings.class);

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        Environment environment = beans.getBean(Environment.class);
        checkRedisAddress(environment);
        Binder settings = Binder.get(environment);
        Require.that(
                !settings.bind("waybill.database.enabled", Boolean.class).orElse(false)
                        || isSet("spring.datasource.url", environment),
                "waybill.database.enabled",
                "is true, so set spring.datasource.url to the database that has the tables");
        NOT_FOLLOWED.forEach((setting, because) -> {
            if (isSet(setting, environment)) {
                log.warn("{} has no effect on Waybill: {}", setting, because);
            }
        });
        for (Rule rule : RULES) {
            settings.bind(rule.setting(), String.class)
                    .ifBound(value -> Require.that(
                            value.strip().equalsIgnoreCase(rule.allowed()),
                            rule.setting(),
                            "is %s, but %s. Remove it, or set it to %s"
                                    .formatted(value, rule.because(), rule.allowed())));
        }
    }

    /** Each of these would connect Waybill to another Redis than the one that is named. */
    private static void checkRedisAddress(Environment environment) {
        Require.that(
                !isSet(REDIS + "masterreplica", environment),
                REDIS + "masterreplica",
                "is set, but a fixed list of nodes does not follow a failover. Name the master in spring.data.redis.host, or use sentinel or cluster");
        if (isSet(REDIS + "cluster.nodes", environment)) {
            Require.that(
                    !isSet(REDIS + "sentinel", environment),
                    REDIS + "cluster.nodes",
                    "is set beside spring.data.redis.sentinel. Remove one of them");
            if (Binder.get(environment).bind(REDIS + "database", Integer.class).orElse(0) != 0) {
                log.warn(
                        "spring.data.redis.database has no effect: a Redis Cluster has only one. Use waybill.namespace");
            }
        }
    }

    private static boolean isSet(String setting, Environment environment) {
        return ServerSettings.isSet(environment, setting);
    }
}
