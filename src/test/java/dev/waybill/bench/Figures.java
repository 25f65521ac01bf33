package dev.waybill.bench;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The samples of each figure, and the sizes of the trials that give them. */
final class Figures {
    private static final int ROUNDS = 3;
    private static final int FIRST_COUNT = 1000;
    private static final int STEADY_TRIALS = 5;
    private static final double RISE = 1.03;

    private final Map<String, List<Double>> samples = new LinkedHashMap<>();
    private final Map<String, Double> latest = new HashMap<>();
    private final int trialSeconds;
    private boolean warm;
    private double lastRate;

    Figures(int trialSeconds) {
        this.trialSeconds = trialSeconds;
    }

    /** Repeats the trials for this long, and keeps none of their figures. */
    void warmUp(int seconds, Runnable... trials) {
        long end = System.nanoTime() + SECONDS.toNanos(seconds);
        do {
            Stream.of(trials).forEach(Runnable::run);
        } while (System.nanoTime() - end < 0);
    }

    /**
     * Repeats each trial until its rate has stopped rising, and keeps none of their figures. A JVM's rate rises in steps,
     * with longer pauses on a slower machine, so it must not have risen by 3% for the last third of the trials.
     */
    void warmUntilSteady(Runnable... trials) {
        for (Runnable trial : trials) {
            double best = 0;
            for (int done = 0, steady = 0; steady < Math.max(STEADY_TRIALS, done / 3); done++) {
                trial.run();
                steady = lastRate > best * RISE ? 0 : steady + 1;
                best = Math.max(best, lastRate);
            }
        }
    }

    /** Runs the trials in turn, three times over. */
    void measure(Runnable... trials) {
        for (int round = 0; round < ROUNDS; round++) {
            measureOnce(trials);
        }
    }

    void measureOnce(Runnable... trials) {
        warm = true;
        Stream.of(trials).forEach(Runnable::run);
        warm = false;
    }

    boolean isWarm() {
        return warm;
    }

    void note(String name, double value) {
        System.out.printf(Locale.ROOT, "%-8s %-52s %10s%n", warm ? "" : "warming", name, format(value));
        latest.put(name, value);
        if (name.endsWith("/s")) {
            lastRate = value;
        }
        if (warm) {
            samples.computeIfAbsent(name, unused -> new ArrayList<>()).add(value);
        }
    }

    /** Takes two readings of {@link Stage#cpuSeconds}, and notes what a message cost between them. */
    void noteCpu(String name, double[] before, double[] after, long count) {
        List<String> parts = List.of("service", "Redis", "broker");
        for (int i = 0; i < parts.size(); i++) {
            note(name + ": CPU us, " + parts.get(i), (after[i] - before[i]) * 1e6 / count);
        }
    }

    /** How many messages fill one trial at the rate last seen under this name, in whole hundreds. */
    int countFor(String rate) {
        return latest.containsKey(rate) ? 100 * (int) Math.ceil(latest.get(rate) * trialSeconds / 100) : FIRST_COUNT;
    }

    Set<String> names() {
        return samples.keySet();
    }

    double median(String name) {
        return percentile(samples.get(name).stream().mapToDouble(Double::doubleValue), 50);
    }

    DoubleSummaryStatistics spread(String name) {
        return samples.get(name).stream().mapToDouble(Double::doubleValue).summaryStatistics();
    }

    /** The figure's ratio to its peer in each round. A figure that is measured once is held against each of the peer's. */
    DoubleStream ratios(String name, Figures peers, String peer) {
        List<Double> own = samples.get(name);
        List<Double> theirs = peers.samples.get(peer);
        return IntStream.range(0, theirs.size()).mapToDouble(round -> own.get(round % own.size()) / theirs.get(round));
    }

    static double percentile(DoubleStream values, int percent) {
        double[] sorted = values.sorted().toArray();
        return sorted[sorted.length * percent / 100];
    }

    static String format(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }
}
