package dev.waybill.operations;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.waybill.deadletter.DeadLetters;
import dev.waybill.message.MessageIds;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.Scope;
import dev.waybill.message.Selection;
import dev.waybill.message.Text;
import dev.waybill.redis.Index;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Starts, shows and cancels bulk replays and discards. They are kept in Redis, and a {@link BulkRunner} on any instance
 * works on them. A discard is given as a {@link Replay} too, whose {@code replayed} counts what it has discarded.
 */
public final class BulkJobs {
    private static final int MAX_RUNNING = 100;

    private static final Script NOW = Script.named("operations/now");
    private static final Script START = Script.named("operations/start");
    private static final Script CANCEL = Script.named("operations/cancel");
    private static final Script COUNTS = Script.named("operations/counts");

    /**
     * What a job is to do.
     *
     * @param target only for confirmed messages
     */
    public record Wanted(
            BulkAction action,
            ReplaySource source,
            Selection selection,
            long perSecond,
            @Nullable Target target) {}

    /**
     * Where confirmed messages are sent again.
     *
     * @param repeatEffects allows the queue to be a transactional one
     * @param ignoreBindings also sends those that its bindings do not match
     * @param includeUnfinished also sends those that it has yet to finish, which may then run twice
     * @param countedAt those that the queue had not finished by then are left out; null for the job's start
     */
    public record Target(
            String queue,
            boolean repeatEffects,
            boolean ignoreBindings,
            boolean includeUnfinished,
            @Nullable Instant countedAt) {

        Target countedBy(Instant now) {
            return new Target(
                    queue, repeatEffects, ignoreBindings, includeUnfinished, requireNonNullElse(countedAt, now));
        }

        /** A job that 0.1.0 has started goes past the bindings, and sends what is unfinished. */
        static Target of(Fields job) {
            return new Target(
                    job.text("toQueue"),
                    true,
                    !"false".equals(job.optional("ignoreBindings")),
                    !"false".equals(job.optional("includeUnfinished")),
                    job.time(job.optional("countedAt") == null ? "started" : "countedAt"));
        }
    }

    private final Store store;
    private final FailedMessages failed;
    private final ConfirmedMessages confirmed;
    private final DeadLetters letters;

    BulkJobs(Store store, FailedMessages failed, ConfirmedMessages confirmed, DeadLetters letters) {
        this.store = store;
        this.failed = failed;
        this.confirmed = confirmed;
        this.letters = letters;
    }

    /** Counts what a job would take, and changes nothing. */
    public Replay dryRun(Wanted wanted) {
        confirmed.check(wanted);
        Instant now =
                Instant.ofEpochMilli(store.ask(NOW, Partitions.FIRST).get(0).number());
        // A message that fails again is listed under a later time, so no job meets it twice.
        Selection filters = wanted.selection().noLaterThan(now);
        Target target = wanted.target();
        Map<String, Long> counts = target == null
                ? new TreeMap<>(Map.of("", failed.count(wanted.source(), filters)))
                : confirmed.count(filters, target.countedBy(now));
        Long matched = counts.remove("");
        return new Replay(
                null,
                "done",
                wanted.source(),
                filters,
                wanted.perSecond(),
                now,
                requireNonNullElse(matched, 0L),
                0,
                0,
                uncollected(filters.scope()),
                target == null ? null : target.queue(),
                0,
                null,
                null,
                null,
                0,
                0,
                counts);
    }

