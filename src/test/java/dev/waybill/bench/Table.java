package dev.waybill.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Amqp;
import dev.waybill.rig.Crowd;
import dev.waybill.rig.Management;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.DatabaseKind;
import dev.waybill.servers.DatabaseServer;
import dev.waybill.servers.Servers;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The trials of {@code waybill_outbox} on PostgreSQL, with two instances that have small heaps. */
final class Table implements AutoCloseable {

    private static final String NAME = "table";
    private static final int SAMPLES = 41;
    private static final String ROW =
            "'{\"id\": \"' || %s || '\", \"routingKey\": \"sink\", \"payload\": \"' || repeat('x', 1022) || '\"}'";

    private final Stage stage;
    private final Figures figures;
    private final DatabaseServer postgresql = Servers.database(DatabaseKind.POSTGRESQL);
    private final SingleConnectionDataSource connection;
    private final JdbcTemplate sql;
    private final Amqp amqp;
    private final List<ServiceProcess> instances;
    private final Random random = new Random(1);

    Table(Stage stage, Figures figures) {
        this.stage = stage;
        this.figures = figures;
        String url = postgresql.newDatabase("bench");
        this.connection = new SingleConnectionDataSource(url, true);
        this.sql = new JdbcTemplate(connection);
        new Management(stage.broker).put("vhosts/" + NAME, "{}");
        this.amqp = new Amqp(stage.broker, NAME);
        this.instances = Crowd.of(
                2,
                2,
                number -> stage.waybill(
                        NAME,
                        List.of("-Xmx256m"),
                        "--spring.rabbitmq.virtual-host=" + NAME,
                        "--spring.datasource.url=" + url,
                        "--spring.main.sources=" + TransactionalSender.class.getName(),
                        "--waybill.database.enabled=true",
                        "--waybill.database.initialize-schema=always"));
    }

    void sendToConfirm() {
        toConfirm(
                Report.COMMIT_TO_CONFIRM,
                id -> Long.parseLong(instances
                        .get(random.nextInt(2))
                        .post("/send/" + id)
                        .is(200)
                        .text()));
    }

    void insertToConfirm() {
        toConfirm(Report.INSERT_TO_CONFIRM, id -> {
            long before = System.currentTimeMillis();
            sql.update("insert into waybill_outbox (message) values (%s)".formatted(ROW.formatted("?")), id);
            return before;
        });
    }

    /**
     * The forwarders' lock keeps the rows in the table until all are there, and the trial ends with the last confirm. The
     * queue is emptied as it fills, since the broker slows down with a deep one, whatever the table holds.
     */
    void drain(String name, int count) {
        emptySink();
        Stage.until(() -> sql.update(
                        "update waybill_lock set owner = 'bench', expires_at = 'infinity' where name = 'forwarder' and owner = ''")
                == 1);
        stage.clearRedis();
        sql.execute("truncate waybill_outbox");
        sql.update(
                "insert into waybill_outbox (message) select %s from generate_series(1, ?) number"
                        .formatted(ROW.formatted("number")),
                count);
        sql.execute("checkpoint");

        long start = System.nanoTime();
        sql.update("update waybill_lock set owner = '' where name = 'forwarder'");
        AtomicLong arrived = new AtomicLong();
        Stage.until(() -> arrived.addAndGet(emptySink()) >= count && stage.pendingIn(NAME) == 0);
        figures.note(name, count * 1e9 / (System.nanoTime() - start));

        assertThat(arrived.get() + emptySink()).isEqualTo(count);
        assertThat(instances).allSatisfy(instance -> assertThat(instance.log()).doesNotContain("OutOfMemoryError"));
    }

    @Override
    public void close() {
        instances.forEach(ServiceProcess::close);
        emptySink();
        amqp.close();
        connection.destroy();
        postgresql.close();
    }

    private long emptySink() {
        return amqp.ask(channel -> channel.queuePurge("sink").getMessageCount());
    }

    private void toConfirm(String name, ToLongFunction<String> commit) {
        figures.note(
                name,
                Figures.percentile(
                        IntStream.range(0, SAMPLES).mapToDouble(sample -> {
                            // A random pause, so that the system is idle and the commits do not fall in step with the
                            // polls.
                            LockSupport.parkNanos(MILLISECONDS.toNanos(20 + random.nextInt(200)));
                            String id = UUID.randomUUID().toString();
                            long committedAt = commit.applyAsLong(id);
                            Stage.until(() -> "confirmed"
                                    .equals(String.valueOf(stage.redis.call("HGET", NAME + ":{0}:m:" + id, "state"))));
                            return (double)
                                    (Instant.parse(instances.get(0).waybill(id).at("/timeline/1/at"))
                                                    .toEpochMilli()
                                            - committedAt);
                        }),
                        50));
    }
}
