package dev.waybill.stored;

import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Api;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.Ports;
import dev.waybill.servers.TcpProxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.h2.tools.Server;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Has a release's jar bring messages into every state, kills it, and keeps what it has left. {@code scripts/keep-stored} runs this. */
final class Recording {

    static final String NAMESPACE = "stored";

    private Recording() {}

    /** Format 1 has no ordering keys, kept payloads or tables. */
    static String settings(int format, Receiver receiver) {
        String work = Rig.queue("work", "requeues: 0", "retry-delays: [5s]", format > 1 ? "transactional: true" : "");
        String paused = Rig.queue("paused", "retry-delays: []", receiver.setting());
        String keyed = Rig.queue("keyed", "ordered: true", "retry-delays: []", receiver.setting());
        return "outbox: {partitions: 2, lease: 2s}\n"
                + (format == 1
                        ? Rig.queues(work, paused)
                        : Rig.queues(work, paused, keyed)
                                + "payload-retention: 1h\ndatabase: {enabled: true, initialize-schema: always}");
    }

    /** Takes the jar, its format, and the file to write. */
    public static void main(String[] arguments) throws Exception {
        int format = Integer.parseInt(arguments[1]);
        var h2 = Server.createTcpServer("-tcpPort", "" + Ports.free(), "-ifNotExists", "-tcpDaemon")
                .start();
        String url = "jdbc:h2:tcp://127.0.0.1:" + h2.getPort() + "/mem:stored;DB_CLOSE_DELAY=-1;USER=sa";
        JdbcTemplate sql = new JdbcTemplate(new DriverManagerDataSource(url));
        try (Rig rig = new Rig()
                .set("waybill.namespace", NAMESPACE)
                .set("spring.datasource.url", url)
                .listening()) {
            Receiver receiver = rig.receiver();
            receiver.answer(call -> 422);
            TcpProxy broker = rig.brokerProxy();
            Path jar = Path.of(arguments[0]);
            ServiceProcess release = start(jar, rig, settings(format, receiver));
            endStates(release, rig);
            if (format > 1) {
                orderAndTables(release, sql);
            }
            release.stop();
            release = start(jar, rig, "dead-letters: {max-bytes: 1}\n" + settings(format, receiver));
            workInProgress(release, rig, broker);
            release.kill();
            List<String> queues =
                    new ArrayList<>(List.of("work.retry.5s", "work", "paused", NAMESPACE + ".dead-letters"));
            if (format > 1) {
                queues.add("keyed");
                sql.update(
                        "insert into waybill_outbox (message) values (?)",
                        message("row-waiting", "work.a", ScriptedListener.OK));
            }
            Snapshot.take(
                            rig,
                            NAMESPACE,
                            queues,
                            format > 1 ? sql.queryForList("script nosettings noversion", String.class) : List.of())
                    .write(Path.of(arguments[2]));
        }
        System.exit(0);
    }

    private static ServiceProcess start(Path jar, Rig rig, String settings) {
        ServiceProcess release = rig.own(new ServiceProcess(
                        jar,
                        ServiceProcess.QUICK,
                        rig.arguments(settings),
                        rig.folder().resolve("release.log")))
                .start();
        release.awaitTopology();
        return release;
    }

    private static void endStates(Api release, Rig rig) {
        release.publish("{\"id\": \"handled\", \"routingKey\": \"work.a\", \"correlationId\": \"c\", \"payload\": "
                        + ScriptedListener.OK + "}")
                .is(202);
        for (String id : List.of("parked", "discarded")) {
            release.publish(id, "later.a", ScriptedListener.OK);
            release.awaitState(id, "parked");
        }
        release.delete("/api/messages/discarded").is(204);
        release.publish(
                        "{\"id\": \"dead\", \"routingKey\": \"work.a\", \"type\": \"t\", \"headers\": {\"tenant\": \"é\"}, \"payload\": "
                                + ScriptedListener.FAIL + "}")
                .is(202);
        rig.amqp().publish("work.a", "foreign-dead", ScriptedListener.FAIL);
        rig.amqp().publish("work.a", null, ScriptedListener.FAIL);
        release.awaitDeadLetters(3);
        release.pause("paused");
        release.publish("queued", "paused.a", "1");
        release.awaitState("queued", "confirmed");
    }

    private static void orderAndTables(Api release, JdbcTemplate sql) {
        String keyed = "{\"id\": \"%s\", \"%s\": \"%s\", \"orderingKey\": \"%s\", \"payload\": 1}";
        release.publish(keyed.formatted("a-1", "routingKey", "keyed.a", "a")).is(202);
        release.publish(keyed.formatted("a-2", "routingKey", "keyed.a", "a")).is(202);
        release.publish(keyed.formatted("b-1", "routingKey", "later.keyed", "b"))
                .is(202);
        release.publish(keyed.formatted("b-2", "routingKey", "keyed.a", "b")).is(202);
        sql.update(
                "insert into waybill_outbox (message) values (?), (?)",
                keyed.formatted("c-1", "misspelt", "keyed.a", "c"),
                keyed.formatted("c-2", "routingKey", "keyed.a", "c"));
        release.awaitAnswer(
                "/api/blocked-keys",
                keys -> assertThat(keys.each("/items", "/waiting")).containsExactly("1", "1"));
        release.awaitValue("/actuator/outbox", "/database/held", "1");
    }

    private static void workInProgress(Api release, Rig rig, TcpProxy broker) {
        release.publish("uncollected", "work.a", ScriptedListener.FAIL);
        eventually(
                () -> assertThat(rig.amqp().depth(NAMESPACE + ".dead-letters")).isOne());
        release.publishAll(ids("in-job", 3), "later.job", ScriptedListener.OK);
        ids("in-job", 3).forEach(id -> release.awaitState(id, "parked"));
        release.publish("running", "work.a", ScriptedListener.HOLD);
        release.awaitDelivery("running", "handling");
        release.publish("{\"id\": \"scheduled\", \"routingKey\": \"work.a\", \"delay\": \"20s\", \"payload\": "
                        + ScriptedListener.OK + "}")
                .is(202);
        release.publish("delayed", "work.a", ScriptedListener.FAIL);
        eventually(() -> assertThat(rig.amqp().depth("work.retry.5s")).isOne());
        broker.refuse();
        release.awaitBroker("disconnected");
        release.publish("pending", "work.a", ScriptedListener.OK);
        release.post("/api/replays", "{\"source\": \"parked\", \"routingKey\": \"later.job\", \"perSecond\": 1}")
                .is(202);
    }
}
