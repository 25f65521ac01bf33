package dev.waybill.bench;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.rig.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.springframework.util.Assert;

/**
 * One figure of Waybill's against its peer, in about three minutes, and perhaps against another build. All take turns at
 * short trials, so they are equally warm and meet the same noise, as those of two runs do not.
 */
enum Measure {
    SINGLE(Report.SINGLE, Report.TEXTBOOK),
    BATCH(Report.BATCH, Report.LIMIT),
    LARGE(Report.BULKY, Report.BULKY_TEXTBOOK),
    P50(Report.P50, Report.P50_TEXTBOOK),
    INBOX(Report.INBOX, Report.PLAIN),
    HANDLED(Report.WHOLE_WAY, null),
    ONE_KEY(Report.ONE_KEY, null),
    START(Report.START_JAR, Report.START_TEXTBOOK),
    SENDS(Report.SENDS, Report.SENDS_MODULITH),
    ADOPTED_SENDS(Report.ADOPTED_SENDS, Report.UNADOPTED_SENDS),
    ADOPTED_LISTENER(Report.ADOPTED_LISTENER, Report.UNADOPTED_LISTENER);

    private static final int MEASURED_SECONDS = 60;
    private static final int LEAST_ROUNDS = 5;

    /** The trials on one stage. There may be no peer. */
    private record Trials(Runnable waybill, Runnable peer) {}

    private final String figure;
    private final String peer;

    Measure(String figure, String peer) {
        this.figure = figure;
        this.peer = peer;
    }

    /** The other jar is null for none. With one, each has its own servers: a build that shared the peer's would seem slower. */
    void run(Stage stage, Path otherJar, int warmUpSeconds, List<String> jvmOptions) throws IOException {
        Assert.isTrue(
                otherJar == null || (this != ADOPTED_SENDS && this != ADOPTED_LISTENER),
                "an adopted application has no jar to be run beside");
        Figures ours = new Figures(1);
        Figures theirs = new Figures(1);
        try (Stage other = otherJar == null ? null : stageFor("other", stage, otherJar);
                Stage peers = otherJar == null || peer == null ? null : stageFor("peer", stage, stage.jar)) {
            Trials own = on(stage, ours, jvmOptions, peers == null);
            List<Runnable> turns = new ArrayList<>(List.of(own.waybill()));
            if (peer != null) {
                turns.add((peers == null ? own : on(peers, ours, List.of(), true)).peer());
            }
            if (other != null) {
                turns.add(on(other, theirs, List.of(), false).waybill());
            }
            if (this != START) {
                ours.warmUp(warmUpSeconds, turns.toArray(Runnable[]::new));
            }
            long end = System.nanoTime() + SECONDS.toNanos(MEASURED_SECONDS);
            for (int round = 0; round < LEAST_ROUNDS || System.nanoTime() - end < 0; round++) {
                Collections.rotate(turns, 1);
                theirs.measureOnce(() -> ours.measureOnce(turns.toArray(Runnable[]::new)));
            }
        }
        report(ours, theirs, stage.folder);
    }

    private static Stage stageFor(String name, Stage first, Path jar) throws IOException {
        return new Stage(Files.createDirectories(first.folder.resolve(name)), jar);
    }

    private Trials on(Stage stage, Figures figures, List<String> jvmOptions, boolean withPeer) {
        if (this == ONE_KEY || this == START || this == SENDS) {
            // It declares the queue that they share.
            stage.waybill("waybill", List.of()).close();
        }
        switch (this) {
            case ONE_KEY -> {
                Ordering ordering = stage.own(new Ordering(stage, figures));
                return new Trials(() -> ordering.onKeys(figure, 1), null);
            }
            case START -> {
                StartUp startUp = new StartUp(stage, figures);
                return new Trials(startUp::jar, startUp::textbook);
            }
            case SENDS -> {
                Sends sends = stage.own(new Sends(stage, figures));
                return new Trials(sends::throughWaybill, sends::throughModulith);
            }
            case ADOPTED_SENDS, ADOPTED_LISTENER -> {
                Adoption adoption = stage.own(new Adoption(stage, figures));
                return this == ADOPTED_SENDS
                        ? new Trials(() -> adoption.send(true), () -> adoption.send(false))
                        : new Trials(() -> adoption.listen(true), () -> adoption.listen(false));
            }
            default -> {
                return ofTheService(stage, figures, jvmOptions, withPeer);
            }
        }
    }

    private Trials ofTheService(Stage stage, Figures figures, List<String> jvmOptions, boolean withPeer) {
        Publishing publishing = new Publishing(stage, figures);
        Consuming consuming = new Consuming(stage, figures, publishing);
        ServiceProcess main = stage.consumingWaybill(jvmOptions);
        stage.own(main::stop);
        ServiceProcess other = withPeer && peer != null && this != BATCH
                ? stage.own(stage.textbook().start())
                : null;
        var waybill = new Publishing.Contender(main, () -> stage.pendingIn("waybill"));
        var textbook = new Publishing.Contender(other, stage::pendingInTextbook);
        // Few while they warm up, or the compilers would get no share of the cores.
        IntSupplier connections = () -> !figures.isWarm() ? 2 : this == SINGLE ? 64 : 8;
        int bytes = (this == LARGE ? 100 : 1) * Publishing.KIB;
        return switch (this) {
            case BATCH ->
                new Trials(
                        () -> publishing.throughput(figure, waybill, connections.getAsInt(), 100, bytes),
                        () -> publishing.javaClient(peer, bytes));
            case P50 ->
                new Trials(() -> publishing.oneAtATime(figure, waybill), () -> publishing.oneAtATime(peer, textbook));
            case INBOX -> new Trials(() -> consuming.inbox(main), () -> consuming.plainListener(other));
            case HANDLED -> new Trials(() -> consuming.wholeWay(main), null);
            default ->
                new Trials(
                        () -> publishing.throughput(figure, waybill, connections.getAsInt(), 1, bytes),
                        () -> publishing.throughput(peer, textbook, connections.getAsInt(), 1, bytes));
        };
    }

    private void report(Figures ours, Figures theirs, Path folder) throws IOException {
        StringBuilder text = new StringBuilder("\n| Figure | This run's jar | The other jar |\n|---|--:|--:|\n");
        boolean beside = !theirs.names().isEmpty();
        for (String name : ours.names()) {
            text.append("| %s | %s | %s |\n"
                    .formatted(
                            name,
                            Figures.format(ours.median(name)),
                            theirs.names().contains(name) ? Figures.format(theirs.median(name)) : ""));
        }
        text.append("\n| Ratio of a round | Median | Quartiles |\n|---|--:|--:|\n");
        text.append(peer == null ? "" : row("This jar to its peer", ours.ratios(figure, ours, peer)));
        text.append(
                peer == null || !beside ? "" : row("The other jar to that peer", theirs.ratios(figure, ours, peer)));
        text.append(beside ? row("This jar to the other", ours.ratios(figure, theirs, figure)) : "");
        Files.writeString(folder.resolve("results.md"), text);
        System.out.println(text);
    }

    private static String row(String name, DoubleStream ratios) {
        double[] all = ratios.toArray();
        List<String> marks = IntStream.of(50, 25, 75)
                .mapToObj(percent -> Figures.format(Figures.percentile(DoubleStream.of(all), percent)))
                .toList();
        return "| %s | %s | %s to %s |\n".formatted(name, marks.get(0), marks.get(1), marks.get(2));
    }
}