    public Replay start(Wanted wanted) {
        Replay plan = dryRun(wanted);
        String id = MessageIds.generate();
        List<Object> arguments = new ArrayList<>(List.of(
                MAX_RUNNING,
                id,
                wanted.action().list(),
                wanted.source().name(),
                JsonMapper.shared().writeValueAsString(plan.filters()),
                wanted.perSecond(),
                plan.matched(),
                plan.filters().scope().stored()));
        Target target = wanted.target();
        if (target != null) {
            arguments.addAll(List.of("toQueue", target.queue(), "ignoreBindings", target.ignoreBindings()));
            arguments.addAll(List.of(
                    "countedAt",
                    requireNonNullElse(target.countedAt(), plan.startedAt()).toEpochMilli()));
            arguments.addAll(List.of("includeUnfinished", target.includeUnfinished()));
            arguments.addAll(List.of("leftOut", JsonMapper.shared().writeValueAsString(plan.leftOut())));
        }
        Fields job =
                store.ask(START, Partitions.FIRST, arguments.toArray()).get(0).fields();
        if (job.isEmpty()) {
            throw new Refusal(
                    Refusal.Reason.FULL, MAX_RUNNING + " replays and discards are running; wait for one, or cancel it");
        }
        return Replay.of(
                id, job, Replay.Counts.NONE, plan.uncollected(), plan.filters().scope());
    }

    /** A limited caller has only the jobs that were started with the same limits. */
    public Replay get(BulkAction action, String id, Scope scope) {
        Fields job = Refusal.await(store.read(Partitions.FIRST, "replay", id));
        if (job.isEmpty()
                || BulkAction.of(job) != action
                || (scope.isLimited() && !scope.stored().equals(job.optional("scope")))) {
            throw new Refusal(
                    Refusal.Reason.NOT_FOUND,
                    "no %s has the id %s, or it is past waybill.retention".formatted(action.label(), Text.oneLine(id)));
        }
        return withCounts(List.of(Map.entry(id, job)), scope).get(0);
    }

    public Page<Replay> list(BulkAction action, Selection times, @Nullable String cursor, int limit) {
        Page<Map.Entry<String, Fields>> jobs = new Index(store, action.list(), "", "replay")
                .page(times, cursor, limit, row -> Optional.of(Map.entry(row.name(), row.fields())));
        return new Page<>(withCounts(jobs.items(), times.scope()), jobs.next());
    }

    /** A step that is under way still ends, with at most a tenth of a second's messages. */
    public Replay cancel(BulkAction action, String id, Scope scope) {
        get(action, id, scope);
        boolean cancelled = store.ask(CANCEL, Partitions.FIRST, id).get(0).number() == 1;
        Replay job = get(action, id, scope);
        if (!cancelled) {
            throw new Refusal(
                    Refusal.Reason.WRONG_STATE,
                    "%s %s is %s, and only a running one can be cancelled".formatted(action.label(), id, job.state()));
        }
        return job;
    }

    /** It is a count over all queues. */
    private @Nullable Long uncollected(Scope scope) {
        return scope.isLimited() ? null : letters.uncollected();
    }

    private List<Replay> withCounts(List<Map.Entry<String, Fields>> jobs, Scope scope) {
        Long uncollected = uncollected(scope);
        List<Reply> partitions =
                store.askAll(COUNTS, jobs.stream().map(Map.Entry::getKey).toArray());
        LongBinaryOperator sum = (job, column) -> partitions.stream()
                .mapToLong(counts -> counts.get((int) job).get((int) column).number())
                .sum();
        return IntStream.range(0, jobs.size())
                .mapToObj(i -> Replay.of(
                        jobs.get(i).getKey(),
                        jobs.get(i).getValue(),
                        new Replay.Counts(
                                sum.applyAsLong(i, 0),
                                sum.applyAsLong(i, 1),
                                sum.applyAsLong(i, 2),
                                sum.applyAsLong(i, 3)),
                        uncollected,
                        scope))
                .toList();
    }

    /** What a bulk job does to each message. */
    public enum BulkAction {
        REPLAY,
        DISCARD;

        static BulkAction of(Fields job) {
            return DISCARD.list().equals(job.optional("list")) ? DISCARD : REPLAY;
        }

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        /** The list of such jobs, as {@code keys.lua} names it. */
        String list() {
            return label() + "s";
        }
    }

    /** Where a bulk replay takes its messages from. */
    public enum ReplaySource {
        PARKED,
        DEAD_LETTERS,
        /** Those that are kept for {@code payload-retention}. */
        CONFIRMED;

        @JsonValue
        public String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }
}
