package dev.waybill.missing;

import dev.waybill.config.Schedules;
import dev.waybill.inbox.DeliveryMover;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.inbox.Subscription;
import dev.waybill.inbox.Subscriptions;
import dev.waybill.message.Refusal;
import dev.waybill.outbox.OutboxSettings;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.annotation.Scheduled;

/** Tells all instances what only this one knows: its consumers, the deliveries that it holds for long, and those that it has moved. */
final class Sightings implements DeliveryMover.Moves, SmartLifecycle {

    private static final Script CONSUMERS = Script.named("missing/consumers");

    /** An instance that has not reported for this long may have died or be frozen. */
    private static final long FRESH_MILLIS = 2500;

    /** Longer than the broker takes to miss a connection's heartbeats. */
    private static final Duration REMEMBERED = Duration.ofMinutes(3);

    /** While Redis is away. Past this many, a move may cause a false alarm. */
    private static final int MOST_UNWRITTEN = 50_000;

    private record Seen(String id, String line, String queue) {}

    private final Store store;
    private final Subscriptions subscriptions;
    private final GroupCommit writes;
    private final Duration interval;
    private final Map<Seen, Duration> unwritten = new ConcurrentHashMap<>();
    private long heldNotedAt = System.nanoTime();
    private volatile boolean running;

    Sightings(Store store, Subscriptions subscriptions, OutboxSettings settings) {
        this.store = store;
        this.subscriptions = subscriptions;
        this.writes = store.group(Script.named("missing/seen"));
        this.interval = settings.missingAfter().dividedBy(5);
    }

    @Override
    public void copied(QueuedMessage.Identity identity, Duration delay) {
        note(new Seen(identity.id(), identity.line(), identity.queue()), delay);
    }

    /** Reports this instance's consumers, and gives those of all, by queue. */
    Map<String, Evidence.Ours> consumers() {
        List<Object> arguments = new ArrayList<>(List.of(REMEMBERED.toMillis()));
        subscriptions
                .presences()
                .forEach(own ->
                        arguments.addAll(List.of(own.connection(), own.consumers(), own.cancelled(), own.queue())));
        Map<String, Evidence.Ours> byQueue = new HashMap<>();
        for (Reply row :
                store.ask(CONSUMERS, Partitions.FIRST, arguments.toArray()).list()) {
            long active = row.get(1).number();
            long cancelled = row.get(2).number();
            byQueue.merge(
                    row.get(0).text(),
                    row.get(3).number() <= FRESH_MILLIS
                            ? new Evidence.Ours(
                                    active, cancelled, 0, row.get(4).text().hashCode())
                            : new Evidence.Ours(0, 0, active + cancelled, 0),
                    Evidence.Ours::plus);
        }
        return byQueue;
    }

    /** The consumers have ended by now. Others would otherwise take as many of a stranger's for this instance's, until they are forgotten. */
    @Override
    public void stop() {
        running = false;
        try {
            if (!subscriptions.presences().isEmpty()) {
                consumers();
            }
        } catch (Refusal redisIsAway) {
            // The same as after a crash.
        }
    }

    @Override
    public void start() {
        running = true;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** It stops after the consumers, and before Redis's connection. */
    @Override
    public int getPhase() {
        return 200;
    }

    /** What is held may go back to the queue at any time, and so counts as seen until well after the next note. */
    @Scheduled(fixedDelay = 250, scheduler = Schedules.NAME)
    void write() {
        long now = System.nanoTime();
        if (now - heldNotedAt >= interval.toNanos()) {
            heldNotedAt = now;
            for (Subscription.Presence own : subscriptions.presences()) {
                own.unacked().stream()
                        .filter(held -> now - held.since() >= interval.toNanos())
                        .forEach(held -> note(new Seen(held.id(), held.line(), own.queue()), interval.multipliedBy(2)));
            }
        }
        Map<Seen, Duration> group = Map.copyOf(unwritten);
        List<GroupCommit.Item> items = new ArrayList<>();
        group.forEach((seen, delay) -> items.add(new GroupCommit.Item(
                store.partitions().of(seen.line().isEmpty() ? seen.id() : seen.line()),
                seen.id(),
                seen.queue(),
                delay.toMillis())));
        writes.submit(items);
        items.forEach(item -> Refusal.await(item.result()));
        group.forEach(unwritten::remove);
    }

    private void note(Seen seen, Duration delay) {
        if (!seen.id().isEmpty() && unwritten.size() < MOST_UNWRITTEN) {
            unwritten.merge(seen, delay, (one, other) -> one.compareTo(other) > 0 ? one : other);
        }
    }
}
