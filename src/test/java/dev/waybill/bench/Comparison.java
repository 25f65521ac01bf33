package dev.waybill.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Two builds of Waybill in one run, each on servers of its own. They take turns at every trial, so both are equally warm
 * and meet the same noise, as those of two runs do not.
 */
final class Comparison {

    private static final int WARM_UP_ROUNDS = 20;
    private static final int ROUNDS = 15;

    private Comparison() {}

    static void run(Stage stage, Path otherJar, Set<Bench.Part> parts, int trialSeconds) throws IOException {
        try (Stage other = new Stage(Files.createDirectories(stage.folder.resolve("other")), otherJar);
                ServiceProcess ourService = stage.consumingWaybill(List.of());
                ServiceProcess theirService = other.consumingWaybill(List.of())) {
            Figures ours = new Figures(trialSeconds);
            Figures theirs = new Figures(trialSeconds);
            List<Figures> figures = List.of(ours, theirs);
            List<List<Runnable>> trials =
                    List.of(trials(stage, ourService, ours, parts), trials(other, theirService, theirs, parts));
            for (int round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
                for (int trial = 0; trial < trials.get(0).size(); trial++) {
                    for (int side : List.of(round % 2, 1 - round % 2)) {
                        Runnable next = trials.get(side).get(trial);
                        if (round < WARM_UP_ROUNDS) {
                            next.run();
                        } else {
                            figures.get(side).measureOnce(next);
                        }
                    }
                }
            }
            report(ours, theirs, stage.folder);
        }
    }

    private static List<Runnable> trials(Stage stage, ServiceProcess service, Figures figures, Set<Bench.Part> parts) {
        Publishing publishing = new Publishing(stage, figures);
        Consuming consuming = new Consuming(stage, figures, publishing);
        var waybill = new Publishing.Contender(service, () -> stage.pendingIn("waybill"));
        Map<Bench.Part, List<Runnable>> byPart = Map.of(
                Bench.Part.PUBLISH,
                        List.of(
                                () -> publishing.throughput(Report.SINGLE, waybill, 64, 1, Publishing.KIB),
                                () -> publishing.throughput(Report.BATCH, waybill, 8, 100, Publishing.KIB)),
                Bench.Part.LATENCY, List.of(() -> publishing.oneAtATime(Report.P50, waybill)),
                Bench.Part.CONSUME, List.of(() -> consuming.inbox(service), () -> consuming.wholeWay(service)));
        List<Runnable> trials = parts.stream()
                .sorted()
                .flatMap(part -> byPart.getOrDefault(part, List.of()).stream())
                .toList();
        assertThat(trials)
                .as("--beside needs one of publish, latency and consume")
                .isNotEmpty();
        return trials;
    }

    private static void report(Figures ours, Figures theirs, Path folder) throws IOException {
        StringBuilder text = new StringBuilder(
                "\n| Figure | This jar | The other | Median ratio of a round | Quartiles |\n|---|--:|--:|--:|--:|\n");
        for (String name : ours.names()) {
            List<String> ratios = IntStream.of(50, 25, 75)
                    .mapToObj(percent -> Figures.format(Figures.percentile(ours.ratios(name, theirs, name), percent)))
                    .toList();
            text.append("| %s | %s | %s | %s | %s to %s |\n"
                    .formatted(
                            name,
                            Figures.format(ours.median(name)),
                            Figures.format(theirs.median(name)),
                            ratios.get(0),
                            ratios.get(1),
                            ratios.get(2)));
        }
        Files.writeString(folder.resolve("results.md"), text);
        System.out.println(text);
    }
}
