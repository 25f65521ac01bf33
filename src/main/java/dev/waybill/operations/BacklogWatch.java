package dev.waybill.operations;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.config.Schedules;
import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles.TroubleSource;
import dev.waybill.deadletter.DeadLetters;
import dev.waybill.message.Refusal;
import dev.waybill.message.Scope;
import dev.waybill.message.Text;
import dev.waybill.order.KeyLines;
import dev.waybill.outbox.OutboxTroubles;
import dev.waybill.outbox.Unsent;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;

/** Counts the messages at each step, over all instances, and finds the troubles that show in those counts. */
final class BacklogWatch implements TroubleSource {

    private static final double NEARLY_FULL = 0.8;
    static final Duration SLOW = Duration.ofMinutes(1);
    static final Trouble SLOW_CONFIRMS = Trouble.Level.STUCK.of(
            Trouble.Subject.PENDING,
            "slow confirms",
            "A message has waited more than a minute for its confirm",
            "Its last error says why. With none, the broker is away or slower than the posts");

    /** What one look has found. */
    record Backlog(
            long askedAt,
            Unsent.Totals outbox,
            DeadLetters.Totals dead,
            List<Queues.Status> queues,
            List<Trouble> troubles) {}

    private final Unsent outbox;
    private final DeadLetters letters;
    private final Queues queues;
    private final QueueReports reports;
    private final KeyLines lines;
    private final TopologySettings settings;
    private final AtomicReference<@Nullable Backlog> latest = new AtomicReference<>();

    BacklogWatch(
            Unsent outbox,
            DeadLetters letters,
            Queues queues,
            QueueReports reports,
            KeyLines lines,
            TopologySettings settings) {
        this.outbox = outbox;
        this.letters = letters;
        this.queues = queues;
        this.reports = reports;
        this.lines = lines;
        this.settings = settings;
    }

    @Override
    public List<Trouble> troubles() {
        Backlog last = latest.get();
        return last == null ? List.of() : last.troubles();
    }

    @Scheduled(fixedDelay = 4000, scheduler = Schedules.NAME)
    void lookRegularly() {
        look();
    }

    /** Empty while Redis is away, when what was last found still holds. */
    Optional<Backlog> look() {
        long askedAt = System.nanoTime();
        try {
            Backlog found = new Backlog(
                    askedAt,
                    outbox.totals(),
                    letters.totals(),
                    queues.list(Scope.EVERYTHING, null, null, Integer.MAX_VALUE).items(),
                    new ArrayList<>());
            examineStores(found.outbox(), found.dead(), found.troubles());
            found.queues().forEach(queue -> examineQueue(queue, found.troubles()));
            lines.totals().forEach((queue, totals) -> examineLines(queue, totals, found.troubles()));
            examineOtherInstances(found.troubles());
            latest.updateAndGet(last -> last == null || last.askedAt() - askedAt < 0 ? found : last);
            return Optional.of(found);
        } catch (Refusal redisIsAway) {
            return Optional.empty();
        }
    }

    static Trouble parked(String messages) {
        return Trouble.Level.NOTABLE.of(
                Trouble.Subject.PARKED,
                "parked messages",
                "RabbitMQ did not take " + messages,
                "Mend the cause, such as a missing binding, and then replay");
    }

    static Trouble blockedKeys(long keys, String queue) {
        boolean inOutbox = queue.equals(KeyLines.OUTBOX);
        return Trouble.Level.STUCK
                .of(
                        Trouble.Subject.BLOCKED_KEYS,
                        inOutbox ? "blocked keys" : "keys of " + queue,
                        "%s %s blocked %s"
                                .formatted(
                                        Text.several(keys, "ordering key"),
                                        keys == 1 ? "is" : "are",
                                        inOutbox
                                                ? "in the outbox, by parked messages"
                                                : "at " + queue + ", by dead letters"),
                        "Replay or discard the first message of each, and its later ones follow")
                .ofQueue(queue);
    }

