package dev.waybill.redis;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.config.ServerSettings;
import dev.waybill.message.Require;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslManagerBundle;
import org.springframework.util.StringUtils;

/**
 * Another Redis than the application's own. Each setting is that of spring.data.redis with the same name.
 *
 * @param url redis:// or rediss://, in the place of host, port, database, username and password
 * @param host the server's host; with this, url, sentinel or cluster, nothing is taken from spring.data.redis
 * @param port the server's port
 * @param database the database's number
 * @param username the user to log in as
 * @param password that user's password
 */
@ConfigurationProperties("waybill.redis")
record RedisSettings(
        @Nullable String url,
        @DefaultValue("localhost") String host,
        @DefaultValue("6379") String port,
        @DefaultValue("0") int database,
        @Nullable String username,
        @Nullable String password,
        @DefaultValue Ssl ssl,
        @Nullable Sentinel sentinel,
        @Nullable Cluster cluster) {

    RedisSettings {
        Require.that(
                sentinel == null || cluster == null,
                "waybill.redis.cluster",
                "is set beside sentinel. Remove one of them");
        Require.that(
                cluster == null || database == 0,
                "waybill.redis.database",
                "cannot be used on a Redis Cluster, which has only one. Use waybill.namespace");
    }

    /**
     * TLS to Redis.
     *
     * @param enabled whether to use TLS; a bundle implies it
     * @param bundle the SSL bundle with a private CA or a client certificate
     */
    record Ssl(@Nullable Boolean enabled, @Nullable String bundle) {
        boolean isOn() {
            return requireNonNullElse(enabled, bundle != null);
        }
    }

    /**
     * The sentinels that know the master.
     *
     * @param master the master's name
     * @param nodes host:port of each sentinel
     * @param username the user to log in to the sentinels as
     * @param password that user's password
     */
    record Sentinel(
            String master,
            @DefaultValue List<String> nodes,
            @Nullable String username,
            @Nullable String password) {
        Sentinel {
            Require.text("waybill.redis.sentinel.master", master);
            Require.that(!nodes.isEmpty(), "waybill.redis.sentinel.nodes", "is missing");
        }
    }

    /**
     * A Redis Cluster.
     *
     * @param nodes host:port of some of its nodes
     */
    record Cluster(List<String> nodes) {}

    /** The setting is text, since Kubernetes may give it a URL, which {@link ServerSettings} leaves out. */
    int portNumber() {
        Require.that(port.strip().matches("\\d{1,5}"), "waybill.redis.port", "must be a number");
        return Integer.parseInt(port.strip());
    }

    /** Leaves out the passwords. */
    @Override
    public String toString() {
        return "RedisSettings";
    }

    RedisServers servers(SslBundles bundles) {
        ClientOptions.Builder options = ClientOptions.builder()
                .socketOptions(SocketOptions.builder()
                        .connectTimeout(Duration.ofSeconds(2))
                        .build());
        if (ssl.bundle() != null) {
            SslManagerBundle managers = bundles.getBundle(ssl.bundle()).getManagers();
            options.sslOptions(SslOptions.builder()
                    .keyManager(managers.getKeyManagerFactory())
                    .trustManager(managers.getTrustManagerFactory())
                    .build());
        }
        return new RedisServers(addresses(), cluster != null, options.build(), null);
    }

    private List<RedisURI> addresses() {
        if (cluster != null) {
            return cluster.nodes().stream()
                    .map(node -> withLogin(at(node), username, password))
                    .toList();
        }

        if (sentinel == null && url != null) {
            RedisURI whole = parse(url);
            whole.setSsl(whole.isSsl() || ssl.isOn());
            return List.of(whole);
        }
        RedisURI.Builder server = RedisURI.builder().withDatabase(database);
        if (sentinel != null) {
            server.withSentinelMasterId(sentinel.master());
            sentinel.nodes()
                    .forEach(
                            node -> server.withSentinel(withLogin(at(node), sentinel.username(), sentinel.password())));
        } else {
            server.withHost(host).withPort(portNumber());
        }
        return List.of(withLogin(server, username, password));
    }

    private RedisURI withLogin(RedisURI.Builder server, @Nullable String username, @Nullable String password) {
        if (StringUtils.hasText(username)) {
            server.withAuthentication(username, requireNonNullElse(password, ""));
        } else if (StringUtils.hasText(password)) {
            server.withPassword(password.toCharArray());
        }
        return server.withSsl(ssl.isOn()).build();
    }

    private static RedisURI.Builder at(String hostAndPort) {
        RedisURI node = parse("redis://" + hostAndPort.strip());
        return RedisURI.Builder.redis(node.getHost(), node.getPort());
    }

    private static RedisURI parse(String url) {
        try {
            return RedisURI.create(url.strip());
        } catch (IllegalArgumentException quotesThePassword) {
            throw new IllegalArgumentException(
                    "Redis's url must look like redis://user:password@host:6379/0, and a node like host:6379");
        }
    }
}
