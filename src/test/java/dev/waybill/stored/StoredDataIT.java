package dev.waybill.stored;

import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import dev.waybill.servers.Servers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** What each released format has left in Redis, on the broker and in the tables opens, and its work is finished. */
class StoredDataIT {

    @AutoClose
    private final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void everyMessageGoesOnFromWhereItWas(int format) {
        rig.use(Servers.redis());
        String url = "jdbc:h2:mem:" + rig.name() + ";DB_CLOSE_DELAY=-1;USER=sa";
        JdbcTemplate sql = new JdbcTemplate(new DriverManagerDataSource(url));
        Snapshot.read(Path.of("src/test/resources/stored/format-" + format + ".json"))
                .load(rig, sql);
        rig.amqp().bind("work", "later.a");
        rig.amqp().bind("work", "later.job");
        rig.effects().mend();
        rig.effects().release();
        Receiver receiver = rig.receiver();
        Service service = rig.set("waybill.namespace", Recording.NAMESPACE)
                .set("spring.datasource.url", url)
                .listening()
                .start(Recording.settings(format, receiver));

        assertWhatHadEndedIsAsItWas(service);
        List<String> handled = new ArrayList<>(
                List.of("scheduled", "pending", "running", "delayed", "in-job-0", "in-job-1", "in-job-2"));
        if (format > 1) {
            handled.add("row-waiting");
            rig.amqp().bind("keyed", "later.keyed");
            // The inbox's note is all that knows this one, which has no stamp.
            rig.amqp().publish("work.a", "handled", ScriptedListener.OK.replace(" ", ""));
            eventually(() ->
                    assertThat(service.metric("waybill_database_repeats_total")).isOne());
            sql.update("update waybill_outbox set message = replace(message, 'misspelt', 'routingKey'), error = null");
        }
        rig.effects().awaitHandled(handled);
        service.awaitValue("/api/replays", "/items/0/state", "done");

        Answer collected = service.awaitValue("/api/dead-letters?id=uncollected", "/items/0/queue", "work");
        assertThat(List.of(collected.at("/items/0/routingKey"), collected.at("/items/0/attempts")))
                .containsExactly("work.a", "2");

        service.post("/api/queues/paused/resume").is(200);
        service.post("/api/replays", "{\"source\": \"parked\"}").is(202);
        service.post("/api/replays", "{\"source\": \"dead-letters\"}").is(202);

        handled.addAll(List.of("parked", "dead", "uncollected", "foreign-dead", "null"));
        eventually(() -> assertThat(rig.effects().handled()).containsExactlyInAnyOrderElementsOf(handled));
        List<String> calls = receiver.awaitCalls(format == 1 ? 1 : 7).stream()
                .map(Receiver.Call::id)
                .toList();
        assertThat(calls).contains("queued").doesNotHaveDuplicates();
        if (format > 1) {
            assertThat(calls)
                    .containsSubsequence("a-1", "a-2")
                    .containsSubsequence("b-1", "b-2")
                    .containsSubsequence("c-1", "c-2");
        }
        assertThat(service.awaitOutbox(0, 0).at("/bytes")).isEqualTo("0");
        service.awaitDeadLetters(0);
        assertThat(rig.redis().call("HGET", Recording.NAMESPACE + ":{0}:meta", "format"))
                .isEqualTo("2");
    }

    private static void assertWhatHadEndedIsAsItWas(Service service) {
        assertThat(service.get("/api/messages?correlationId=c").at("/items/0/deliveries/0/state"))
                .isEqualTo("handled");
        service.publish(message("handled", "work.a", ScriptedListener.OK)).is(200);
        service.publish(message("handled", "work.a", "2")).is(422);
        assertThat(service.waybill("discarded").at("/state")).isEqualTo("discarded");
        assertThat(service.waybill("parked").at("/lastError/code")).isEqualTo("unroutable");
        assertThat(service.get("/api/queues?queue=paused").at("/items/0/paused"))
                .isEqualTo("true");
        String letter = "/api/dead-letters/"
                + service.get("/api/dead-letters?type=t&exchange=waybill").at("/items/0/key");
        Answer dead = service.get(letter).is(200);
        assertThat(List.of(dead.at("/id"), dead.at("/attempts"), dead.at("/headers/tenant")))
                .containsExactly("dead", "2", "é");
        assertThat(dead.at("/error/detail")).contains("scripted failure");
        assertThat(service.get(letter + "/payload").text()).isEqualTo("{\"act\":\"fail\"}");
    }
}
