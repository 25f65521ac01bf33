package dev.waybill.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Amqp;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Crowd;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.ServiceProcess;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** The trials of a Waybill that teams share: one team's list beside another's dead letters, and a webhook's pace on two instances. */
final class Sharing implements AutoCloseable {
    static final int PER_SECOND = 200;

    private final Stage stage;
    private final Figures figures;
    private final Receiver receiver = new Receiver().forgettingBodies();
    private final List<ServiceProcess> services;
    private final Api team;

    Sharing(Stage stage, Figures figures) {
        this.stage = stage;
        this.figures = figures;
        String[] settings = Stream.of(
                        Stage.queue(1, "paced"),
                        Stage.queue(2, "theirs"),
                        List.of(
                                Stage.SHARED_SINK,
                                "--waybill.queues[1].webhook.url=" + receiver.url(),
                                "--waybill.queues[1].webhook.max-per-second=" + PER_SECOND),
                        Stream.of(
                                        "name=team",
                                        "token=team",
                                        "role=operator",
                                        "exchanges=waybill",
                                        "queues=paced",
                                        "id-prefix=paced")
                                .map(part -> "--waybill.security.tokens[0]." + part)
                                .toList(),
                        Stream.of("name=all", "token=all", "role=operator")
                                .map(part -> "--waybill.security.tokens[1]." + part)
                                .toList())
                .flatMap(List::stream)
                .toArray(String[]::new);
        this.services = Crowd.of(2, 2, number -> stage.unready("teams", List.of(), settings));
        this.team = services.get(0).with("Authorization", "Bearer team");
        services.forEach(service -> service.with("Authorization", "Bearer all").awaitTopology());
    }

    void pace() {
        int before = receiver.calls().size();
        int count = 5 * PER_SECOND;
        team.publishAll(Api.ids("paced" + before, count), "paced", "1");
        List<Instant> times = receiver.awaitCalls(before + count).stream()
                .skip(before)
                .map(Receiver.Call::at)
                .sorted()
                .toList();
        figures.note(
                Report.PACED,
                (count - 1)
                        * 1e9
                        / Duration.between(times.get(0), times.get(count - 1)).toNanos());
    }

    /** Waits until they are collected. */
    void addDeadLetters(String queue, int count) {
        Map<String, Object> origin =
                Map.of("waybill-queue", queue, "waybill-exchange", "waybill", "waybill-routing-key", queue);
        stage.amqp.run(channel -> {
            for (String id : Api.ids(queue, count)) {
                channel.basicPublish(
                        "",
                        "teams.dead-letters",
                        Amqp.withId(id).builder().headers(origin).build(),
                        new byte[10]);
            }
        });
        Api all = services.get(0).with("Authorization", "Bearer all");
        Stage.until(() ->
                all.get("/api/queues?queue=" + queue).at("/items/0/deadLetters").equals("" + count));
    }

    void page(String name) {
        figures.note(
                name,
                Figures.percentile(
                        DoubleStream.generate(() -> {
                                    long start = System.nanoTime();
                                    Answer page = team.get("/api/dead-letters");
                                    double millis = (System.nanoTime() - start) / 1e6;
                                    assertThat(page.each("/items", "/queue"))
                                            .hasSize(40)
                                            .containsOnly("paced");
                                    return millis;
                                })
                                .limit(301),
                        50));
    }

    @Override
    public void close() {
        services.forEach(ServiceProcess::close);
        receiver.close();
        stage.clear();
    }
}
