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
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Looks up waybills, whichever instance accepted, sent or handled the message. */
public final class Waybills {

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
            return read(id, record, scope);
        });
    }

    /** By the time when they entered the state or, if scheduled, will leave it. */
    public Page<Waybill> inState(Unsent.Listed state, Selection selection, @Nullable String cursor, int limit) {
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
        return one(id, "accepted", selection, record -> true);
    }

    /** In any state, or in the one given, by the time of acceptance. */
    public Page<Waybill> correlated(
            String correlationId, @Nullable String state, Selection selection, @Nullable String cursor, int limit) {
        return page(correlations.of(correlationId), "accepted", state, selection, cursor, limit);
    }

    /** The key's unfinished messages in their order, in any state or in the one given. */
    public Page<Waybill> withOrderingKey(
            String orderingKey, @Nullable String state, Selection selection, @Nullable String cursor, int limit) {
        return page(correlations.ofOrderingKey(orderingKey), "place", state, selection, cursor, limit);
    }

    /** An entry counts only if the record has its time in this field. If not, the id has been used again since. */
    private Page<Waybill> page(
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

    private Page<Waybill> one(String id, String time, Selection selection, Predicate<Fields> wanted) {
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
    private CompletableFuture<Optional<Waybill>> selected(
            String id, Fields record, int partition, Selection selection) {
        Waybill waybill = read(id, record, selection.scope());
        boolean matches = selection.matchesKind(waybill.type(), waybill.exchange())
                && (selection.matches(null, waybill.routingKey(), id, waybill.lastError())
                        || waybill.deliveries().stream()
                                .anyMatch(delivery -> selection.matches(
                                        delivery.queue(), waybill.routingKey(), id, delivery.lastError())));
        return (matches && selection.header() != null
                        ? heads.match(selection.onlyHeader(), partition, "record", id)
                        : CompletableFuture.completedFuture(matches))
                .thenApply(all -> Optional.of(waybill).filter(same -> all));
    }

    private static boolean isIn(Scope scope, Fields record) {
        String exchange = record.optional("exchange");
        return exchange != null && scope.hasMessage(exchange, record.optional("onlyQueue"));
    }

    /** Reads the record that the scripts keep for a message, without what queues outside the scope have made of it. */
    private static Waybill read(String id, Fields record, Scope scope) {
        return new Waybill(
                id,
                record.text("state"),
                record.text("exchange"),
                record.text("key"),
                record.optional("type"),
                record.optional("correlation"),
                record.time("accepted"),
                record.number("attempts"),
                record.optional("next") == null ? null : record.time("next"),
                record.failure("error"),
                record.all().keySet().stream()
                        .filter(field -> field.startsWith("d:") && scope.hasQueue(field.substring(2)))
                        .sorted()
                        .map(field -> delivery(record, field.substring(2), scope))
                        .toList(),
                timeline(record, scope).stream()
                        .filter(event -> event.queue() == null || scope.hasQueue(event.queue()))
                        .toList(),
                record.optional("orderingKey"),
                record.optional("blockedBy"),
                record.optional("replaces"),
                replacedBy(record, scope),
                held(record, scope),
                record.optional("by"),
                record.optional("onlyQueue"),
                notWatched(record));
    }

    private static @Nullable String notWatched(Fields record) {
        boolean hasNeverBeen = record.text("state").equals("confirmed") && record.optional("watch") == null;
        return hasNeverBeen
                ? "it may expire or be delayed on the broker, or no watched queue is sure to get it"
                : record.optional("unwatched");
    }

    /** Each queue can have a mended copy of its own dead letter. */
    private static @Nullable String replacedBy(Fields record, Scope scope) {
        String replacedIn = record.optional("replacedIn");
        if (replacedIn == null || scope.hasQueue(replacedIn)) {
            return record.optional("replacedBy");
        }
        return scope.queues().stream()
                .map(queue -> record.optional("r:" + queue))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** The reason can name any queue that the message would reach. */
    private static @Nullable String held(Fields record, Scope scope) {
        String why = record.text("state").equals("pending") ? record.optional("held") : null;
        return why != null && scope.isLimited() ? "the overview says why" : why;
    }

    private static Waybill.Delivery delivery(Fields record, String queue, Scope scope) {
        String[] parts = record.text("d:" + queue).split(" ", -1);
        boolean leased = parts.length > 4;
        String blockedBy = record.optional("b:" + queue);
        String state = switch (blockedBy == null ? parts[0] : "waiting") {
            case "waiting" -> leased ? "handling" : "waiting";
            case "new" -> "handling";
            case "requeued", "delayed", "replayed" -> leased ? "handling" : "retrying";
            default -> parts[0];
        };
        return new Waybill.Delivery(
                queue,
                state,
                Long.parseLong(parts[1]),
                scope.view(record.failure("e:" + queue)),
                record.optional("l:" + queue),
                "".equals(blockedBy) ? null : blockedBy,
                parts[0].equals("delayed") && !leased && record.optional("n:" + queue) != null
                        ? record.time("n:" + queue)
                        : null,
                parts.length > 3 && parts[3].equals("repeat"),
                state.equals("rejected") ? record.optional("x:" + queue) : null);
    }

    private static List<Waybill.Event> timeline(Fields record, Scope scope) {
        Stream<Waybill.Event> stored = record.all().keySet().stream()
                .filter(field -> field.charAt(0) == 't' && Character.isDigit(field.charAt(1)))
                .sorted(Comparator.comparingLong(field -> Long.parseLong(field.substring(1))))
                .map(field -> event(JsonMapper.shared().readTree(record.text(field)), scope));
        return Stream.concat(Stream.of(Waybill.Event.accepted(record.time("accepted"))), stored)
                .toList();
    }

    private static Waybill.Event event(JsonNode stored, Scope scope) {
        return new Waybill.Event(
                Instant.ofEpochMilli(stored.path(0).asLong()),
                stored.path(1).asString(),
                stored.path(2).isNumber() ? stored.path(2).asLong() : null,
                stored.path(3).isString() ? stored.path(3).asString() : null,
                stored.path(4).isString()
                        ? scope.view(Fields.parseFailure(stored.path(4).asString()))
                        : null);
    }
}
