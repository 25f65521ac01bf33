package dev.waybill.redis;

import static java.util.Objects.requireNonNull;

import dev.waybill.message.Require;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.tracing.Tracing;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;

/**
 * Reads where the application's own Redis is. It is the only class that needs Spring Data Redis, which Waybill does not
 * bring: that would move an application's cache to Redis, and change how its repositories are found.
 */
record SpringsRedis(LettuceConnectionFactory factory, LettuceClientConfiguration client) {

    /** Null unless the application has one client of its own, and that is Lettuce. */
    static @Nullable RedisServers of(BeanFactory application) {
        return application.getBeanProvider(RedisConnectionFactory.class).getIfUnique()
                        instanceof LettuceConnectionFactory factory
                ? new SpringsRedis(factory, factory.getClientConfiguration()).servers()
                : null;
    }

    private RedisServers servers() {
        // One call serves many messages, so a span for it would belong to none of their traces.
        return new RedisServers(
                addresses(),
                factory.isClusterAware(),
                client.getClientOptions().orElseGet(ClientOptions::create),
                client.getClientResources()
                        .map(own -> own.mutate().tracing(Tracing.disabled()).build())
                        .orElse(null));
    }

    private List<RedisURI> addresses() {
        var cluster = factory.getClusterConfiguration();
        if (cluster != null) {
            return cluster.getClusterNodes().stream()
                    .map(node -> finish(at(node), cluster))
                    .toList();
        }
        RedisSentinelConfiguration sentinels = factory.getSentinelConfiguration();
        if (sentinels != null) {
            RedisURI.Builder master = RedisURI.builder()
                    .withSentinelMasterId(requireNonNull(sentinels.getMaster()).getName());
            sentinels
                    .getSentinels()
                    .forEach(node -> master.withSentinel(secured(at(node))
                            .withAuthentication(credentials().createSentinelCredentialsProvider(sentinels))
                            .build()));
            return List.of(finish(master.withDatabase(factory.getDatabase()), sentinels));
        }
        var socket = factory.getSocketConfiguration();
        if (socket != null) {
            return List.of(
                    finish(RedisURI.Builder.socket(socket.getSocket()).withDatabase(factory.getDatabase()), socket));
        }
        // No getter shows any other kind, and for such a one the getters below say localhost.
        Object servers = new DirectFieldAccessor(factory).getPropertyValue("configuration");
        Require.that(
                servers == null || servers instanceof RedisStandaloneConfiguration,
                "waybill.redis.host",
                "is not set, and the application's LettuceConnectionFactory has a %s, which does not follow a failover. Name the master there, or use sentinel or cluster"
                        .formatted(servers == null ? "" : servers.getClass().getSimpleName()));
        // Not getStandaloneConfiguration alone: after one of the factory's constructors, that is localhost.
        var login = new RedisStandaloneConfiguration();
        login.setUsername(factory.getStandaloneConfiguration().getUsername());
        login.setPassword(RedisPassword.of(factory.getPassword()));
        return List.of(finish(
                RedisURI.Builder.redis(factory.getHostName(), factory.getPort()).withDatabase(factory.getDatabase()),
                login));
    }

    private RedisURI finish(RedisURI.Builder address, RedisConfiguration login) {
        client.getClientName().ifPresent(address::withClientName);
        return secured(address)
                .withAuthentication(requireNonNull(credentials().createCredentialsProvider(login)))
                .build();
    }

    private RedisURI.Builder secured(RedisURI.Builder address) {
        return client.isUseSsl()
                ? address.withSsl(true).withVerifyPeer(client.getVerifyMode()).withStartTls(client.isStartTls())
                : address;
    }

    private RedisCredentialsProviderFactory credentials() {
        return client.getRedisCredentialsProviderFactory().orElseGet(() -> new RedisCredentialsProviderFactory() {});
    }

    private static RedisURI.Builder at(RedisNode node) {
        return RedisURI.Builder.redis(node.getRequiredHost(), node.getRequiredPort());
    }
}
