package dev.waybill.bench;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.rig.Amqp;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.RabbitServer;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import dev.waybill.servers.Unchecked;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** One broker and one Redis, and the services that are started on them. */
final class Stage implements AutoCloseable {
    /** For a further namespace, which would declare {@code sink} with another dead-letter queue. */
    static final String SHARED_SINK = "--waybill.queues[0].declare=false";

    final RabbitServer broker = Servers.rabbit();
    final RedisServer redis = Servers.redis();
    final Amqp amqp = new Amqp(broker, "/");

    private final long brokerPid =
            Long.parseLong(broker.ctl("eval", "list_to_integer(os:getpid()).").strip());
    final Path folder;
    final Path jar;
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    Stage(Path folder, Path jar) {
        this.folder = folder;
        this.jar = jar.toAbsolutePath();
    }

    /** Waybill with its defaults, a queue {@code sink} that nobody consumes, and these further settings. */
    ServiceProcess waybill(String namespace, List<String> jvmOptions, String... settings) {
        ServiceProcess process = unready(namespace, jvmOptions, settings);
        process.awaitTopology();
        return process;
    }

    /** The same, with no wait for its topology. */
    ServiceProcess unready(String namespace, List<String> jvmOptions, String... settings) {
        return new ServiceProcess(jar, jvmOptions, arguments(namespace, settings), folder.resolve(namespace + ".log"))
                .start();
    }

    List<String> arguments(String namespace, String... settings) {
        List<String> arguments = new ArrayList<>(connections());
        arguments.add("--waybill.namespace=" + namespace);
        arguments.addAll(queue(0, "sink"));
        arguments.addAll(List.of(settings));
        return arguments;
    }

    /** Also consumes the queue {@code work}, and declares {@code plain} for the plain listener. */
    ServiceProcess consumingWaybill(List<String> jvmOptions) {
        return waybill(
                "waybill",
                jvmOptions,
                Stream.of(
                                queue(1, "work"),
                                queue(2, "plain"),
                                List.of("--spring.main.sources=" + EmptyListener.class.getName()))
                        .flatMap(List::stream)
                        .toArray(String[]::new));
    }

    /** Not yet started. */
    ServiceProcess textbook() {
        List<String> arguments = Stream.concat(connections().stream(), Textbook.SETTINGS.stream())
                .toList();
        return new ServiceProcess(
                List.of(),
                ServiceProcess.program(
                        Textbook.class,
                        jar -> !jar.matches(
                                ".*(security|opentelemetry|tracing|springdoc|jdbc|jpa|hibernate|modulith).*")),
                arguments,
                folder.resolve("textbook.log"));
    }

    /** Closes it with the stage. */
    <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    long pendingIn(String namespace) {
        return Long.parseLong(redis.call("ZCARD", namespace + ":{0}:pending").toString());
    }

    long pendingInTextbook() {
        return Long.parseLong(redis.call("SCARD", Textbook.PENDING).toString());
    }

    /** Waits for the queue to have exactly this many, and so checks a count. */
    void awaitDepth(String queue, long count) {
        until(() -> amqp.depth(queue) >= count);
        assertThat(amqp.depth(queue)).as("the messages in " + queue).isEqualTo(count);
    }

    /** Empties the queues and Redis, and lets Redis finish with its log, so that no trial pays for the one before. */
    void clear() {
        amqp.run(channel -> channel.queuePurge("sink"));
        clearRedis();
    }

    void clearRedis() {
        redis.call("FLUSHALL");
        until(() -> redis.info("aof_rewrite_in_progress") == 0);
    }

    /** The CPU seconds so far of this service, Redis and the broker. */
    double[] cpuSeconds(ServiceProcess service) {
        return new double[] {
            cpuSeconds(service.pid()),
            Stream.of("sys", "user", "sys_children", "user_children")
                    .mapToDouble(kind -> redis.info("used_cpu_" + kind))
                    .sum(),
            cpuSeconds(brokerPid)
        };
    }

    static void until(Callable<Boolean> condition) {
        await().dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(ofMillis(20))
                .atMost(ofMinutes(10))
                .until(condition);
    }

    @Override
    public void close() {
        owned.forEach(resource -> Unchecked.call(() -> {
            resource.close();
            return resource;
        }));
        amqp.close();
        broker.close();
        redis.close();
    }

    private static double cpuSeconds(long pid) {
        return ProcessHandle.of(pid)
                        .flatMap(process -> process.info().totalCpuDuration())
                        .orElseThrow()
                        .toMillis()
                / 1000.0;
    }

    List<String> connections() {
        return List.of(
                "--spring.rabbitmq.host=" + broker.host(),
                "--spring.rabbitmq.port=" + broker.port(),
                "--spring.data.redis.host=" + redis.host(),
                "--spring.data.redis.port=" + redis.port());
    }

    static List<String> queue(int index, String name) {
        String prefix = "--waybill.queues[" + index + "].";
        return List.of(
                prefix + "name=" + name,
                prefix + "bindings[0].exchange=waybill",
                prefix + "bindings[0].routing-key=" + name);
    }
}
