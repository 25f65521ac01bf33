package dev.waybill.bench;

import static java.util.stream.Collectors.toSet;

import dev.waybill.rig.CommandLine;
import dev.waybill.rig.Crowd;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;

/** What {@code scripts/bench} runs: the order of the trials. */
public final class Bench {
    private static final String USAGE = """
            Usage: scripts/bench [options]
              --quick       only the main parts, shorter, and with backlogs of a hundredth
              --only PARTS  some of publish, latency, consume, order, teams, large, modes, backlog, database, sends,
                            adopted, start; with commas
              --measure ONE one figure against its peer, in about three minutes: single, batch, large, p50, inbox,
                            handled, one-key, start, sends, adopted-sends or adopted-listener
              --jar PATH    measures this jar, such as an earlier release's, in the place of target/waybill.jar
              --beside JAR  with --measure, this jar takes turns with the measured one
              --warm-up N   with --measure, the seconds before it (default 100). On two cores, the compilers need 300
              --profile     records Waybill's main instance with JFR, to target/bench/waybill.jfr
            """;

    enum Part {
        PUBLISH,
        LATENCY,
        CONSUME,
        ORDER,
        TEAMS,
        LARGE,
        MODES,
        BACKLOG,
        DATABASE,
        SENDS,
        ADOPTED,
        START
    }

    private final Stage stage;
    private final boolean quick;
    private final Figures figures;
    private final Publishing publishing;

    private Bench(Stage stage, boolean quick) {
        this.stage = stage;
        this.quick = quick;
        this.figures = new Figures(quick ? 1 : 4);
        this.publishing = new Publishing(stage, figures);
    }

