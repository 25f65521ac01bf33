package dev.waybill.operations;

import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles;
import dev.waybill.database.DatabaseWatch;
import dev.waybill.database.DatabaseWatch.TableStatus;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.Scope;
import dev.waybill.message.Selection;
import dev.waybill.message.Text;
import dev.waybill.order.KeyLines;
import dev.waybill.outbox.Unsent;
import dev.waybill.rabbit.BrokerState;
import dev.waybill.rabbit.RabbitPublisher;
import dev.waybill.tracking.Waybill;
import dev.waybill.tracking.Waybills;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Puts the overview together. It answers while Redis or the broker is away too, since that is when it is needed. */
public final class Overviews {

    private static final int MOST_COUNTED = 100;

    private final BacklogWatch backlog;
    private final Troubles troubles;
    private final Waybills waybills;
    private final KeyLines lines;
    private final Waits waits;
    private final RabbitPublisher publisher;
    private final Optional<DatabaseWatch> database;

    Overviews(
            BacklogWatch backlog,
            Troubles troubles,
            Waybills waybills,
            KeyLines lines,
            Waits waits,
            RabbitPublisher publisher,
            Optional<DatabaseWatch> database) {
        this.backlog = backlog;
        this.troubles = troubles;
        this.waybills = waybills;
        this.lines = lines;
        this.waits = waits;
        this.publisher = publisher;
        this.database = database;
    }

    /** For a caller with no limits. */
    public Overview get(Scope caller) {
        Overview.Counts counts =
                backlog.look().map(found -> countsOf(found, caller)).orElse(null);
        return new Overview(
                findingsOf(troubles.shownTo(caller), caller),
                publisher.state(),
                counts,
                database.map(DatabaseWatch::status).orElse(null));
    }

    /** What is wrong within the caller's limits. */
    public List<Overview.Finding> findings(Scope caller) {
        Optional<Unsent.Totals> outbox =
                backlog.look().map(BacklogWatch.Backlog::outbox).filter(totals -> caller.isLimited());
        List<Trouble> all = new ArrayList<>(troubles.shownTo(caller));
        outbox.filter(totals -> totals.parked() > 0).ifPresent(some -> addOwnParked(caller, all));
        outbox.filter(totals -> totals.oldestPending().compareTo(BacklogWatch.SLOW) > 0)
                .ifPresent(some -> addOwnSlow(caller, all));
        return findingsOf(all, caller);
    }

    /** Redis counts parked messages over all teams, so a team's own are looked for, on one page. */
    private void addOwnParked(Scope team, List<Trouble> troubles) {
        Page<Waybill> parked = waybills.inState(Unsent.Listed.PARKED, Selection.ALL.within(team), null, MOST_COUNTED);
        if (!parked.items().isEmpty()) {
            troubles.add(BacklogWatch.parked(
                    Text.several(parked.items().size(), "parked message") + (parked.next() == null ? "" : " or more")));
        } else if (parked.next() != null) {
            troubles.add(Trouble.Level.NOTABLE.of(
                    Trouble.Subject.PARKED,
                    "parked messages",
                    "Too many messages are parked to count this token's own",
                    "Page through the list"));
        }
        int blocked = lines.blocked(team, key -> key.queue() == null, null, MOST_COUNTED)
                .items()
                .size();
        if (blocked > 0) {
            troubles.add(BacklogWatch.blockedKeys(blocked, KeyLines.OUTBOX));
        }
    }

    private void addOwnSlow(Scope team, List<Trouble> troubles) {
        Page<Waybill> old = waybills.inState(
                Unsent.Listed.PENDING,
                Selection.ALL.within(team).noLaterThan(Instant.now().minus(BacklogWatch.SLOW)),
                null,
                1);
        if (!old.items().isEmpty()) {
            troubles.add(BacklogWatch.SLOW_CONFIRMS);
        } else if (old.next() != null) {
            troubles.add(Trouble.Level.NOTABLE.of(
                    Trouble.Subject.PENDING,
                    "slow confirms",
                    "Too many messages wait for a confirm to tell whether this token's own are among them",
                    "Page through the list"));
        }
    }

    private static List<Overview.Finding> findingsOf(List<Trouble> troubles, Scope caller) {
        return troubles.stream()
                .sorted(Comparator.comparing(Trouble::level))
                .map(trouble -> new Overview.Finding(
                        trouble.level() != Trouble.Level.NOTABLE,
                        trouble.subject().label,
                        trouble.quote() == null || caller.hidesPayloads()
                                ? trouble.problem()
                                : trouble.problem() + " It says: " + trouble.quote(),
                        trouble.cure()))
                .toList();
    }

    private Overview.@Nullable Counts countsOf(BacklogWatch.Backlog found, Scope caller) {
        try {
            Waybill oldest =
                    waybills.inState(Unsent.Listed.PENDING, Selection.ALL.within(caller), null, 1).items().stream()
                            .findFirst()
                            .map(waits.explainer(caller))
                            .orElse(null);
            Unsent.Totals totals = found.outbox();
            return new Overview.Counts(
                    totals.scheduled(),
                    totals.pending(),
                    totals.parked(),
                    totals.usage(),
                    oldest,
                    totals.oldestPending().toMillis() / 1000.0,
                    found.dead().count(),
                    found.dead().atLimit(),
                    found.queues());
        } catch (Refusal redisIsAway) {
            return null;
        }
    }

    /**
     * What an operator looks at first. The states of the connections are those of the instance that answered.
     *
     * @param findings what is wrong, worst first
     * @param counts null while Redis cannot be asked
     * @param database null unless waybill.database.enabled is set
     */
    public record Overview(
            List<Finding> findings,
            BrokerState broker,
            @Nullable Counts counts,
            @Nullable TableStatus database) {

        /**
         * Something that is wrong, and what to do about it.
         *
         * @param urgent whether messages have stopped moving
         * @param subject redis, broker, database, pending, parked, dead-letters, missing, blocked-keys or queues
         */
        public record Finding(boolean urgent, String subject, String problem, String cure) {}

        /**
         * Where the messages are, over all instances.
         *
         * @param usage the share of the outbox's limits that is in use
         */
        public record Counts(
                long scheduled,
                long pending,
                long parked,
                double usage,
                @Nullable Waybill oldestPending,
                double oldestPendingSeconds,
                long deadLetters,
                boolean deadLettersFull,
                List<Queues.Status> queues) {}
    }
}
