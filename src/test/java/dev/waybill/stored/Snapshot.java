package dev.waybill.stored;

import static dev.waybill.rig.Patience.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Tap;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Unchecked;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * All that one namespace has in Redis, on the broker and in its tables, in a form that any version of those can load.
 *
 * @param redis the commands that make its keys, whose bytes are read as ISO-8859-1
 * @param tables the statements that make them in H2
 */
record Snapshot(List<List<String>> redis, List<StoredQueue> queues, List<String> tables) {

    record StoredQueue(
            String name, Map<String, Object> arguments, List<String> bindings, List<StoredMessage> messages) {}

    /** Its properties are as AMQP has them in a frame. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record StoredMessage(String exchange, String routingKey, byte[] properties, String body) {}

    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_LONG_FOR_INTS)
            .build();

    /** Empties the queues. The retry queues come first, before their messages expire. */
    static Snapshot take(Rig rig, String namespace, List<String> queueNames, List<String> tables) {
        Map<String, List<StoredMessage>> messages = new LinkedHashMap<>();
        queueNames.forEach(queue -> messages.put(queue, drain(queue, rig.amqp())));
        List<StoredQueue> queues = new ArrayList<>();
        for (String name : queueNames) {
            String path = "queues/" + rig.name() + "/" + name;
            Map<String, Object> arguments = JSON.readerForMapOf(Object.class)
                    .readValue(rig.management().get(path).at("/arguments"));
            List<String> bindings = rig.management()
                    .get(path + "/bindings")
                    .json()
                    .valueStream()
                    .filter(binding -> !binding.path("source").asString().isEmpty())
                    .map(binding -> binding.path("routing_key").asString())
                    .toList();
            queues.add(new StoredQueue(name, arguments, bindings, messages.get(name)));
        }
        List<List<String>> commands = new ArrayList<>();
        texts(rig.redis().call("KEYS", namespace + ":*")).stream()
                .sorted()
                .forEach(key -> describe(key, rig.redis(), commands));
        return new Snapshot(commands, queues, tables);
    }

    static Snapshot read(Path file) {
        return JSON.readValue(file, Snapshot.class);
    }

    /** One entry a line. */
    void write(Path file) throws IOException {
        Function<List<?>, String> lines =
                entries -> entries.stream().map(JSON::writeValueAsString).collect(joining(",\n", "[\n", "\n]"));
        Files.createDirectories(file.getParent());
        Files.writeString(
                file,
                "{\"redis\": " + lines.apply(redis) + ",\n\"queues\": " + lines.apply(queues) + ",\n\"tables\": "
                        + lines.apply(tables) + "}\n");
    }

    void load(Rig rig, JdbcTemplate database) {
        redis.forEach(command -> rig.redis().call(command.toArray()));
        tables.forEach(database::execute);
        rig.amqp().run(channel -> {
            channel.exchangeDeclare("waybill", "topic", true);
            channel.confirmSelect();
            for (StoredQueue queue : queues) {
                channel.queueDeclare(queue.name(), true, false, false, queue.arguments());
                for (String binding : queue.bindings()) {
                    channel.queueBind(queue.name(), "waybill", binding);
                }
                for (StoredMessage message : queue.messages()) {
                    var properties =
                            new BasicProperties(new DataInputStream(new ByteArrayInputStream(message.properties())));
                    channel.basicPublish(
                            message.exchange(),
                            message.routingKey(),
                            properties,
                            message.body().getBytes(ISO_8859_1));
                }
            }
            channel.waitForConfirmsOrDie(60_000);
        });
    }

    private static List<StoredMessage> drain(String queue, Amqp amqp) {
        eventually(() -> assertThat(amqp.<Long>ask(channel -> channel.consumerCount(queue)))
                .isZero());
        long depth = amqp.depth(queue);
        Tap tap = amqp.tap(queue);
        eventually(() -> assertThat(tap.deliveries()).hasSize((int) depth));
        List<StoredMessage> messages = new ArrayList<>();
        for (var next : tap.deliveries()) {
            byte[] frame = Unchecked.call(
                    () -> next.getProperties().toFrame(0, next.getBody().length).getPayload());
            // Without the class's id, which a reader of the frame takes first.
            messages.add(new StoredMessage(
                    next.getEnvelope().getExchange(),
                    next.getEnvelope().getRoutingKey(),
                    Arrays.copyOfRange(frame, 2, frame.length),
                    new String(next.getBody(), ISO_8859_1)));
        }
        return messages;
    }

    private static void describe(String key, RedisServer redis, List<List<String>> commands) {
        BiConsumer<String, List<String>> add = (command, values) -> commands.add(
                Stream.concat(Stream.of(command, key), values.stream()).toList());
        switch (redis.call("TYPE", key).toString()) {
            case "string" -> add.accept("SET", List.of(redis.call("GET", key).toString()));
            case "hash" -> add.accept("HSET", texts(redis.call("HGETALL", key)));
            case "list" -> add.accept("RPUSH", texts(redis.call("LRANGE", key, 0, -1)));
            case "set" -> add.accept("SADD", texts(redis.call("SMEMBERS", key)));
            case "zset" -> {
                List<String> scoresFirst = new ArrayList<>(texts(redis.call("ZRANGE", key, 0, -1, "WITHSCORES")));
                Collections.reverse(scoresFirst);
                add.accept("ZADD", scoresFirst);
            }
            default -> {} // It has just expired.
        }
        String millisLeft = redis.call("PTTL", key).toString();
        if (!millisLeft.startsWith("-")) {
            add.accept("PEXPIRE", List.of(millisLeft));
        }
    }

    private static List<String> texts(Object reply) {
        return ((List<?>) reply).stream().map(Object::toString).toList();
    }
}
