package dev.waybill.config;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.CredentialsProvider;
import com.rabbitmq.client.impl.CredentialsRefreshService;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Address;
import org.springframework.amqp.rabbit.connection.AbstractConnectionFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.RabbitConnectionFactoryBean;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.boot.amqp.autoconfigure.CachingConnectionFactoryConfigurer;
import org.springframework.boot.amqp.autoconfigure.ConnectionFactoryCustomizer;
import org.springframework.boot.amqp.autoconfigure.RabbitConnectionDetails;
import org.springframework.boot.amqp.autoconfigure.RabbitConnectionFactoryBeanConfigurer;
import org.springframework.boot.amqp.autoconfigure.RabbitProperties;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslOptions;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;

/** Makes Waybill's connections to RabbitMQ from Spring Boot's settings.  It never uses those of the application. */
public final class BrokerConnector implements SmartLifecycle {

    private static final String SPRINGS_FACTORY = "org.springframework.amqp.rabbit.connection.ConnectionFactory";

    private final com.rabbitmq.client.ConnectionFactory client;
    private final List<String> nodes;
    private final CachingConnectionFactoryConfigurer addresses;
    private final CachingConnectionFactory shared;
    private volatile boolean running;

    BrokerConnector(ApplicationContext application, SslBundles bundles) throws Exception {
        ServerSettings where = new ServerSettings(
                application.getEnvironment(), "waybill.rabbitmq", "spring.rabbitmq", List.of("host", "addresses"));
        where.checkNotPartOf("addresses");
        RabbitProperties settings = withShortTimeouts();
        where.binder().bind("", Bindable.ofInstance(settings));
        AbstractConnectionFactory adopted = where.hasOwn() ? null : adoptedFactory(application);
        RabbitConnectionDetails address =
                adopted == null ? addressIn(where, settings, application, bundles) : () -> addressesOf(adopted);
        this.nodes =
                address.getAddresses().stream().map(BrokerConnector::nameOf).toList();
        this.client = adopted == null
                ? clientFor(address, where, settings, application, bundles)
                : clientLike(adopted, settings);
        this.addresses = new CachingConnectionFactoryConfigurer(settings, address);
        this.shared = new CachingConnectionFactory(newClient());
        configure(shared, "waybill-consumer");
    }

    /** The factory that an adopted application makes in its own code, and that so names its broker. */
    private static @Nullable AbstractConnectionFactory adoptedFactory(ApplicationContext application) {
        return Binder.get(application.getEnvironment())
                                .bind("waybill.adopt", Boolean.class)
                                .orElse(false)
                        && ServerSettings.isDefinedInCode(application, SPRINGS_FACTORY)
                ? application.getBeanProvider(AbstractConnectionFactory.class).getIfUnique()
                : null;
    }

    private static RabbitConnectionDetails addressIn(
            ServerSettings where, RabbitProperties settings, ApplicationContext application, SslBundles bundles) {
        String details = RabbitConnectionDetails.class.getName();
        if (where.hasOwn()) {
            where.checkNotOnlyInCode(application, SPRINGS_FACTORY, details);
            return new RabbitAddress(settings, bundles);
        }
        if (!ServerSettings.isDefinedInCode(application, details)) {
            where.checkNotOnlyInCode(application, SPRINGS_FACTORY);
        }
        return application
                .getBeanProvider(RabbitConnectionDetails.class)
                .getIfUnique(() -> new RabbitAddress(settings, bundles));
    }

    private static ConnectionFactory clientFor(
            RabbitConnectionDetails address,
            ServerSettings where,
            RabbitProperties settings,
            ApplicationContext application,
            SslBundles bundles)
            throws Exception {
        var configurer = new RabbitConnectionFactoryBeanConfigurer(application, settings, address, bundles);
        if (!where.hasOwnAddress()) {
            application.getBeanProvider(CredentialsProvider.class).ifUnique(configurer::setCredentialsProvider);
            application
                    .getBeanProvider(CredentialsRefreshService.class)
                    .ifUnique(configurer::setCredentialsRefreshService);
        }
        var made = new BundledTlsFactoryBean(address.getSslBundle());
        configurer.configure(made);
        made.afterPropertiesSet();
        ConnectionFactory client = requireNonNull(made.getObject());
        if (!where.hasOwnAddress()) {
            application
                    .getBeanProvider(ConnectionFactoryCustomizer.class)
                    .orderedStream()
                    .forEach(own -> own.customize(client));
        }
        return client;
    }

    private static ConnectionFactory clientLike(AbstractConnectionFactory adopted, RabbitProperties settings) {
        ConnectionFactory client = adopted.getRabbitConnectionFactory().clone();
        client.setConnectionTimeout(
                (int) requireNonNull(settings.getConnectionTimeout()).toMillis());
        client.setChannelRpcTimeout((int) settings.getChannelRpcTimeout().toMillis());
        client.setRequestedHeartbeat(
                (int) requireNonNull(settings.getRequestedHeartbeat()).toSeconds());
        return client;
    }

    private static List<RabbitConnectionDetails.Address> addressesOf(AbstractConnectionFactory factory) {
        // Its getter is not public.
        return new DirectFieldAccessor(factory).getPropertyValue("addresses") instanceof List<?> several
                ? several.stream()
                        .map(com.rabbitmq.client.Address.class::cast)
                        .map(node -> new RabbitConnectionDetails.Address(
                                node.getHost(),
                                ConnectionFactory.portOrDefault(
                                        node.getPort(),
                                        factory.getRabbitConnectionFactory().isSSL())))
                        .toList()
                : List.of(new RabbitConnectionDetails.Address(requireNonNull(factory.getHost()), factory.getPort()));
    }

