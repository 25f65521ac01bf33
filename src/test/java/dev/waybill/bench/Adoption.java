package dev.waybill.bench;

import dev.waybill.rig.ServiceProcess;
import java.util.List;
import java.util.stream.Stream;

/** The trials of {@link Newcomer}, as plain Spring and adopted. Each has a classic queue of its own. */
final class Adoption implements AutoCloseable {
    private final Stage stage;
    private final Figures figures;
    private final ServiceProcess plain;
    private final ServiceProcess adopted;

    Adoption(Stage stage, Figures figures) {
        this.stage = stage;
        this.figures = figures;
        this.plain = start(false, "--waybill.enabled=false");
        this.adopted = start(true, "--waybill.adopt=true");
    }

    /** Until the queue has all. Plain Spring waits for no confirm, as by default. */
    void send(boolean isAdopted) {
        String name = isAdopted ? Report.ADOPTED_SENDS : Report.UNADOPTED_SENDS;
        int count = figures.countFor(name);
        double[] before = stage.cpuSeconds(process(isAdopted));
        long start = System.nanoTime();
        fill(isAdopted, count);
        figures.note(name, count * 1e9 / (System.nanoTime() - start));
        figures.noteCpu(name, before, stage.cpuSeconds(process(isAdopted)), count);
        stage.amqp.run(channel -> channel.queuePurge(queue(isAdopted)));
        stage.clearRedis();
    }

    /** Timed from the first message that is handled, so that the consumer's start does not count. */
    void listen(boolean isAdopted) {
        String name = isAdopted ? Report.ADOPTED_LISTENER : Report.UNADOPTED_LISTENER;
        ServiceProcess application = process(isAdopted);
        int count = Math.max(5000, figures.countFor(name));
        long total = handledBy(application) + count;
        fill(isAdopted, count);
        application.post("/start").is(200);
        Stage.until(() -> total - handledBy(application) < count);
        long left = total - handledBy(application);
        long start = System.nanoTime();
        Stage.until(() -> handledBy(application) == total);
        figures.note(name, left * 1e9 / (System.nanoTime() - start));
        application.post("/stop").is(200);
        Stage.until(() -> stage.amqp.ask(channel -> channel.consumerCount(queue(isAdopted))) == 0);
        stage.clearRedis();
    }

    @Override
    public void close() {
        plain.close();
        adopted.close();
    }

    private void fill(boolean isAdopted, int count) {
        process(isAdopted).post("/send/" + count).is(200);
        Stage.until(() -> stage.pendingIn("adopted") == 0);
        stage.awaitDepth(queue(isAdopted), count);
    }

    private ServiceProcess start(boolean isAdopted, String setting) {
        List<String> own = List.of(
                "--spring.profiles.active=newcomer",
                "--management.endpoint.health.probes.enabled=true",
                "--waybill.namespace=adopted",
                "--queue=" + queue(isAdopted),
                setting);
        return new ServiceProcess(
                        List.of(),
                        ServiceProcess.program(
                                Newcomer.class,
                                jar -> !jar.matches(
                                        ".*(security|opentelemetry|tracing|springdoc|jdbc|jpa|hibernate|modulith).*")),
                        Stream.concat(stage.connections().stream(), own.stream())
                                .toList(),
                        stage.folder.resolve(queue(isAdopted) + ".log"))
                .start();
    }

    private ServiceProcess process(boolean isAdopted) {
        return isAdopted ? adopted : plain;
    }

    private static String queue(boolean isAdopted) {
        return isAdopted ? "adopted" : "unadopted";
    }

    private static long handledBy(ServiceProcess application) {
        return Long.parseLong(application.get("/handled").is(200).text());
    }
}
