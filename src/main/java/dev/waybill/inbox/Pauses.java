package dev.waybill.inbox;

import dev.waybill.config.Schedules;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;

/** The queues that an operator has paused. They are kept in Redis, so they hold on every instance and across restarts. */
public final class Pauses {

    private static final Script PAUSE = Script.named("inbox/pause");
    private static final Script PAUSED = Script.named("inbox/paused");

    private final Store store;
    private volatile @Nullable Set<String> lastSeen;

    Pauses(Store store) {
        this.store = store;
    }

    /** Instances follow within a second. */
    public void set(String queue, boolean paused) {
        store.ask(PAUSE, Partitions.FIRST, queue, paused ? 1 : 0, "");
        refresh();
    }

    public void pauseBecause(String queue, String why) {
        store.ask(PAUSE, Partitions.FIRST, queue, 1, why);
        refresh();
    }

    /** The paused queues, each with why Waybill has paused it, or with empty text if an operator has. */
    public Map<String, String> reasons() {
        return store.ask(PAUSED, Partitions.FIRST).fields().all();
    }

    /** False too until Redis has been read once. While Redis is away nobody can pause or resume, so the last reading holds. */
    boolean mayRun(String queue) {
        Set<String> paused = lastSeen;
        return paused != null && !paused.contains(queue);
    }

    @Scheduled(fixedDelay = 300, scheduler = Schedules.NAME)
    void refresh() {
        lastSeen = Set.copyOf(reasons().keySet());
    }
}
