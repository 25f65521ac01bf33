package dev.waybill.missing;

import dev.waybill.config.Schedules;
import dev.waybill.inbox.Failures;
import dev.waybill.message.Digest;
import dev.waybill.message.Failure;
import dev.waybill.missing.WatchedQueues.Watched;
import dev.waybill.outbox.OutboxSettings;
import dev.waybill.rabbit.QueueCounts;
import dev.waybill.redis.Index;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.TopologySettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.scheduling.annotation.Scheduled;

/**
 * Looks at each watched queue once a second, and makes a dead letter of each message that has left it and is nowhere else.
 * Every instance does so. Nothing is sent again unasked, since a purge may be meant.
 */
final class MissingMessages {

    private static final Script LOOK = Script.named("missing/look");
    private static final Script OVERTAKEN = Script.named("missing/overtaken");
    private static final Script JUDGE = Script.named("missing/judge");

    private static final Failure GONE =
            new Failure(Failures.MISSING, "RabbitMQ confirmed it, and its queue no longer has it");
    private static final String SHARED = "its queue has had a consumer that is not Waybill's";

    /** While all that a queue is to deliver is younger, the broker is not asked about it. */
    private static final long YOUNG_MILLIS = 1000;

    private static final int GROUP = 500;

    /** Leaves time for the next look. What is left is judged after that. */
    private static final Duration LONGEST_JUDGING = Duration.ofMillis(750);

    private final Store store;
    private final WatchedQueues watched;
    private final Sightings sightings;
    private final QueueCounts broker;
    private final Losses losses;
    private final String deadLetterQueue;
    private final Duration missingAfter;
    private final Map<String, Evidence> evidence = new HashMap<>();
    private long deadline;

    MissingMessages(
            Store store,
            WatchedQueues watched,
            Sightings sightings,
            QueueCounts broker,
            Losses losses,
            TopologySettings topology,
            OutboxSettings settings) {
        this.store = store;
        this.watched = watched;
        this.sightings = sightings;
        this.broker = broker;
        this.losses = losses;
        this.deadLetterQueue = topology.deadLetterQueue();
        this.missingAfter = settings.missingAfter();
    }

    @Scheduled(fixedDelay = 700, scheduler = Schedules.NAME)
    synchronized void look() {
        List<Watched> queues = List.copyOf(watched.all());
        if (queues.isEmpty()) {
            return;
        }
        Map<String, Evidence.Ours> consumers = sightings.consumers();
        List<Reply> partitions =
                store.askAll(LOOK, queues.stream().map(Watched::name).toArray());
        deadline = System.nanoTime() + LONGEST_JUDGING.toNanos();
        for (int i = 0; i < queues.size(); i++) {
            int index = i;
            Watched queue = queues.get(i);
            List<Reply> found = partitions.stream().map(all -> all.get(index)).toList();
            losses.note(queue.name(), new Losses.Counts(sum(found, 1), sum(found, 2), sum(found, 3)));
            examine(queue, found, consumers.getOrDefault(queue.name(), Evidence.Ours.NONE));
        }
    }

    private void examine(Watched queue, List<Reply> partitions, Evidence.Ours ours) {
        long now = partitions.stream()
                .mapToLong(found -> found.get(0).number())
                .min()
                .orElseThrow();
        Map<String, Long> reached = new HashMap<>();
        Map<String, Long> oldest = new HashMap<>();
        for (Reply lane : partitions.stream()
                .flatMap(found -> found.get(4).list().stream())
                .toList()) {
            reached.merge(lane.get(0).text(), lane.get(1).number(), Math::max);
            if (lane.get(2).number() >= 0) {
                oldest.merge(lane.get(0).text(), lane.get(2).number(), Math::min);
            }
        }
        reached.keySet().retainAll(oldest.keySet());
        if (!queue.excuse().isEmpty()) {
            oldest.keySet().forEach(lane -> judge(queue, lane, Long.MAX_VALUE, queue.excuse()));
            return;
        }
        if (oldest.values().stream().allMatch(since -> now - since < YOUNG_MILLIS)
                && !evidenceOf(queue).isShared()) {
            evidence.remove(queue.name());
            return;
        }
        broker.of(queue.name()).ifPresent(count -> {
            Evidence.Gone gone =
                    evidenceOf(queue).after(new Evidence.Look(now, reached, count.ready(), count.consumers(), ours));
            gone.before().forEach((lane, before) -> {
                if (oldest.getOrDefault(lane, before) < before) {
                    judge(queue, lane, before, gone.shared() ? SHARED : "");
                }
            });
        });
    }

    private Evidence evidenceOf(Watched queue) {
        return evidence.computeIfAbsent(queue.name(), name -> new Evidence(missingAfter));
    }

    /** With an excuse, the messages are only let go. */
    private void judge(Watched queue, String lane, long before, String excuse) {
        boolean collecting = broker.of(deadLetterQueue)
                .filter(count -> count.ready() == 0 && count.consumers() > 0)
                .isEmpty();
        List<Object> shared = List.of(
                queue.name(),
                Index.term("queue", queue.name()),
                lane,
                before,
                collecting ? 1 : 0,
                queue.skipsDead() ? 1 : 0,
                Reply.Fields.stored(GONE),
                excuse);
        boolean more;
        do {
            more = false;
            List<Reply> partitions = store.askAll(OVERTAKEN, lane, before, GROUP);
            for (int partition = 0; partition < partitions.size(); partition++) {
                more |= judgeGroup(
                        queue.name(),
                        partition,
                        shared,
                        partitions.get(partition).list());
            }
        } while (more && System.nanoTime() - deadline < 0);
    }

    /** Says whether there may be more, and room for them. */
    private boolean judgeGroup(String queue, int partition, List<Object> shared, List<Reply> group) {
        if (group.isEmpty()) {
            return false;
        }
        List<Object> arguments = new ArrayList<>(shared);
        for (Reply message : group) {
            String id = message.get(0).text();
            String stamp = message.get(1).text();
            String fingerprint = Digest.of(queue, id, stamp, message.get(2).text());
            arguments.addAll(List.of(
                    id,
                    stamp,
                    fingerprint,
                    partition + "-" + fingerprint,
                    Index.term("routingKey", message.get(3).text()),
                    Index.term("id", id)));
        }
        return store.ask(JUDGE, partition, arguments.toArray()).list().stream()
                        .noneMatch(result -> result.text().equals("no_room"))
                && group.size() == GROUP;
    }

    private static long sum(List<Reply> partitions, int column) {
        return partitions.stream()
                .mapToLong(found -> found.get(column).number())
                .sum();
    }
}
