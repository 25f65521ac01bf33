package dev.waybill.chaos;

import dev.waybill.rig.Crowd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Deals faults from a shuffled deck, in episodes of one to three that overlap, with a calm after each. */
final class Schedule {
    private static final int CALM_MILLIS = 2000;

    private final List<Fault> kinds;
    private final Random random;
    private final List<Fault> deck = new ArrayList<>();

    Schedule(List<Fault> kinds, long seed) {
        this.kinds = kinds;
        this.random = new Random(seed);
    }

    /** The seed fixes the episodes. How many of them fit into the time depends on the machine. */
    void play(Injector injector, Duration duration, Consumer<List<Fault>> progress) {
        long end = System.currentTimeMillis() + duration.toMillis();
        Clock.pause(CALM_MILLIS);
        List<Fault> owed =
                new ArrayList<>(kinds.stream().filter(Fault::needsACluster).toList());
        while (System.currentTimeMillis() < end || !owed.isEmpty()) {
            List<Fault> episode = deal();
            owed.removeAll(episode);
            long[] seeds = random.longs(episode.size()).toArray();
            progress.accept(episode);
            Crowd.of(episode.size(), episode.size(), i -> {
                Random own = new Random(seeds[i]);
                Clock.pause(i * own.nextLong(1000));
                // Some end within a timeout or a lease, and some outlast both.
                long millis = 500 + own.nextLong(5000);
                injector.strike(episode.get(i), own.nextInt(Site.INSTANCES), own, () -> Clock.pause(millis));
                return i;
            });
            Clock.pause(CALM_MILLIS);
        }
    }

    private List<Fault> deal() {
        if (deck.isEmpty()) {
            deck.addAll(kinds);
            Collections.shuffle(deck, random);
            // Even a short run on a cluster must have those.
            deck.sort(Comparator.comparing(fault -> !fault.needsACluster()));
        }
        List<Fault> episode = new ArrayList<>();
        int size = List.of(1, 2, 3, 3).get(random.nextInt(4));
        for (Fault fault : deck) {
            if (episode.size() < size && episode.stream().noneMatch(other -> other.target == fault.target)) {
                episode.add(fault);
            }
        }
        deck.removeAll(episode);
        return episode;
    }
}
