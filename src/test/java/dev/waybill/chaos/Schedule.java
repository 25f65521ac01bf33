package dev.waybill.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** Deals faults from a shuffled deck, in episodes of one to three that overlap, with a calm after each. */
final class Schedule {
    private static final int CALM_MILLIS = 2000;

    private final List<Fault> kinds;
    private final Random random;
    private final Duration perFault;
    private final List<Fault> deck = new ArrayList<>();

    Schedule(List<Fault> kinds, long seed) {
        this(kinds, seed, Duration.ZERO);
    }

    /** The calms are stretched until each fault has had this long, so that a long run has time for its messages too. */
    Schedule(List<Fault> kinds, long seed, Duration perFault) {
        this.perFault = perFault;
        this.kinds = kinds;
        this.random = new Random(seed);
    }

    /** The seed fixes the deck. How far the run gets through it, and what overlaps, depends on the machine. */
    void play(Injector injector, Duration duration) {
        long end = System.currentTimeMillis() + duration.toMillis();
        long nextAt = System.currentTimeMillis();
        Clock.pause(CALM_MILLIS);
        List<Fault> owed = new ArrayList<>(kinds.stream()
                .filter(fault -> fault.needsACluster() || fault.loses())
                .toList());
        // An instance can take long to start on a busy machine, so other faults go on meanwhile.
        CompletableFuture<?> onService = CompletableFuture.completedFuture(null);
        while (System.currentTimeMillis() < end || !owed.isEmpty()) {
            boolean serviceIsFree = onService.isDone();
            if (serviceIsFree) {
                onService.join(); // throws if that fault could not be undone
            }
            List<Fault> episode = deal(serviceIsFree);
            owed.removeAll(episode);
            List<CompletableFuture<?>> awaited = new ArrayList<>();
            for (Fault fault : episode) {
                CompletableFuture<?> strike = begin(injector, fault, episode.indexOf(fault));
                if (fault.target == Fault.Target.SERVICE) {
                    onService = strike;
                } else {
                    awaited.add(strike);
                }
            }
            awaited.forEach(CompletableFuture::join);
            Clock.pause(CALM_MILLIS);
            nextAt += episode.size() * perFault.toMillis();
            Clock.waitUntil(nextAt);
        }
        onService.join();
    }

    private CompletableFuture<?> begin(Injector injector, Fault fault, int place) {
        Random own = new Random(random.nextLong());
        return CompletableFuture.runAsync(
                () -> {
                    Clock.pause(place * own.nextLong(1000));
                    // Some end within a timeout or a lease, and some outlast both.
                    long millis = 500 + own.nextLong(5000);
                    injector.strike(fault, own.nextInt(Site.INSTANCES), own, () -> Clock.pause(millis));
                },
                work -> new Thread(work).start());
    }

    private List<Fault> deal(boolean serviceIsFree) {
        Predicate<Fault> free = fault -> serviceIsFree || fault.target != Fault.Target.SERVICE;
        if (deck.stream().noneMatch(free)) {
            List<Fault> more = new ArrayList<>(kinds);
            more.removeAll(deck);
            Collections.shuffle(more, random);
            // Even a short run must have a cluster's own faults, and those that lose messages.
            more.sort(Comparator.comparing((Fault fault) -> !fault.needsACluster())
                    .thenComparing(fault -> !fault.loses()));
            deck.addAll(more);
        }
        List<Fault> episode = new ArrayList<>();
        int size = List.of(1, 2, 3, 3).get(random.nextInt(4));
        for (Fault fault : deck) {
            if (episode.size() < size
                    && free.test(fault)
                    && episode.stream().noneMatch(other -> other.target == fault.target)) {
                episode.add(fault);
            }
        }
        deck.removeAll(episode);
        return episode;
    }
}
