package dev.waybill.redis;

import dev.waybill.config.ServerSettings;
import dev.waybill.message.Require;
import dev.waybill.redis.SafetyChecks.NamespaceClaim;
import java.util.List;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.util.ClassUtils;

/** The beans of this package. */
@EnableConfigurationProperties({StoreSettings.class, RedisSettings.class})
@Import({
    Partitions.class,
    Durability.class,
    NamespaceClaim.class,
    SafetyChecks.class,
    RedisConnector.class,
    LeaseRenewer.class,
    Store.class,
    MessageHeads.class
})
class StoreConfiguration {

    private static final String SPRINGS_FACTORY = "org.springframework.data.redis.connection.RedisConnectionFactory";

    @Bean
    RedisServers waybillRedisClient(ApplicationContext application, SslBundles bundles) {
        ServerSettings where = new ServerSettings(
                application.getEnvironment(),
                "waybill.redis",
                "spring.data.redis",
                List.of("host", "url", "sentinel", "cluster"));
        where.checkNotPartOf("url");
        Require.that(
                where.hasOwnAddress()
                        || !ServerSettings.isSet(application.getEnvironment(), "spring.data.redis.masterreplica"),
                "spring.data.redis.masterreplica",
                "is set, but a fixed list of nodes does not follow a failover. Name the master in waybill.redis.host, or use sentinel or cluster");
        boolean springData = ClassUtils.isPresent(SPRINGS_FACTORY, getClass().getClassLoader());
        RedisServers likeSprings = springData && !where.hasOwn() ? SpringsRedis.of(application) : null;
        if (likeSprings != null) {
            return likeSprings;
        }
        where.checkNotOnlyInCode(
                application,
                SPRINGS_FACTORY,
                "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");
        return where.binder().bindOrCreate("", RedisSettings.class).servers(bundles);
    }
}
