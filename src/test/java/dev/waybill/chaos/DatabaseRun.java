package dev.waybill.chaos;

import dev.waybill.rig.Crowd;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** What {@code scripts/chaos --database} runs: orders, kills and freezes of all four parts, healing, and the verdict. */
final class DatabaseRun {

    private static final int CALM_MILLIS = 2000;

    /** Longer than any lease, lock or retry delay of the run, so that a repeat that is still to come is seen. */
    private static final int QUIET_SECONDS = 10;

    private static final int SECONDS_WITHOUT_PROGRESS = 30;

    private enum Target {
        APPLICATION,
        POSTGRESQL,
        REDIS,
        BROKER
    }

    private record Strike(Target target, boolean kills) {}

    private final ShopSite site;
    private final Random random;
    private final long start = System.currentTimeMillis();
    private int strikes;

    private DatabaseRun(ShopSite site, long seed) {
        this.site = site;
        this.random = new Random(seed);
    }

    /** Returns the violations. */
    static List<String> play(String name, long seed, Duration duration, boolean adopted, boolean control, Path folder)
            throws IOException {
        try (ShopSite site = new ShopSite(folder, adopted, control)) {
            site.startInstances();
            DatabaseRun run = new DatabaseRun(site, seed);
            ShopTraffic traffic = new ShopTraffic(site, seed);
            try {
                run.strikeFor(duration);
            } finally {
                traffic.stop();
            }
            run.say("healed; waiting for the last messages");
            ShopBooks books = run.settledBooks(traffic);
            System.out.printf("%nanswered: %s%n%n", books.answered());
            books.violations().forEach(violation -> System.out.println("VIOLATION " + violation));
            System.out.printf(
                    "%s %s: faults %d, committed %d, bills %d, receipts %d, lost %d%n",
                    name,
                    books.violations().isEmpty() ? "passed" : "FAILED",
                    run.strikes,
                    books.orders().size(),
                    books.bills().size(),
                    books.receipts().size(),
                    books.lost());
            return books.violations();
        }
    }

    /** Plays whole decks, so that every run kills and freezes every part, in episodes of up to three that overlap. */
    private void strikeFor(Duration duration) {
        List<Strike> deck = new ArrayList<>();
        Clock.pause(2 * CALM_MILLIS);
        for (int decks = 0;
                decks == 0 || !deck.isEmpty() || System.currentTimeMillis() - start < duration.toMillis(); ) {
            if (deck.isEmpty()) {
                Stream.of(Target.values())
                        .forEach(target -> deck.addAll(List.of(new Strike(target, true), new Strike(target, false))));
                Collections.shuffle(deck, random);
                decks++;
            }
            Set<Target> taken = EnumSet.noneOf(Target.class);
            List<Strike> episode = deck.stream()
                    .filter(strike -> taken.add(strike.target()))
                    .limit(1 + random.nextInt(3))
                    .toList();
            deck.removeAll(episode);
            long[] seeds = random.longs(episode.size()).toArray();
            strikes += Crowd.of(episode.size(), episode.size(), i -> strike(episode.get(i), new Random(seeds[i])))
                    .size();
            Clock.pause(CALM_MILLIS);
        }
    }

    private Strike strike(Strike strike, Random own) {
        Clock.pause(own.nextInt(1000));
        // A freeze may outlast the forwarder's lock and every lease.
        int millis = 500 + own.nextInt(strike.kills() ? 3000 : 11_000);
        say("%s %s for %d ms"
                .formatted(
                        strike.kills() ? "kill" : "freeze",
                        strike.target().name().toLowerCase(Locale.ROOT),
                        millis));
        if (strike.target() == Target.APPLICATION) {
            ServiceProcess instance = site.instances.get(own.nextInt(site.instances.size()));
            if (strike.kills()) {
                instance.kill();
            } else {
                instance.signal("STOP");
            }
            Clock.pause(millis);
            instance.signal("CONT");
            instance.start();
        } else {
            Server server = strike.target() == Target.POSTGRESQL
                    ? site.postgresql
                    : strike.target() == Target.REDIS ? site.redis : site.broker;
            if (strike.kills()) {
                server.kill();
            } else {
                server.freeze();
            }
            Clock.pause(millis);
            server.start();
        }
        return strike;
    }

    private ShopBooks settledBooks(ShopTraffic traffic) {
        ShopBooks last = null;
        for (int quiet = 0; ; Clock.pause(1000)) {
            ShopBooks books = new ShopBooks(
                    traffic.promised,
                    traffic.answered,
                    site.numbersIn("orders"),
                    site.numbersIn("bills"),
                    site.numbersIn("receipts"),
                    site.unfinished(),
                    site.hasTables);
            quiet = books.equals(last) ? quiet + 1 : 0;
            if (quiet >= (books.violations().isEmpty() ? QUIET_SECONDS : SECONDS_WITHOUT_PROGRESS)) {
                return books;
            }
            last = books;
        }
    }

    private void say(String what) {
        System.out.printf("%4d s  %s%n", (System.currentTimeMillis() - start) / 1000, what);
    }
}