    /** Whether a factory of the application's is for Waybill's broker and virtual host, and for no other. */
    public boolean isReachedBy(org.springframework.amqp.rabbit.connection.ConnectionFactory factory) {
        return factory instanceof AbstractConnectionFactory one
                && one.getVirtualHost().equals(shared.getVirtualHost())
                && addressesOf(one).stream().map(BrokerConnector::nameOf).anyMatch(nodes::contains);
    }

    /** The defaults would leave a broker that has gone silent unnoticed for minutes. */
    private static RabbitProperties withShortTimeouts() {
        RabbitProperties defaults = new RabbitProperties();
        defaults.setConnectionTimeout(Duration.ofSeconds(3));
        defaults.setChannelRpcTimeout(Duration.ofSeconds(5));
        defaults.setRequestedHeartbeat(Duration.ofSeconds(10));
        return defaults;
    }

    private static String nameOf(RabbitConnectionDetails.Address node) {
        return node.host().toLowerCase(Locale.ROOT).replaceFirst("^(127\\.0\\.0\\.1|\\[?::1]?)$", "localhost") + ":"
                + node.port();
    }

    /** The broker's addresses, each as host:port. */
    public List<String> nodes() {
        return nodes;
    }

    /** The connection for declaring and counting, which an alarm does not block since it never publishes. */
    public CachingConnectionFactory shared() {
        return shared;
    }

    /** For a further connection, whose factory is then given to {@link #configure}. */
    public com.rabbitmq.client.ConnectionFactory newClient() {
        return client.clone();
    }

    /** Points the factory at the broker, and undoes what is meant for the application's own connection. */
    public void configure(CachingConnectionFactory factory, String connectionName) {
        addresses.configure(factory);
        factory.setConnectionCacheSize(1);
        factory.setCacheMode(CachingConnectionFactory.CacheMode.CHANNEL);
        factory.setChannelCheckoutTimeout(0);
        factory.setCloseTimeout(1000);
        factory.setConnectionNameStrategy(unused -> connectionName);
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        shared.resetConnection();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Stops after all that uses it. */
    @Override
    public int getPhase() {
        return 100;
    }

    /** Where the broker of {@code waybill.rabbitmq} is, in the form that Spring Boot's configurers take. */
    private record RabbitAddress(RabbitProperties settings, SslBundles bundles) implements RabbitConnectionDetails {

        @Override
        public List<Address> getAddresses() {
            return settings.determineAddresses().stream()
                    .map(text -> com.rabbitmq.client.Address.parseAddress(text))
                    .map(parsed -> new Address(parsed.getHost(), parsed.getPort()))
                    .toList();
        }

        @Override
        public String getUsername() {
            return settings.determineUsername();
        }

        @Override
        public @Nullable String getPassword() {
            return settings.determinePassword();
        }

        @Override
        public @Nullable String getVirtualHost() {
            return settings.determineVirtualHost();
        }

        @Override
        public @Nullable SslBundle getSslBundle() {
            String bundle = settings.getSsl().getBundle();
            return bundle != null && settings.getSsl().determineEnabled() ? bundles.getBundle(bundle) : null;
        }
    }

    /** Applies an SSL bundle to the RabbitMQ client. Spring Boot's configurer does so only for a class that is not public. */
    private static final class BundledTlsFactoryBean extends RabbitConnectionFactoryBean {

        private final @Nullable SslBundle bundle;

        BundledTlsFactoryBean(@Nullable SslBundle bundle) {
            this.bundle = bundle;
        }

        @Override
        protected void setUpSSL() {
            if (bundle == null) {
                super.setUpSSL();
                return;
            }
            ConnectionFactory client = getRabbitConnectionFactory();
            client.useSslProtocol(bundle.createSslContext());
            SslOptions options = bundle.getOptions();
            client.setSocketConfigurator(client.getSocketConfigurator().andThen(socket -> {
                if (socket instanceof SSLSocket tls) {
                    if (options.getCiphers() != null) {
                        tls.setEnabledCipherSuites(options.getCiphers());
                    }
                    if (options.getEnabledProtocols() != null) {
                        tls.setEnabledProtocols(options.getEnabledProtocols());
                    }
                }
            }));
        }
    }

    /**
     * Another RabbitMQ than the application's own. Each setting is that of spring.rabbitmq with the same name.
     *
     * @param host the broker's host; with this or addresses, nothing is taken from spring.rabbitmq
     * @param port the broker's port; 5672, or 5671 with TLS
     * @param addresses host:port of each node of a cluster
     * @param username the user to log in as
     * @param password that user's password
     * @param virtualHost the virtual host
     */
    @ConfigurationProperties("waybill.rabbitmq")
    record RabbitSettings(
            @Nullable String host,
            // Text, since Kubernetes may give it a URL, which ServerSettings leaves out.
            @Nullable String port,
            @Nullable List<String> addresses,
            @Nullable String username,
            @Nullable String password,
            @Nullable String virtualHost,
            @Nullable Ssl ssl) {

        /**
         * TLS to the broker.
         *
         * @param enabled whether to use TLS; a bundle implies it
         * @param bundle the SSL bundle with a private CA or a client certificate
         */
        record Ssl(@Nullable Boolean enabled, @Nullable String bundle) {}

        /** Leaves out the password. */
        @Override
        public String toString() {
            return "RabbitSettings";
        }
    }
}
