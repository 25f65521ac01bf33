package dev.waybill.config;

import dev.waybill.message.Scope;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.util.function.SingletonSupplier;

/** All that is wrong now. The log, health and the overview have no other source, so they always agree. */
public final class Troubles {

    private static final Duration NOTE_LASTS = Duration.ofSeconds(6);
    private static final Logger log = LoggerFactory.getLogger(Troubles.class);

    private record Noted(Trouble trouble, long at) {}

    private final Supplier<List<TroubleSource>> sources;
    private final Map<String, Noted> noted = new ConcurrentHashMap<>();
    private Map<String, Trouble> logged = Map.of();

    Troubles(ObjectProvider<TroubleSource> sources) {
        // Not yet, since sources use this bean too.
        this.sources = SingletonSupplier.of(() -> sources.stream().toList());
    }

    /** For a trouble that shows only when something fails. It lasts until that has not happened for a few seconds. */
    public void note(Trouble trouble) {
        noted.put(trouble.name(), new Noted(trouble, System.nanoTime()));
    }

    /** Worst first. Of two with one name, that of a source counts. */
    public List<Trouble> shownTo(Scope caller) {
        noted.values().removeIf(note -> System.nanoTime() - note.at() > NOTE_LASTS.toNanos());
        Map<String, Trouble> byName = new LinkedHashMap<>();
        Stream.concat(
                        sources.get().stream().flatMap(source -> source.troubles().stream()),
                        noted.values().stream().map(Noted::trouble))
                .filter(trouble -> trouble.audience().test(caller))
                .forEach(trouble -> byName.putIfAbsent(trouble.name(), trouble));
        return byName.values().stream()
                .sorted(Comparator.comparing(Trouble::level))
                .toList();
    }

    @Scheduled(fixedDelay = 200, scheduler = Schedules.NAME)
    void logChanges() {
        Map<String, Trouble> now = new LinkedHashMap<>();
        shownTo(Scope.EVERYTHING).stream()
                .filter(trouble -> trouble.level() != Trouble.Level.CONNECTING)
                .forEach(trouble -> now.put(trouble.name(), trouble));
        logged.forEach((name, trouble) -> {
            if (!now.containsKey(name)) {
                log.info("No longer so: {}", trouble.problem());
            }
        });
        now.forEach((name, trouble) -> {
            if (!logged.containsKey(name)) {
                log.atLevel(trouble.level().isDown() ? Level.ERROR : Level.WARN).log(trouble.problemAndCure());
            }
        });
        logged = now;
    }

    /** A bean that knows of something that can be wrong. {@link Troubles} finds it. */
    public interface TroubleSource {

        /** What is wrong now. It is asked several times a second, so it answers from memory and never waits. */
        List<Trouble> troubles();
    }
}
