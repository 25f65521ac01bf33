package dev.waybill.operations;

import dev.waybill.redis.Reply;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** How much has happened in the last hour, over all instances. */
public final class Rates {

    private static final Script RATES = Script.named("operations/rates");
    private static final List<String> EVENTS = List.of(
            "accepted", "confirmed", "parked", "handled", "failed", "dead", "repeats", "takeovers", "missing", "found");
    /** As in {@code tally.lua}. */
    private static final int STEP_SECONDS = 10;

    private static final int STEPS = 360;

    /**
     * For each event, how often it happened in each step, oldest first. The last step is still being counted.
     *
     * @param start when the first step began
     */
    public record LastHour(Instant start, int stepSeconds, Map<String, long[]> counts) {}

    private final Store store;

    Rates(Store store) {
        this.store = store;
    }

    public LastHour lastHour() {
        List<Reply> partitions = store.askAll(RATES);
        long first = partitions.get(0).get(0).number() / 1000 / STEP_SECONDS - STEPS + 1;
        List<Fields> tallies = partitions.stream()
                .flatMap(reply -> Stream.of(reply.get(1), reply.get(2)))
                .map(Reply::fields)
                .toList();
        Map<String, long[]> counts = new LinkedHashMap<>();
        for (String event : EVENTS) {
            counts.put(
                    event,
                    LongStream.range(first, first + STEPS)
                            .mapToObj(step -> step + " " + event)
                            .mapToLong(field -> tallies.stream()
                                    .mapToLong(tally -> tally.number(field))
                                    .sum())
                            .toArray());
        }
        return new LastHour(Instant.ofEpochSecond(first * STEP_SECONDS), STEP_SECONDS, counts);
    }
}