    private static void examineStores(Unsent.Totals outbox, DeadLetters.Totals dead, List<Trouble> troubles) {
        if (dead.redisIsFull()) {
            troubles.add(OutboxTroubles.NO_MEMORY);
        }
        if (outbox.usage() >= 1) {
            troubles.add(OutboxTroubles.FULL);
        } else if (outbox.usage() >= NEARLY_FULL) {
            troubles.add(Trouble.Level.STUCK
                    .of(
                            Trouble.Subject.PENDING,
                            "nearly full outbox",
                            "The outbox is %.0f%% full; at 100%% posts get 429".formatted(100 * outbox.usage()),
                            "Clear what holds its messages back, or raise waybill.outbox.max-messages or max-bytes")
                    .forEveryone());
        }
        if (outbox.oldestPending().compareTo(SLOW) > 0) {
            troubles.add(SLOW_CONFIRMS);
        }
        if (dead.atLimit()) {
            troubles.add(Trouble.Level.STUCK
                    .of(
                            Trouble.Subject.DEAD_LETTERS,
                            "full store",
                            "The dead-letter store is full, so further ones wait unlisted, on the broker or as the first of their ordering key",
                            "Replay or discard some, or raise waybill.dead-letters.max-bytes")
                    .forEveryone());
        }
        if (outbox.parked() > 0) {
            troubles.add(parked(Text.several(outbox.parked(), "parked message")));
        }
    }

    private static void examineQueue(Queues.Status queue, List<Trouble> troubles) {
        String name = queue.name();
        String waiting =
                queue.waiting() == null ? "an unknown number of messages" : Text.several(queue.waiting(), "message");
        if (queue.paused()
                && queue.consumer().equals(Queues.NO_CONSUMER)
                && requireNonNullElse(queue.consumers(), 0) > 0) {
            troubles.add(Trouble.Level.NOTABLE
                    .of(
                            Trouble.Subject.QUEUES,
                            "pause of " + name,
                            "The queue %s is marked as paused, but its consumer is not Waybill's and goes on"
                                    .formatted(name),
                            "Stop that consumer itself, or resume the queue")
                    .ofQueue(name));
        } else if (queue.paused()) {
            troubles.add(Trouble.Level.STUCK
                    .of(
                            Trouble.Subject.QUEUES,
                            "pause of " + name,
                            "The queue %s is paused, with %s waiting".formatted(name, waiting),
                            "It waits for " + requireNonNullElse(queue.waitingFor(), Waits.resume("")))
                    .ofQueue(name));
        } else if (requireNonNullElse(queue.depth(), 0L) > 0 && Objects.equals(queue.consumers(), 0)) {
            troubles.add(Trouble.Level.STUCK
                    .of(
                            Trouble.Subject.QUEUES,
                            "consumer of " + name,
                            "The queue %s has %s and no consumer".formatted(name, waiting),
                            "Start its consumer, or give it a listener or a webhook")
                    .ofQueue(name));
        }
        // Missing messages are a trouble of their own, with another cure.
        if (queue.deadLetters() > queue.missing()) {
            troubles.add(Trouble.Level.NOTABLE
                    .of(
                            Trouble.Subject.DEAD_LETTERS,
                            "dead letters of " + name,
                            "The queue %s has %s"
                                    .formatted(
                                            name, Text.several(queue.deadLetters() - queue.missing(), "dead letter")),
                            "Read the error, mend the handler or its receiver, and then replay")
                    .ofQueue(name));
        }
    }

    private void examineLines(String queue, KeyLines.Totals totals, List<Trouble> troubles) {
        if (totals.blockedKeys() > 0) {
            troubles.add(blockedKeys(totals.blockedKeys(), queue));
        }
        if (totals.messages() > 0
                && settings.queue(queue).filter(QueueSettings::ordered).isEmpty()) {
            troubles.add(Trouble.Level.STUCK
                    .of(
                            Trouble.Subject.QUEUES,
                            "lines of " + queue,
                            "Redis holds %s for %s, which this instance's settings do not have as an ordered queue"
                                    .formatted(Text.several(totals.messages(), "message"), queue),
                            "Keep or start an instance that has it with ordered: true, until they are handled")
                    .ofQueue(queue));
        }
    }

    /** Without the queues that are stopped here too, which are troubles of this instance's own. */
    private void examineOtherInstances(List<Trouble> troubles) {
        reports.ofOthers()
                .filter(report -> report.waitingFor() != null)
                .filter(report -> reports.own().stream()
                        .noneMatch(own -> own.queue().equals(report.queue()) && own.waitingFor() != null))
                .forEach(report -> troubles.add(Trouble.Level.STUCK
                        .of(
                                Trouble.Subject.QUEUES,
                                report.queue() + " elsewhere",
                                "On another instance, the queue %s waits for %s"
                                        .formatted(report.queue(), report.waitingFor()),
                                "That instance's log has the cure")
                        .ofQueue(report.queue())));
    }
}
