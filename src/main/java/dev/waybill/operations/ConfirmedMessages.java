package dev.waybill.operations;

import static java.util.Objects.requireNonNull;

import dev.waybill.deadletter.Runs;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.Selection;
import dev.waybill.message.Text;
import dev.waybill.message.Verdict;
import dev.waybill.operations.BulkJobs.BulkAction;
import dev.waybill.operations.BulkJobs.ReplaySource;
import dev.waybill.operations.BulkJobs.Target;
import dev.waybill.outbox.OutboxStore;
import dev.waybill.outbox.Unsent;
import dev.waybill.rabbit.RabbitPublisher;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.ConsumedQueues;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import dev.waybill.tracking.Waybill;
import dev.waybill.tracking.Waybills;
import dev.waybill.tracking.Waybills.Found;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends the confirmed messages that are kept for {@code payload-retention} again, to one queue and past its repeat filter.
 * It leaves out those that the queue has not handled, since those are dead, given up on purpose, or still to come.
 */
final class ConfirmedMessages {

    private static final int PAGE = 500;

    private final Unsent outbox;
    private final Waybills waybills;
    private final RabbitPublisher publisher;
    private final TopologySettings settings;
    private final ConsumedQueues routes;
    private final OutboxStore.Watchers watchers;
    private final Runs runs;
    private final Partitions partitions;
    private final GroupCommit sent;

    ConfirmedMessages(
            Unsent outbox,
            Waybills waybills,
            RabbitPublisher publisher,
            TopologySettings settings,
            ConsumedQueues routes,
            OutboxStore.Watchers watchers,
            Runs runs,
            Store store) {
        this.outbox = outbox;
        this.waybills = waybills;
        this.publisher = publisher;
        this.settings = settings;
        this.routes = routes;
        this.watchers = watchers;
        this.runs = runs;
        this.partitions = store.partitions();
        this.sent = store.group(Script.named("operations/sent-again"));
    }

    /** Refuses a job whose source and queue do not go together. */
    void check(BulkJobs.Wanted wanted) {
        Target target = wanted.target();
        if (wanted.source() != ReplaySource.CONFIRMED) {
            if (target != null) {
                throw Refusal.invalid("toQueue is only for the source confirmed");
            }
            return;
        }
        if (wanted.action() == BulkAction.DISCARD) {
            throw Refusal.invalid("source must be one of parked, dead-letters");
        }
        if (target == null) {
            throw Refusal.invalid("toQueue is missing; confirmed messages are sent again to one queue, which it names");
        }
        String name = target.queue();
        if (!wanted.selection().scope().hasQueue(name)) {
            throw new Refusal(Refusal.Reason.FORBIDDEN, "toQueue must be one of this token's queues");
        }
        QueueSettings queue = settings.queue(name)
                .orElseThrow(() ->
                        Refusal.invalid("toQueue must be one of waybill.queues, which has no " + Text.oneLine(name)));
        if (queue.transactional() && !target.repeatEffects()) {
            throw Refusal.invalid(
                    "the queue %s is transactional, and its listener would have its effects a second time; if that is meant, set repeatEffects to true"
                            .formatted(name));
        }
        if (outbox.payloadRetention().isZero()) {
            throw Refusal.invalid("no confirmed message is kept, since waybill.payload-retention is 0s");
        }
    }

    /** By the reason for which they are left out, and under the empty one those that are sent. */
    Map<String, Long> count(Selection filters, Target target) {
        Map<String, Long> counts = new TreeMap<>();
        String cursor = null;
        do {
            Page<Found> page = waybills.foundIn(Unsent.Listed.CONFIRMED, filters, cursor, PAGE);
            page.items().forEach(found -> counts.merge(whyLeftOut(found, target), 1L, Long::sum));
            cursor = page.next();
        } while (cursor != null);
        return counts;
    }

    /** Sends those of one page, in its order. */
    Page<CompletableFuture<?>> sendAgain(
            String job, Selection filters, Target target, @Nullable String cursor, int limit) {
        Page<Found> page = waybills.foundIn(Unsent.Listed.CONFIRMED, filters, cursor, limit);
        List<Run> wanted = page.items().stream()
                .flatMap(found -> runOf(found, job, target).stream())
                .toList();
        List<CompletableFuture<Void>> announced =
                wanted.stream().map(run -> runs.announce(run.identity(), job)).toList();
        // None is sent past one that has to wait, so that they keep their order.
        CompletableFuture<?> all = CompletableFuture.allOf(announced.toArray(CompletableFuture<?>[]::new));
        boolean ready = all.handle((none, failure) -> failure == null).join();
        return new Page<>(
                ready
                        ? wanted.stream()
                                .<CompletableFuture<?>>map(run -> publish(run, job))
                                .toList()
                        : List.of(all),
                page.next());
    }

