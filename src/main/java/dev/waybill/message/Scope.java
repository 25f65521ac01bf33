package dev.waybill.message;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * The part of Waybill that a caller may see and change: the messages of some exchanges, and the deliveries and dead
 * letters of some queues. {@code lua/redis/scope.lua} applies the same rule to lists.
 *
 * @param isLimited false for a caller who has everything, whatever the two lists say
 * @param hidesPayloads true for any role but an operator's. It is not stored, since it does not change whose a job is
 */
public record Scope(
        boolean isLimited,
        List<String> exchanges,
        List<String> queues,
        @JsonIgnore boolean hidesPayloads) {

    public static final Scope EVERYTHING = new Scope(false, List.of(), List.of(), false);

    /** Stands for a text that may quote a payload. */
    public static final String HIDDEN = "(the text is only for operators, since it may quote the payload)";

    /** The codes of the failures whose detail comes from a listener or a webhook's receiver. */
    private static final Set<String> HANDLERS_WORDS = Set.of("failed", "rejected", "unreadable");

    /** Sorted, so that two tokens with the same limits have equal scopes. */
    public Scope {
        exchanges = List.copyOf(new TreeSet<>(exchanges));
        queues = List.copyOf(new TreeSet<>(queues));
    }

    /** Reads what {@link #stored} has written. Nothing at all is everything. */
    public static Scope fromStored(@Nullable String text) {
        return text == null || text.isEmpty()
                ? EVERYTHING
                : JsonMapper.shared()
                        .readerFor(Scope.class)
                        .without(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                        .readValue(text);
    }

    public String stored() {
        return isLimited ? JsonMapper.shared().writeValueAsString(this) : "";
    }

    public Scope withoutPayloads() {
        return new Scope(isLimited, exchanges, queues, true);
    }

    /** The failure as this caller may see it. Filters apply to this too, or they would give its text away letter by letter. */
    public @Nullable Failure view(@Nullable Failure failure) {
        return hidesPayloads && failure != null && HANDLERS_WORDS.contains(failure.code())
                ? new Failure(failure.code(), HIDDEN)
                : failure;
    }

    public boolean hasQueue(String queue) {
        return !isLimited || queues.contains(queue);
    }

    public boolean hasExchange(String exchange) {
        return !isLimited || exchanges.contains(exchange);
    }

    /** The mended copy of a dead letter is for one queue only, and belongs to whoever has that queue. */
    public boolean hasMessage(String exchange, @Nullable String onlyQueue) {
        return onlyQueue == null ? hasExchange(exchange) : hasQueue(onlyQueue);
    }
}
