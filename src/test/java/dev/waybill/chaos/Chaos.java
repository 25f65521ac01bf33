package dev.waybill.chaos;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import dev.waybill.rig.CommandLine;
import dev.waybill.servers.Scratch;
import dev.waybill.servers.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.Assert;

/** What {@code scripts/chaos} runs: load, faults, healing, and the verdict. */
public final class Chaos {
    private static final String USAGE =
            """
            Usage: scripts/chaos [options]
              --seed N            picks the messages and the faults (default 1)
              --duration TIME     how long faults are started for (default 90s), or until each loss has come once
              --faults NAMES      only these, with commas: %s
              --topology NAME     single (default), rabbit-cluster, sentinel or redis-cluster
              --redis-replicas N  Waybill's setting (default: not set)
              --rate N            messages a second, at most 5000 (default 500, or 200 on three brokers); a quarter more have ordering keys
              --scenario NAME     in the place of the schedule: broker-resets, silent-redis, sentinel-failover or rolling-restarts
              --no-losses         without the faults by which RabbitMQ loses messages; nothing may then be missed
              --no-copies         outbox.keep-max-bytes: 0; it must be caught
              --batches           for a long run: all posts are batches of about 100, a twentieth more have ordering keys, the listener has four times the handlers, and a fault comes every 10 s
              --database          an application with the starter and PostgreSQL in the service's place; takes --seed, --duration, --adopted and --control
              --adopted           with --database, an application on Spring AMQP under waybill.adopt; with --control too, the same as plain Spring
              --control           a fire-and-forget publisher in Waybill's place, or with --database a send after the commit; it must be caught
              --unordered         the messages with ordering keys go to queues with ordered: false; it must be caught
            """.formatted(Stream.of(Fault.values()).map(Fault::toString).collect(joining(", ")));

    private final long seed;
    private final Duration duration;
    private final Scenario scenario;
    private final Topology topology;
    private final List<Fault> faults;
    private final Integer replicas;
    private final int rate;

    private final boolean control;
    private final boolean database;
    private final boolean adopted;
    private final boolean unordered;
    private final boolean noLosses;
    private final boolean noCopies;
    private final boolean batches;

    /** The control knows no ordering keys. */
    private final boolean keyed;

    Chaos(String... arguments) {
        CommandLine options = new CommandLine(USAGE, arguments);
        seed = options.get("--seed", "1", Long::parseLong);
        duration = options.get("--duration", "90s", text -> DurationStyle.detectAndParse(text, ChronoUnit.SECONDS));
        scenario =
                options.get("--scenario", "", text -> text.isEmpty() ? null : CommandLine.choice(Scenario.class, text));
        topology = options.get(
                "--topology",
                scenario == null ? "single" : scenario.topology.name(),
                text -> CommandLine.choice(Topology.class, text));
        control = options.has("--control");
        database = options.has("--database");
        adopted = options.has("--adopted");
        Assert.isTrue(database || !adopted, "--adopted needs --database");
        unordered = options.has("--unordered");
        noLosses = options.has("--no-losses");
        noCopies = options.has("--no-copies");
        batches = options.has("--batches");
        keyed = !control && !database;
        Assert.isTrue(keyed || !unordered, "--unordered does not go with --control or --database");
        Assert.isTrue(
                !database
                        || Stream.of(
                                        "--faults",
                                        "--topology",
                                        "--redis-replicas",
                                        "--rate",
                                        "--scenario",
                                        "--no-losses",
                                        "--no-copies",
                                        "--batches")
                                .noneMatch(options::has),
                "--database takes only --seed, --duration, --adopted and --control");
        // The control loses only what is on its way to the broker, so a deck of all faults might not catch it.
        faults = options.get(
                "--faults", control ? "broker-cut,broker-stall-requests,broker-kill" : "", this::faultsNamed);
        replicas = options.get("--redis-replicas", "", count -> count.isEmpty() ? null : Integer.valueOf(count));
        rate = options.get("--rate", topology == Topology.RABBIT_CLUSTER ? "200" : "500", text -> {
            Assert.isTrue(Integer.parseInt(text) >= 1 && Integer.parseInt(text) <= 5000, "out of range");
            return Integer.parseInt(text);
        });
    }

    public static void main(String[] args) {
        int status = 3;
        try {
            CommandLine.silenceLibraries();
            status = new Chaos(args).run().isEmpty() ? 0 : 1;
        } catch (IOException | RuntimeException | AssertionError e) {
            e.printStackTrace(System.out);
            System.out.println("The run could not be finished");
        }
        System.exit(status);
    }

    /** Returns the violations. */
    List<String> run() throws IOException {
        String name = ((database ? "database-" : "") + (adopted ? "adopted-" : "") + (noLosses ? "no-losses-" : "")
                        + (noCopies ? "no-copies-" : "")
                        + (control ? "control" : unordered ? "unordered" : scenario == null ? topology : scenario) + "-"
                        + seed)
                .toLowerCase(Locale.ROOT)
                .replace('_', '-');
        Path folder = Path.of("target/chaos", name).toAbsolutePath();
        Scratch.remove(folder);
        Files.createDirectories(folder);
        System.out.println("Starting " + name + "; its history and logs go to " + folder);
        boolean passed = false;
        try {
            List<String> violations =
                    database ? DatabaseRun.play(name, seed, duration, adopted, control, folder) : play(name, folder);
            passed = violations.isEmpty();
            return violations;
        } finally {
            if (!passed) {
                // Out of the way of the next run of this name, which would replace it.
                Path kept = Files.move(
                        folder,
                        folder.resolveSibling(name + "-failed-" + Instant.now().getEpochSecond()));
                System.err.println("The history and logs of this run are kept in " + kept);
            }
        }
    }

