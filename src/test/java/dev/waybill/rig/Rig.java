package dev.waybill.rig;

import dev.waybill.boot.WaybillApplication;
import dev.waybill.message.OrderingKey;
import dev.waybill.servers.RabbitServer;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Scratch;
import dev.waybill.servers.Server;
import dev.waybill.servers.Servers;
import dev.waybill.servers.TcpProxy;
import dev.waybill.servers.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/**
 * One test's own virtual host and Redis namespace, and the instances that it starts on them. Settings
 * are given as the YAML under {@code waybill:}, and schedules are short unless it says otherwise.
 */
public final class Rig implements AutoCloseable {
    /** The largest message that the shared broker takes. */
    public static final int BROKER_LIMIT = 2 << 20;

    /** The settings of one token for each role: the role's first letter, and then {@code -secret}. */
    public static final String TOKENS = """
        security:
          tokens:
            - {name: shop, token: p-secret, role: publisher}
            - {name: dashboard, token: v-secret, role: viewer}
            - {name: on-call, token: o-secret, role: operator}
        """;

    private static final Supplier<RabbitServer> SHARED_BROKER =
            SingletonSupplier.of(() -> Servers.rabbit("max_message_size = " + BROKER_LIMIT));
    private static final Supplier<RedisServer> SHARED_REDIS = SingletonSupplier.of(Servers::redis);
    private static final String SHORT_SCHEDULES = """
            waybill:
              publish: {max-attempts: 3, backoff: 50ms, max-backoff: 200ms}
              inbox: {lease: 10s}
            """;

    private final String name = "t" + UUID.randomUUID().toString().substring(0, 8);
    private final Path folder = Scratch.newFolder(name);
    private final RabbitServer broker;
    private final Amqp amqp;
    private final Map<String, Object> settings = new LinkedHashMap<>();
    private final Deque<AutoCloseable> owned = new ConcurrentLinkedDeque<>();
    private RedisServer redis = SHARED_REDIS.get();
    private int instances;

    public Rig() {
        this(SHARED_BROKER.get());
    }

    public Rig(RabbitServer broker) {
        this.broker = broker;
        management().put("vhosts/" + name, "{}");
        this.amqp = own(new Amqp(broker, name));
        set("waybill.namespace", name).set("spring.rabbitmq.virtual-host", name).set("rig.effects", folder);
        set("springdoc.api-docs.enabled", false);
        set("spring.rabbitmq.host", broker.host())
                .set("spring.data.redis.host", redis.host())
                .direct();
    }

    /** A queue's settings, bound to {@code <name>.#}. */
    public static String queue(String name, String... more) {
        return "{name: %s, bindings: [{exchange: waybill, routing-key: '%1$s.#'}], %s}"
                .formatted(name, String.join(", ", more));
    }

    /** The settings of the one queue {@code work}. */
    public static String work(String... more) {
        return queues(queue("work", more));
    }

    public static String queues(String... queues) {
        return "queues: [" + String.join(", ", queues) + "]\n";
    }

    /** That of the virtual host, and the namespace. */
    public String name() {
        return name;
    }

    public Path folder() {
        return folder;
    }

    public Amqp amqp() {
        return amqp;
    }

    public RabbitServer broker() {
        return broker;
    }

    public Management management() {
        return new Management(broker);
    }

    public RedisServer redis() {
        return redis;
    }

    public Effects effects() {
        return new Effects(folder);
    }

    public Receiver receiver() {
        return own(new Receiver());
    }

    /** The Redis keys of this namespace, without their prefix. */
    public List<String> keys() {
        return ((List<?>) redis.call("KEYS", name + ":*"))
                .stream().map(key -> key.toString().replaceFirst(".*?}:", "")).toList();
    }

    /** The ids that Redis lists as unfinished under their ordering key. */
    public List<String> listedAsUnfinished() {
        List<String> ids = new ArrayList<>();
        for (Object list : (List<?>) redis.call("KEYS", name + ":*:correlations")) {
            for (Object entry : (List<?>) redis.call("ZRANGE", list, 0, -1)) {
                String id = entry.toString().split(":", 2)[1];
                Object key = redis.call("HGET", list.toString().replace(":correlations", ":m:" + id), "orderingKey");
                if (key != null && entry.toString().startsWith(OrderingKey.term(key.toString()))) {
                    ids.add(id);
                }
            }
        }
        return ids;
    }

    /** Closes it with the rig, before all that came earlier. */
    public <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    /** A Spring setting, for the instances that start from now on. */
    public Rig set(String setting, Object value) {
        settings.put(setting, value);
        return this;
    }

    public Rig unset(String setting) {
        settings.remove(setting);
        return this;
    }

    /** Instances that start from now on have the {@link ScriptedListener}. */
    public Rig listening() {
        return set("spring.main.sources", ScriptedListener.class.getName());
    }

    /** Instances that start from now on serve the OpenAPI document, as by default. It is a quarter of the cost of a start. */
    public Rig documented() {
        return unset("springdoc.api-docs.enabled");
    }

    /** Instances that start from now on use this Redis, which is closed with the rig. */
    public RedisServer use(RedisServer server) {
        redis = own(server);
        direct();
        return server;
    }

    /** Instances that start from now on reach the broker through this. */
    public TcpProxy brokerProxy() {
        return proxy(broker, "spring.rabbitmq.port");
    }

    public TcpProxy redisProxy() {
        return proxy(redis, "spring.data.redis.port");
    }

    /** Instances that start from now on have no proxies. */
    public Rig direct() {
        return set("spring.rabbitmq.port", broker.port()).set("spring.data.redis.port", redis.port());
    }

    /** Starts an instance in this JVM, and waits for its topology. */
    public Service start(String yaml) {
        Service service = startUnready(yaml);
        service.awaitTopology();
        return service;
    }

    public Service startUnready(String yaml) {
        return application(WaybillApplication.class, yaml);
    }

    /** Starts an application that has the starter, in this JVM. */
    public Service application(Class<?> source, String yaml) {
        return own(Service.start(source, arguments(yaml)));
    }

    /** The built jar as users run it, not yet started. */
    public ServiceProcess process(String yaml) {
        return own(new ServiceProcess(ServiceProcess.QUICK, arguments(yaml), folder.resolve(instances + ".log")));
    }

    /** Starts an instance in a process of its own, and waits for its topology. */
    public ServiceProcess launch(String yaml) {
        ServiceProcess process = own(new ServiceProcess(
                        ServiceProcess.QUICK,
                        UnpackedJar.program(),
                        arguments(yaml),
                        folder.resolve(instances + ".log")))
                .start();
        process.awaitTopology();
        return process;
    }

    public Path write(String file, String text) {
        return Unchecked.call(() -> Files.writeString(folder.resolve(file), text));
    }

    @Override
    public void close() throws Exception {
        effects().release();
        for (AutoCloseable resource : owned) {
            resource.close();
        }
        if (broker.isRunning()) {
            management().delete("vhosts/" + name);
        }
    }

    private TcpProxy proxy(Server server, String setting) {
        TcpProxy proxy = own(new TcpProxy(server.host(), server.port()));
        set(setting, proxy.port());
        return proxy;
    }

    /** The command line of an instance with these settings. */
    public List<String> arguments(String yaml) {
        Path file = write(++instances + ".yml", SHORT_SCHEDULES + "---\nwaybill:\n" + yaml.indent(2));
        List<String> arguments = new ArrayList<>(List.of("--spring.config.additional-location=" + file.toUri()));
        settings.forEach((setting, value) -> arguments.add("--" + setting + "=" + value));
        return arguments;
    }
}
