package dev.waybill.tracking;

import dev.waybill.message.Scope;
import dev.waybill.redis.Reply.Fields;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads the records that the scripts keep for messages. */
final class Records {

    private static final Pattern EVENT = Pattern.compile("t\\d+");

    /** What a record has of one queue's delivery, in the fields {@code <letter>:<queue>}. */
    private static final List<String> OF_A_DELIVERY = List.of("d:", "b:", "e:", "l:", "n:", "r:", "x:");

    private Records() {}

    /** Without what queues outside the scope have made of it. */
    static Waybill waybill(String id, Fields stored, Scope scope) {
        Fields record = withLatestRuns(stored);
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
                Stream.concat(Stream.of(Waybill.Event.accepted(record.time("accepted"))), events(record, scope))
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
        if (record.optional("replacedBy") != null && (replacedIn == null || scope.hasQueue(replacedIn))) {
            return record.optional("replacedBy");
        }
        return record.all().keySet().stream()
                .filter(field -> field.startsWith("r:") && scope.hasQueue(field.substring(2)))
                .sorted()
                .map(record::optional)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** The reason can name any queue that the message would reach. */
    private static @Nullable String held(Fields record, Scope scope) {
        String why = record.text("state").equals("pending") ? record.optional("held") : null;
        return why != null && scope.isLimited() ? "the overview says why" : why;
    }

    static Waybill.Delivery delivery(Fields record, String queue, Scope scope) {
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
                state.equals("rejected") ? record.optional("x:" + queue) : null,
                state.equals("discarded") ? record.optional("r:" + queue) : null);
    }

    static Stream<Waybill.Event> events(Fields record, Scope scope) {
        return eventsIn(record.all())
                .map(json -> event(JsonMapper.shared().readTree(json), scope))
                .sorted(Comparator.comparing(Waybill.Event::at));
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

    /** Puts the latest run of a message that was sent again in the place of that queue's first. Each has a record of its own. */
    private static Fields withLatestRuns(Fields record) {
        Map<String, String> merged = new HashMap<>(record.all());
        AtomicLong number = new AtomicLong(record.number("events"));
        record.all().forEach((field, json) -> {
            String queue = field.startsWith("run:") ? field.substring(4) : "";
            Map<String, String> run = queue.isEmpty()
                    ? Map.of()
                    : JsonMapper.shared().readerForMapOf(String.class).readValue(json);
            // A run that never left changes nothing, and neither does one hide a dead letter. One that has expired
            // leaves no delivery.
            boolean neverLeft = !run.isEmpty() && !run.containsKey("sent") && !run.containsKey("d:" + queue);
            if (!field.startsWith("run:") || neverLeft || record.optional("l:" + queue) != null) {
                return;
            }
            OF_A_DELIVERY.forEach(kind -> merged.compute(kind + queue, (name, first) -> run.get(name)));
            if ("consumed".equals(run.get("sent"))) {
                merged.putIfAbsent("d:" + queue, "waiting 0 0");
            }
            eventsIn(run).forEach(event -> merged.put("t" + number.incrementAndGet(), event));
        });
        return new Fields(merged);
    }

    private static Stream<String> eventsIn(Map<String, String> fields) {
        return fields.keySet().stream()
                .filter(EVENT.asMatchPredicate())
                .sorted(Comparator.comparingLong(field -> Long.parseLong(field.substring(1))))
                .map(fields::get);
    }
}
