package dev.waybill.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/** Writes the figures and their ratios. */
final class Report {
    static final String LIMIT = "Java client alone, /s";
    static final String BATCH = "Waybill, 100 a request, /s";
    static final String SINGLE = "Waybill, one a request, /s";
    static final String TEXTBOOK = "Textbook service, /s";
    static final String HTTP_API = "Broker's HTTP API, /s";
    static final String PLAIN = "Plain listener, /s";
    static final String INBOX = "Listener with the inbox, /s";
    static final String WHOLE_WAY = "POST to handled, /s";
    static final String UNORDERED = "POST to handled, unordered, at 256 MB, /s";
    static final String MANY_KEYS = "POST to handled, ordered, 1,000 keys, /s";
    static final String ONE_KEY = "POST to handled, ordered, one key, /s";
    static final String BESIDE_BLOCKED = "The 1,000 keys beside a blocked one with 10,000, /s";
    static final String PACED = "Calls at max-per-second 200, two instances, /s";
    static final String TEAM_PAGE = "A team's page of dead letters, ms";
    static final String TEAM_PAGE_BESIDE = "The same beside another's 100,000, ms";
    static final String MEMORY = "Redis memory for a handled message, bytes";
    static final String P50 = "p50 to the 202, Waybill, ms";
    static final String P50_TEXTBOOK = "p50 to the 202, textbook, ms";
    static final String P99 = "p99 to the confirm, Waybill, ms";
    static final String P99_TEXTBOOK = "p99 to the confirm, textbook, ms";
    static final String SMALL_BACKLOG = "Draining the small backlog, /s";
    static final String LARGE_BACKLOG = "Draining the large backlog, /s";
    static final String VIEW_FEW = "/actuator/outbox, only the 50 that it shows, ms";
    static final String VIEW_FULL = "/actuator/outbox, large backlog, ms";
    static final String COMMIT_TO_CONFIRM = "p50 from the commit of a send to its confirm, ms";
    static final String INSERT_TO_CONFIRM = "p50 from an insert by SQL to its confirm, ms";
    static final String SMALL_TABLE = "Draining the small table, /s";
    static final String LARGE_TABLE = "Draining the large table, /s";
    static final String BULKY = "100 KiB, Waybill, /s";
    static final String BULKY_TEXTBOOK = "100 KiB, textbook, /s";
    static final String SENDS = "Sends in a transaction, Waybill, /s";
    static final String SENDS_MODULITH = "Sends in a transaction, Spring Modulith, /s";
    static final String ADOPTED_SENDS = "An application's sends, adopted, /s";
    static final String UNADOPTED_SENDS = "An application's sends, plain Spring, /s";
    static final String ADOPTED_LISTENER = "An application's listener, adopted, /s";
    static final String UNADOPTED_LISTENER = "An application's listener, plain Spring, /s";
    static final String START_TEXTBOOK = "Start-up to the first confirm, textbook, s";
    static final String START_JAR = "Start-up to the first confirm, Waybill's jar, s";
    static final String START_IMAGE = "Start-up to the first confirm, as in the image, s";

    private record Ratio(String figure, String peer) {}

    private static final List<Ratio> RATIOS = List.of(
            new Ratio(SINGLE, TEXTBOOK),
            new Ratio(SINGLE, HTTP_API),
            new Ratio(BATCH, LIMIT),
            new Ratio(BATCH, HTTP_API),
            new Ratio(INBOX, PLAIN),
            new Ratio(BULKY, BULKY_TEXTBOOK),
            new Ratio(P99, P99_TEXTBOOK),
            new Ratio(P50, P50_TEXTBOOK),
            new Ratio(MANY_KEYS, UNORDERED),
            new Ratio(BESIDE_BLOCKED, MANY_KEYS),
            new Ratio(TEAM_PAGE_BESIDE, TEAM_PAGE),
            new Ratio(LARGE_BACKLOG, SMALL_BACKLOG),
            new Ratio(VIEW_FULL, VIEW_FEW),
            new Ratio(LARGE_TABLE, SMALL_TABLE),
            new Ratio(SENDS, SENDS_MODULITH),
            new Ratio(ADOPTED_SENDS, UNADOPTED_SENDS),
            new Ratio(ADOPTED_LISTENER, UNADOPTED_LISTENER),
            new Ratio(START_JAR, START_TEXTBOOK),
            new Ratio(START_IMAGE, START_TEXTBOOK));

    private final Figures figures;

    Report(Figures figures) {
        this.figures = figures;
    }

    void write(Path folder) throws IOException {
        StringBuilder text = new StringBuilder("\n| Figure | Median | Least | Most |\n|---|--:|--:|--:|\n");
        for (String name : figures.names()) {
            text.append("| %s | %s | %s | %s |\n"
                    .formatted(
                            name,
                            Figures.format(figures.median(name)),
                            Figures.format(figures.spread(name).getMin()),
                            Figures.format(figures.spread(name).getMax())));
        }
        text.append("\n| Figure | Against | Ratio of the medians | Least in a round | Most |\n|---|---|--:|--:|--:|\n");
        for (Ratio ratio : RATIOS) {
            if (figures.names().contains(ratio.figure())) {
                DoubleSummaryStatistics rounds =
                        figures.ratios(ratio.figure(), figures, ratio.peer()).summaryStatistics();
                text.append("| %s | %s | %s | %s | %s |\n"
                        .formatted(
                                ratio.figure(),
                                ratio.peer(),
                                Figures.format(figures.median(ratio.figure()) / figures.median(ratio.peer())),
                                Figures.format(rounds.getMin()),
                                Figures.format(rounds.getMax())));
            }
        }
        Files.writeString(folder.resolve("results.md"), text);
        System.out.println(text + "\nThe tables and the logs are in " + folder);
    }
}