    @SuppressWarnings("try") // the second operator works by itself
    private List<String> play(String name, Path folder) throws IOException {
        String outbox =
                (replicas == null ? "" : "redis-replicas: " + replicas + ", ") + (noCopies ? "keep-max-bytes: 0" : "");
        try (Site site = new Site(topology, outbox, batches, keyed && !unordered, folder)) {
            site.startInstances();
            if (!keyed) {
                return play(name, site);
            }
            try (KeyedTraffic operator = new KeyedTraffic(site);
                    BrokerLosses.Operator unused = new BrokerLosses.Operator(site)) {
                List<String> violations = play(name, site);
                System.out.println("The operator freed " + operator.freed + " blocked keys");
                return violations;
            }
        }
    }

    private List<String> play(String name, Site site) throws IOException {
        HttpSender sender = new HttpSender(site.instances);
        Traffic traffic = new Traffic(
                control ? new FireAndForget(site.brokerProxies.get(0)) : sender,
                seed,
                rate,
                !control,
                batches,
                new Handler.Progress(site.folder)::runs);
        // A parked message gets a binding that is in no settings, and so would not be watched.
        boolean parking = !unordered && (scenario != null || faults.stream().noneMatch(Fault::loses));
        if (keyed) {
            Random random = new Random(-seed);
            traffic.addPublisher(
                    sender,
                    random,
                    rate / (batches ? 20.0 : 4.0),
                    made -> KeyedTraffic.draft(made, random, !unordered, parking));
        }
        long start = System.nanoTime();
        Consumer<Object> progress = what -> {
            String line = "%4d s %,8d accepted  %s%n"
                    .formatted(NANOSECONDS.toSeconds(System.nanoTime() - start), traffic.accepted(), what);
            System.out.print(line);
            Unchecked.call(() -> Files.writeString(
                    site.folder.resolve("progress.log"),
                    Instant.now() + line,
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND));
        };
        Injector injector = new Injector(site, sender, progress::accept);
        try {
            if (scenario == null) {
                new Schedule(faults, seed, Duration.ofSeconds(batches ? 10 : 0)).play(injector, duration);
            } else {
                scenario.play(site, injector, sender);
            }
            Clock.pause(Recovery.LIMIT_MILLIS);
        } finally {
            traffic.stop();
        }
        progress.accept("healed; waiting for the last messages");
        Census census = new Census(site);
        History history = census.take(
                Stream.concat(traffic.posts().stream(), injector.strangeMessages.posts().stream())
                        .toList(),
                injector.strikes(),
                !control);
        history.write(site.folder.resolve("history.txt"));
        List<String> violations = report(name, history, census.rarePaths());
        if (!violations.isEmpty()) {
            Files.writeString(
                    site.folder.resolve("states.txt"), String.join("\n", violations) + "\n" + census.states());
        }
        return violations;
    }

    private static List<String> report(String name, History history, Map<String, Long> rarePaths) {
        Checker checker = new Checker(history);
        Map<String, Long> counts = checker.counts();
        System.out.println();
        counts.forEach((what, count) -> System.out.printf("%-32s %,9d%n", what, count));
        rarePaths.forEach((what, count) -> System.out.printf("%-32s %,9d%n", what, count));
        System.out.println();
        Recovery recovery = new Recovery(history);
        List<String> violations = Stream.concat(checker.violations().stream(), recovery.violations().stream())
                .collect(toCollection(ArrayList::new));
        if (rarePaths.getOrDefault(Census.MISSED, 0L) > 0
                && history.strikes().stream().noneMatch(strike -> strike.fault().loses())) {
            violations.add("messages were missed, though no fault has lost any");
        }
        history.strikes().stream()
                .filter(History.Strike::fired)
                .collect(groupingBy(History.Strike::fault, TreeMap::new, counting()))
                .forEach((fault, fired) -> System.out.printf(
                        "%-24s fired %2d, %s%n",
                        fault,
                        fired,
                        recovery.longestSeconds().containsKey(fault)
                                ? "recovered within %.1f s"
                                        .formatted(recovery.longestSeconds().get(fault))
                                : "recovery not timed"));
        System.out.println();
        violations.forEach(violation -> System.out.println("VIOLATION " + violation));
        System.out.println(name
                + (violations.isEmpty() ? " passed: " : " FAILED: ")
                + Stream.of("faults", "accepted", "handled", "parked", "dead", "lost")
                        .map(what -> what + " " + counts.get(what))
                        .collect(joining(", ")));
        return violations;
    }

    private List<Fault> faultsNamed(String names) {
        List<Fault> fitting = Stream.of(Fault.values())
                .filter(fault -> fault.fits(topology) && !(noLosses && fault.loses()))
                .toList();
        List<Fault> named = names.isEmpty()
                ? fitting
                : Stream.of(names.split(","))
                        .map(name -> CommandLine.choice(Fault.class, name))
                        .toList();
        Assert.isTrue(fitting.containsAll(named), "not on this topology, or not with --no-losses");
        return named;
    }
}