    public static void main(String[] args) throws IOException {
        CommandLine options = new CommandLine(USAGE, args);
        Set<Part> usual = options.has("--quick")
                ? EnumSet.of(Part.PUBLISH, Part.LATENCY, Part.CONSUME, Part.ORDER, Part.BACKLOG, Part.DATABASE)
                : EnumSet.allOf(Part.class);
        Set<Part> parts = options.get(
                "--only",
                "",
                text -> text.isEmpty()
                        ? usual
                        : Stream.of(text.split(","))
                                .map(part -> CommandLine.choice(Part.class, part))
                                .collect(toSet()));
        Measure measure =
                options.get("--measure", "", name -> name.isEmpty() ? null : CommandLine.choice(Measure.class, name));
        Assert.isTrue(
                measure == null
                        ? !options.has("--beside") && !options.has("--warm-up")
                        : !options.has("--only") && !options.has("--quick"),
                "--beside and --warm-up need --measure, which does not go with --only or --quick");
        List<String> profiling = options.has("--profile")
                ? List.of("-XX:StartFlightRecording=settings=profile,filename=waybill.jfr")
                : List.of();
        CommandLine.silenceLibraries();
        Path folder = Path.of("target/bench").toAbsolutePath();
        Scratch.remove(folder);
        Files.createDirectories(folder);
        // The clients' threads would keep the JVM, and so the servers, alive after a failure.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace(System.out);
            System.exit(1);
        });
        try (Stage stage = new Stage(folder, options.get("--jar", "target/waybill.jar", Path::of))) {
            if (measure != null) {
                measure.run(
                        stage,
                        options.get("--beside", "", path -> path.isEmpty() ? null : Path.of(path)),
                        options.get("--warm-up", "100", Integer::parseInt),
                        profiling);
                return;
            }
            Bench bench = new Bench(stage, options.has("--quick"));
            try {
                bench.run(parts, profiling);
            } finally {
                // A part that fails must not take the figures of the earlier ones with it.
                new Report(bench.figures).write(folder);
            }
        }
    }

    private void run(Set<Part> parts, List<String> jvmOptions) {
        if (Stream.of(Part.PUBLISH, Part.LATENCY, Part.CONSUME, Part.LARGE).anyMatch(parts::contains)) {
            besideThePeers(parts, jvmOptions);
        } else {
            // It declares the queue that the other parts share.
            stage.waybill("waybill", List.of()).close();
        }
        if (parts.contains(Part.ORDER)) {
            order();
        }
        if (parts.contains(Part.TEAMS)) {
            teams();
        }
        if (parts.contains(Part.MODES)) {
            modes();
        }
        if (parts.contains(Part.BACKLOG)) {
            backlog();
        }
        if (parts.contains(Part.DATABASE)) {
            database();
        }
        if (parts.contains(Part.SENDS)) {
            try (Sends sends = new Sends(stage, figures)) {
                steadyAndMeasure(sends::throughModulith, sends::throughWaybill);
            }
        }
        if (parts.contains(Part.ADOPTED)) {
            try (Adoption adoption = new Adoption(stage, figures)) {
                steadyAndMeasure(
                        () -> adoption.send(false),
                        () -> adoption.send(true),
                        () -> adoption.listen(false),
                        () -> adoption.listen(true));
            }
        }
        if (parts.contains(Part.START)) {
            StartUp startUp = new StartUp(stage, figures);
            warmAndMeasure(0, startUp::textbook, startUp::jar, startUp::image);
        }
    }

    private void besideThePeers(Set<Part> parts, List<String> jvmOptions) {
        try (ServiceProcess main = stage.consumingWaybill(jvmOptions);
                ServiceProcess peer = stage.textbook().start()) {
            var waybill = new Publishing.Contender(main, () -> stage.pendingIn("waybill"));
            var textbook = new Publishing.Contender(peer, stage::pendingInTextbook);
            if (parts.contains(Part.PUBLISH) || parts.contains(Part.LATENCY)) {
                publish(waybill, textbook);
            }
            if (parts.contains(Part.LATENCY)) {
                latency(waybill, textbook);
            }
            if (parts.contains(Part.CONSUME)) {
                Consuming consuming = new Consuming(stage, figures, publishing);
                steadyAndMeasure(
                        () -> consuming.plainListener(peer),
                        () -> consuming.inbox(main),
                        () -> consuming.wholeWayAndItsMemory(main));
            }
            if (parts.contains(Part.LARGE)) {
                int bytes = 100 * Publishing.KIB;
                steadyAndMeasure(
                        () -> publishing.javaClient("100 KiB, Java client, /s", bytes),
                        () -> publishing.throughput(Report.BULKY_TEXTBOOK, textbook, 8, 1, bytes),
                        () -> publishing.throughput(Report.BULKY, waybill, 8, 1, bytes));
            }
            main.stop();
        }
    }

    private void publish(Publishing.Contender waybill, Publishing.Contender textbook) {
        // With few connections, so that the compilers get a share of the cores.
        figures.warmUntilSteady(
                () -> publishing.throughput(Report.SINGLE, waybill, 4, 1, Publishing.KIB),
                () -> publishing.throughput(Report.TEXTBOOK, textbook, 4, 1, Publishing.KIB));
        steadyAndMeasure(
                () -> publishing.javaClient(Report.LIMIT, Publishing.KIB),
                () -> publishing.throughput(Report.BATCH, waybill, 8, 100, Publishing.KIB),
                publishing::brokersHttpApi,
                () -> publishing.throughput(Report.TEXTBOOK, textbook, 64, 1, Publishing.KIB),
                () -> publishing.throughput(Report.SINGLE, waybill, 64, 1, Publishing.KIB));
    }

    private void latency(Publishing.Contender waybill, Publishing.Contender textbook) {
        warmAndMeasure(
                0,
                () -> publishing.oneAtATime(Report.P50_TEXTBOOK, textbook),
                () -> publishing.oneAtATime(Report.P50, waybill),
                () -> publishing.toConfirm(Report.P99_TEXTBOOK, textbook, () -> {
                    JsonNode times = textbook.process().get("/confirms").json();
                    return id -> times.required(id).asLong();
                }),
                () -> publishing.toConfirm(
                        Report.P99,
                        waybill,
                        () -> id -> Instant.parse(waybill.process().waybill(id).at("/timeline/1/at"))
                                .toEpochMilli()));
    }

    private void order() {
        try (Ordering ordering = new Ordering(stage, figures)) {
            Runnable manyKeys = () -> ordering.onKeys(Report.MANY_KEYS, 1000);
            figures.warmUntilSteady(ordering::unordered, manyKeys);
            warmAndMeasure(
                    0,
                    ordering::unordered,
                    manyKeys,
                    ordering::besideABlockedKey,
                    () -> ordering.onKeys(Report.ONE_KEY, 1));
        }
    }

    private void teams() {
        try (Sharing sharing = new Sharing(stage, figures)) {
            warmAndMeasure(0, sharing::pace);
            sharing.addDeadLetters("paced", 40);
            warmAndMeasure(20, () -> sharing.page(Report.TEAM_PAGE));
            sharing.addDeadLetters("theirs", 100_000);
            warmAndMeasure(0, () -> sharing.page(Report.TEAM_PAGE_BESIDE));
        }
    }

    /** Four new instances, so that all are equally warm. */
    private void modes() {
        List<String> modes = List.of("correlated", "batch", "transaction", "single");
        List<ServiceProcess> services = Crowd.of(
                2,
                modes.size(),
                i -> stage.waybill(
                        modes.get(i), List.of(), Stage.SHARED_SINK, "--waybill.publish.mode=" + modes.get(i)));
        steadyAndMeasure(IntStream.range(0, modes.size())
                .<Runnable>mapToObj(i -> () -> publishing.throughput(
                        "Mode " + modes.get(i) + ", 100 a request, /s",
                        new Publishing.Contender(services.get(i), () -> stage.pendingIn(modes.get(i))),
                        8,
                        100,
                        Publishing.KIB))
                .toArray(Runnable[]::new));
        services.forEach(ServiceProcess::close);
    }

    private void backlog() {
        int small = quick ? 1000 : 100_000;
        try (Backlog backlog = new Backlog(stage, figures)) {
            figures.warmUp(quick ? 0 : 30, () -> backlog.drain(Report.SMALL_BACKLOG, small, true));
            figures.measure(
                    () -> backlog.drain(Report.SMALL_BACKLOG, small, false),
                    () -> backlog.drain(Report.LARGE_BACKLOG, 10 * small, true));
        }
    }

    /** The large backlog takes minutes, so it runs once, with a small one before it and another after it. */
    private void database() {
        int small = quick ? 1000 : 100_000;
        try (Table table = new Table(stage, figures)) {
            warmAndMeasure(0, table::sendToConfirm, table::insertToConfirm);
            figures.warmUp(quick ? 0 : 60, () -> table.drain(Report.SMALL_TABLE, small));
            figures.measureOnce(
                    () -> table.drain(Report.SMALL_TABLE, small),
                    () -> table.drain(Report.LARGE_TABLE, 10 * small),
                    () -> table.drain(Report.SMALL_TABLE, small));
        }
    }

    private void steadyAndMeasure(Runnable... trials) {
        figures.warmUntilSteady(trials);
        figures.measure(trials);
    }

    private void warmAndMeasure(int seconds, Runnable... trials) {
        figures.warmUp(quick ? seconds / 10 : seconds, trials);
        figures.measure(trials);
    }
}
