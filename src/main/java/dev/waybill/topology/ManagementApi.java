package dev.waybill.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.ConnectionFactory;
import dev.waybill.config.BrokerConnector;
import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles.TroubleSource;
import dev.waybill.message.Require;
import dev.waybill.message.Text;
import dev.waybill.topology.LossRisk.QueueSetup;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.util.Assert;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;
import tools.jackson.databind.JsonNode;

/** Reads a queue's arguments and policy from RabbitMQ's management plugin, where one is configured. */
final class ManagementApi implements TroubleSource {
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(5);
    private static final String QUEUE =
            "/api/queues/{host}/{queue}?columns=type,members,durable,auto_delete,arguments,effective_policy_definition";

    private final @Nullable RestClient client;
    private final String virtualHost;
    private final Map<String, QueueSetup> lastSeen = new HashMap<>();
    private final Map<String, String> problemsByQueue = new ConcurrentHashMap<>();

    /** A plugin that does not answer is left alone for a while, or each queue would add its timeout to a pass. */
    private long silentUntil = System.nanoTime();

    ManagementApi(ManagementApiSettings settings, BrokerConnector broker, SslBundles bundles) {
        this.virtualHost = broker.shared().getVirtualHost();
        this.client = settings.url() == null ? null : client(settings, broker.newClient(), bundles);
    }

    @Override
    public List<Trouble> troubles() {
        return problemsByQueue.values().stream()
                .limit(1)
                .map(
                        why -> Trouble.Level.NOTABLE.of(
                                Trouble.Subject.BROKER,
                                "unseen policies",
                                why,
                                "A new policy that drops messages would go unnoticed. Check the URL, and that its user has the tag management"))
                .toList();
    }

    /** While the plugin does not answer, what it said last still holds. Empty if it has never said anything. */
    Optional<QueueSetup> setupOf(String queue) {
        if (client != null && System.nanoTime() - silentUntil >= 0) {
            try {
                lastSeen.put(
                        queue,
                        read(client.get()
                                .uri(QUEUE, virtualHost, queue)
                                .retrieve()
                                .requiredBody(JsonNode.class)));
                problemsByQueue.remove(queue);
            } catch (RestClientException | IllegalStateException e) {
                String why = "The policy of the queue %s cannot be read from waybill.management-api.url (%s)"
                        .formatted(
                                queue,
                                Text.oneLine(NestedExceptionUtils.getMostSpecificCause(e)
                                        .toString()));

                problemsByQueue.put(queue, why);
                if (e instanceof ResourceAccessException) {
                    silentUntil = System.nanoTime() + PAUSE_AFTER_FAILURE.toNanos();
                }
            }
        }
        return Optional.ofNullable(lastSeen.get(queue));
    }

    private static QueueSetup read(JsonNode queue) {
        Assert.state(queue.has("durable"), "the answer does not describe a queue");
        Map<String, String> arguments = entries(queue.path("arguments"));
        arguments.put("queue-type", queue.path("type").asString("classic"));
        return new QueueSetup(
                queue.path("durable").asBoolean(),
                queue.path("auto_delete").asBoolean(),
                arguments,
                entries(queue.path("effective_policy_definition")),
                queue.path("members").size());
    }

    private static Map<String, String> entries(JsonNode object) {
        Map<String, String> entries = new HashMap<>();
        object.forEachEntry((name, value) -> entries.put(name.replaceFirst("^x-", ""), value.asString("")));
        return entries;
    }

    private static RestClient client(ManagementApiSettings settings, ConnectionFactory amqp, SslBundles bundles) {
        HttpClient.Builder http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
        if (settings.sslBundle() != null) {
            http.sslContext(bundles.getBundle(settings.sslBundle()).createSslContext());
        }
        JdkClientHttpRequestFactory requests = new JdkClientHttpRequestFactory(http.build());
        requests.setReadTimeout(TIMEOUT);
        return RestClient.builder()
                .baseUrl(requireNonNull(settings.url()))
                .requestFactory(requests)
                .defaultHeaders(headers -> headers.setBasicAuth(
                        requireNonNullElse(settings.username(), amqp.getUsername()),
                        requireNonNullElse(settings.password(), amqp.getPassword()),
                        UTF_8))
                .build();
    }

    /**
     * Where Waybill can see the broker's policies, which AMQP does not show.
     *
     * @param url of RabbitMQ's management plugin, such as http://rabbitmq:15672. Without it, policies are not looked at
     * @param username by default that of the AMQP connection; it needs the tag "management"
     * @param password by default that of the AMQP connection
     * @param sslBundle the SSL bundle that trusts the plugin's certificate
     */
    @ConfigurationProperties("waybill.management-api")
    record ManagementApiSettings(
            @Nullable String url,
            @Nullable String username,
            @Nullable String password,
            @Nullable String sslBundle) {
        ManagementApiSettings {
            if (url == null) {
                Require.that(
                        username == null && password == null && sslBundle == null,
                        "waybill.management-api.url",
                        "is missing, and the other settings of waybill.management-api would do nothing");
            } else {
                url = Require.text("waybill.management-api.url", url).strip().replaceFirst("(/api)?/*$", "");
                Require.that(
                        url.matches("(?i)https?://[^/@\\s]+(/[^\\s?#]*)?"),
                        "waybill.management-api.url",
                        "must be an http or https URL with no user name, such as http://rabbitmq:15672");
            }
            if (password != null) {
                Require.text("waybill.management-api.password", password);
            }
        }

        /** Leaves out the password. */
        @Override
        public String toString() {
            return String.valueOf(url);
        }
    }
}
