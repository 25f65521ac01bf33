package dev.waybill.tracking;

import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.Scope;
import dev.waybill.message.Selection;
import dev.waybill.outbox.Correlations;
import dev.waybill.outbox.Unsent;
import dev.waybill.redis.Index;
import dev.waybill.redis.MessageHeads;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Store;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Looks up waybills, whichever instance accepted, sent or handled the message. */
public final class Waybills {

    /** A waybill with the record that it is read from. */
    public record Found(Waybill waybill, Fields record) {}

    private final Store store;
    private final Unsent outbox;
    private final Correlations correlations;
    private final MessageHeads heads;

    Waybills(Store store, Unsent outbox, Correlations correlations, MessageHeads heads) {
        this.heads = heads;
        this.store = store;
        this.outbox = outbox;
        this.correlations = correlations;
    }

    /** Fails with a {@link Refusal} for an id that is unknown or past retention. */
    public CompletableFuture<Waybill> get(String id) {
        return get(id, Scope.EVERYTHING);
    }

    /** One outside the scope fails in the same way. */
    public CompletableFuture<Waybill> get(String id, Scope scope) {
        return store.record(id).thenApply(record -> {
            if (!isIn(scope, record)) {
                throw Unsent.unknown(id);
            }
            return Records.waybill(id, record, scope);
        });
    }

    /** By the time when they entered the state or, if scheduled, will leave it. */
    public Page<Waybill> inState(Unsent.Listed state, Selection selection, @Nullable String cursor, int limit) {
        return foundIn(state, selection, cursor, limit).map(Found::waybill);
    }

    public Page<Found> foundIn(Unsent.Listed state, Selection selection, @Nullable String cursor, int limit) {
        String id = selection.id();
        String time = state == Unsent.Listed.CONFIRMED ? "kept" : "since";
        if (id == null) {
            return page(outbox.list(state), time, null, selection, cursor, limit);
        }
        boolean isKept = state != Unsent.Listed.CONFIRMED || outbox.message(id).isPresent();
        return one(id, time, selection, record -> isKept && state.name().equalsIgnoreCase(record.optional("state")));
    }

    /** In any state, by the time of acceptance: a page of one or none. */
    public Page<Waybill> withId(String id, Selection selection) {
        return one(id, "accepted", selection, record -> true).map(Found::waybill);
    }

    /** In any state, or in the one given, by the time of acceptance. */
    public Page<Waybill> correlated(
            String correlationId, @Nullable String state, Selection selection, @Nullable String cursor, int limit) {
        return page(correlations.of(correlationId), "accepted", state, selection, cursor, limit)
                .map(Found::waybill);
    }

    /** The key's finished or unfinished messages in their order, in any state or in the one given. */
    public Page<Waybill> withOrderingKey(
            String orderingKey,
            boolean finished,
            @Nullable String state,
            Selection selection,
            @Nullable String cursor,
            int limit) {
        return page(correlations.ofOrderingKey(orderingKey, finished), "place", state, selection, cursor, limit)
                .map(Found::waybill);
    }

    /** An entry counts only if the record has its time in this field. If not, the id has been used again since. */
    private Page<Found> page(
            Index list, String time, @Nullable String state, Selection selection, @Nullable String cursor, int limit) {
        return list.pageOf(
                selection,
                cursor,
                limit,
                row -> row.fields().number(time) == row.time().toEpochMilli()
                                && (state == null || state.equals(row.fields().optional("state")))
                        ? selected(row.name(), row.fields(), row.partition(), selection)
                        : CompletableFuture.completedFuture(Optional.empty()));
    }

    private Page<Found> one(String id, String time, Selection selection, Predicate<Fields> wanted) {
        Fields record = Refusal.await(store.record(id));
        if (!isIn(selection.scope(), record)
                || record.optional(time) == null
                || !selection.includes(record.time(time))
                || !wanted.test(record)) {
            return new Page<>(List.of(), null);
        }
        return new Page<>(
                Refusal.await(store.partitionOf(id)
                                .thenCompose(partition -> selected(id, record, partition, selection)))
                        .stream()
                        .toList(),
                null);
    }

    /** The filters on queue and error look at the deliveries too. */
    private CompletableFuture<Optional<Found>> selected(String id, Fields record, int partition, Selection selection) {
        Waybill waybill = Records.waybill(id, record, selection.scope());
        boolean matches = selection.matchesReplay(record.optional("diedIn"))
                && selection.matchesKind(waybill.type(), waybill.exchange())
                && (selection.matches(null, waybill.routingKey(), id, waybill.lastError())
                        || waybill.deliveries().stream()
                                .anyMatch(delivery -> selection.matches(
                                        delivery.queue(), waybill.routingKey(), id, delivery.lastError())));
        return (matches && selection.header() != null
                        ? heads.match(selection.onlyHeader(), partition, "record", id)
                        : CompletableFuture.completedFuture(matches))
                .thenApply(all -> Optional.of(new Found(waybill, record)).filter(same -> all));
    }

    static boolean isIn(Scope scope, Fields record) {
        String exchange = record.optional("exchange");
        return exchange != null && scope.hasMessage(exchange, record.optional("onlyQueue"));
    }
}
