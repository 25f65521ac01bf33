package dev.waybill.chaos;

import dev.waybill.adoption.LegacyShop;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.DatabaseKind;
import dev.waybill.servers.DatabaseServer;
import dev.waybill.servers.RabbitServer;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Server;
import dev.waybill.servers.Servers;
import dev.waybill.servers.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** PostgreSQL, Redis, the broker and two instances of the {@link Shop} or of the {@link LegacyShop}. */
final class ShopSite implements AutoCloseable {

    /** Schedules are short, and budgets larger than the faults of a run can use up. */
    private static final String SETTINGS = """
            server.address: 127.0.0.1
            spring.datasource.hikari.maximum-pool-size: 20
            management.endpoints.web.exposure.include: health, outbox, metrics
            management.endpoint.health.show-details: always
            waybill:
              database: {enabled: true, initialize-schema: always}
              publish: {max-attempts: 8, backoff: 100ms, max-backoff: 500ms, confirm-timeout: 5s}
              outbox: {lease: 3s}
              inbox: {lease: 4s}
              %s
            """;

    private static final String QUEUE = "transactional: true, prefetch: 10, retry-delays: [1s, 1s, 2s, 2s, 4s]";

    final DatabaseServer postgresql = Servers.database(DatabaseKind.POSTGRESQL);
    final RedisServer redis = Servers.redis();
    final RabbitServer broker = Servers.rabbit();
    final DataSource database;
    final List<ServiceProcess> instances;

    /** False for plain Spring, which has none of Waybill's. */
    final boolean hasTables;

    private final boolean adopted;
    private final Path folder;

    ShopSite(Path folder, boolean adopted, boolean control) throws IOException {
        this.adopted = adopted;
        this.hasTables = !(adopted && control);
        this.folder = folder;
        String url = postgresql.newDatabase("shop");
        database = new DriverManagerDataSource(url);
        Stream.of("orders", "bills", "receipts")
                .forEach(table -> new JdbcTemplate(database).execute("create table " + table + " (number bigint)"));
        Path settings = Files.writeString(
                folder.resolve("shop.yml"),
                SETTINGS.formatted(
                        adopted
                                ? "adopt: true\n  exchanges: [{name: shop}]\n  enabled: %s\n  defaults: {%s}"
                                        .formatted(!control, QUEUE)
                                : Rig.queues(Rig.queue("bills", QUEUE), Rig.queue("receipts", QUEUE))));
        List<String> arguments = List.of(
                "--spring.config.additional-location=" + settings.toUri(),
                "--chaos.control=" + control,
                "--spring.datasource.url=" + url,
                "--spring.rabbitmq.addresses=" + broker.host() + ":" + broker.port(),
                "--waybill.redis.url=redis://" + redis.host() + ":" + redis.port());
        List<String> program = ServiceProcess.program(
                adopted ? LegacyShop.class : Shop.class,
                jar -> !jar.matches(
                        ".*(security|opentelemetry|tracing|springdoc|jpa|hibernate|data-redis|modulith).*"));
        instances = IntStream.range(0, Site.INSTANCES)
                .mapToObj(number -> new ServiceProcess(
                        ServiceProcess.QUICK, program, arguments, folder.resolve("instance-" + number + ".log")))
                .toList();
    }

    void startInstances() {
        instances.forEach(ServiceProcess::spawn);
        instances.forEach(instance -> instance.start()
                .awaitValue(hasTables ? "/actuator/health/waybill" : "/actuator/health", "/status", "UP"));
    }

    /** The row by which another program sends the order to be billed. */
    String rowFor(long order) {
        return adopted
                ? "{\"routingKey\": \"bills.due\", \"exchange\": \"shop\", \"payload\": {\"order_id\": %s}}"
                        .formatted(order)
                : "{\"routingKey\": \"bills.due\", \"payload\": %s}".formatted(order);
    }

    List<Long> numbersIn(String table) {
        return new JdbcTemplate(database).queryForList("select number from " + table, Long.class);
    }

    /** The rows, messages and deliveries that are still under way, by where they are. */
    Map<String, Long> unfinished() {
        Map<String, Long> left = new TreeMap<>();
        if (hasTables) {
            left.put(
                    "waybill_outbox",
                    new JdbcTemplate(database).queryForObject("select count(*) from waybill_outbox", Long.class));
        }
        left.put(
                "the outbox",
                Long.parseLong(redis.call("ZCARD", "waybill:{0}:pending").toString()));
        left.put(
                "dead letters",
                Long.parseLong(redis.call("ZCARD", "waybill:{0}:dead").toString()));
        try (Amqp amqp = new Amqp(broker, "/")) {
            Stream.of("bills", "receipts")
                    .flatMap(queue ->
                            Stream.of("", ".retry.1s", ".retry.2s", ".retry.4s").map(suffix -> queue + suffix))
                    // Adopted, receipts is a serial queue, whose retries wait in place.
                    .filter(queue -> !queue.contains(".retry.") || !adopted || (hasTables && queue.startsWith("bills")))
                    .forEach(queue -> left.put(queue, amqp.depth(queue)));
        }
        left.values().removeIf(count -> count == 0);
        return left;
    }

    @Override
    public void close() {
        instances.forEach(ServiceProcess::close);
        for (Server server : List.of(postgresql, redis, broker)) {
            Unchecked.call(() -> Files.writeString(folder.resolve("server-" + server.port() + ".log"), server.log()));
            server.close();
        }
    }
}