    private record Run(Message copy, QueuedMessage.Identity identity) {}

    private Optional<Run> runOf(Found found, String job, Target target) {
        String queue = target.queue();
        // It may be this job's own run that makes it look unfinished, in a step that is taken again.
        String latest = found.record().optional("a:" + queue);
        boolean isWanted = whyLeftOut(found, target).isEmpty();
        return (isWanted || latest != null ? outbox.message(found.waybill().id()) : Optional.<Message>empty())
                .map(kept -> {
                    // The job's stamp makes it new to the repeat filter, and the same if this step is taken twice.
                    Message original = QueuedMessage.arrived(kept.routingKey(), kept)
                            .message()
                            .stamped(job, found.waybill().acceptedAt())
                            .withHeaders(Map.of(Headers.SENT_AGAIN, job));
                    Message copy = new QueuedMessage(queue, original, false, 0, 0).copyFor(queue, 0, 0);
                    return new Run(copy, QueuedMessage.arrived(queue, copy).identity());
                })
                .filter(run -> isWanted || run.identity().fingerprint().equals(latest));
    }

    private CompletableFuture<?> publish(Run run, String job) {
        if (!publisher.isReady()) {
            return CompletableFuture.failedFuture(new Refusal(
                    Refusal.Reason.UNAVAILABLE,
                    "RabbitMQ is " + publisher.state().label()));
        }
        return publisher.publish(run.copy()).thenCompose(verdict -> {
            if (!verdict.isConfirmed()) {
                boolean passes = !verdict.spendsAttempt() || verdict.kind() == Verdict.Kind.TIMEOUT;
                throw new Refusal(
                        passes ? Refusal.Reason.UNAVAILABLE : Refusal.Reason.NOT_TAKEN,
                        "queue '%s' did not take the message (%s)"
                                .formatted(run.identity().queue(), verdict.detail()));
            }
            return sent.submit(
                    run.identity().partition(partitions),
                    run.identity().fingerprint(),
                    job,
                    watchers.isConsumed(run.identity().queue()) ? "consumed" : "other");
        });
    }

    /** Empty for one that is sent. */
    private String whyLeftOut(Found found, Target target) {
        Waybill waybill = found.waybill();
        String queue = target.queue();
        String unfinished = target.includeUnfinished() ? "" : "unfinished";
        Instant countedAt = requireNonNull(target.countedAt());
        boolean hasMoved = waybill.timeline().stream()
                .anyMatch(event -> queue.equals(event.queue()) && event.at().isAfter(countedAt));
        Waybill.Delivery delivery = waybill.deliveries().stream()
                .filter(each -> each.queue().equals(queue))
                .findFirst()
                .orElse(null);
        if (delivery != null) {
            return switch (delivery.state()) {
                case "handled", "lost" -> hasMoved ? unfinished : "";
                case "discarded" -> delivery.replacedBy() == null ? "discarded" : "replaced";
                case "dead", "rejected" -> "dead";
                default -> unfinished;
            };
        }
        if (waybill.onlyQueue() != null && !waybill.onlyQueue().equals(queue)) {
            return "forAnotherQueue";
        }
        String watch = found.record().optional("watch");
        if (watch != null && watchers.awaits(watch, queue)) {
            return unfinished;
        }
        if (waybill.onlyQueue() == null && !isBound(waybill, queue)) {
            return target.ignoreBindings() ? "" : "notBound";
        }
        // The record of a message that is not watched only counts the queues that have yet to finish.
        return watch == null && found.record().number("awaited") > 0 && watchers.isConsumed(queue) ? unfinished : "";
    }

    private boolean isBound(Waybill waybill, String queue) {
        Supplier<Map<String, Object>> headers =
                () -> outbox.message(waybill.id()).map(Message::headers).orElse(Map.of());
        return settings.queue(queue)
                .filter(known -> routes.gets(known, waybill.exchange(), waybill.routingKey(), headers))
                .isPresent();
    }
}
