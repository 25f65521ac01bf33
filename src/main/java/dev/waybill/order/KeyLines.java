package dev.waybill.order;

import dev.waybill.message.Page;
import dev.waybill.message.Scope;
import dev.waybill.message.Selection;
import dev.waybill.order.OrderConfiguration.OrderSettings;
import dev.waybill.redis.Index;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What an operator can see of the ordering keys' lines, over all instances. */
public final class KeyLines {
    /** Stands in the place of a queue's name for the lines of the outbox. */
    public static final String OUTBOX = "";

    private static final Script TOTALS = Script.named("order/totals");

    /**
     * The lines of one queue.
     *
     * @param messages those that Redis holds for it: waiting, running, or dead and blocking their key
     * @param usage their share of {@code waybill.order.max-bytes}
     */
    public record Totals(long messages, double usage, long blockedKeys) {
        public static final Totals NONE = new Totals(0, 0, 0);
    }

    private final Store store;
    private final OrderSettings settings;

    KeyLines(Store store, OrderSettings settings) {
        this.store = store;
        this.settings = settings;
    }

    /** The one that has been blocked for longest comes first. */
    public Page<BlockedKey> blocked(Scope scope, Predicate<BlockedKey> filter, @Nullable String cursor, int limit) {
        return new Index(store, "blocked", "", "block")
                .page(
                        Selection.ALL.within(scope),
                        cursor,
                        limit,
                        row -> Optional.of(BlockedKey.of(row.fields())).filter(filter));
    }

    /** By each queue that has any, whether or not it is in the settings. */
    public Map<String, Totals> totals() {
        Map<String, Long> sums = new HashMap<>();
        for (Reply partition : store.askAll(TOTALS)) {
            partition
                    .get(0)
                    .fields()
                    .all()
                    .forEach((field, value) -> sums.merge(field, Long.parseLong(value), Long::sum));
        }
        Map<String, Totals> byQueue = new TreeMap<>();
        for (String field : sums.keySet()) {
            String queue = field.substring(field.indexOf(' ') + 1);
            byQueue.put(
                    queue,
                    new Totals(
                            sums.getOrDefault("messages " + queue, 0L),
                            (double) sums.getOrDefault("bytes " + queue, 0L)
                                    / settings.maxBytes().toBytes(),
                            sums.getOrDefault("blocked " + queue, 0L)));
        }
        return byQueue;
    }

    /**
     * An ordering key whose first message is parked or dead, so that its later ones wait for an operator.
     *
     * @param queue null for a parked message, which blocks its key in the outbox
     * @param blockedBy that message's id, which other publishers may leave out
     * @param deadLetterKey null for a parked message, and while the dead-letter store has no room for the dead one
     * @param waiting the messages behind it
     */
    public record BlockedKey(
            String orderingKey,
            String exchange,
            @Nullable String queue,
            @Nullable String blockedBy,
            @Nullable String deadLetterKey,
            long waiting,
            Instant since) {

        static BlockedKey of(Fields block) {
            return new BlockedKey(
                    block.text("orderingKey"),
                    block.text("exchange"),
                    unlessEmpty(block.text("queue")),
                    unlessEmpty(block.text("id")),
                    block.optional("letter"),
                    block.number("waiting"),
                    block.time("since"));
        }

        private static @Nullable String unlessEmpty(String text) {
            return text.isEmpty() ? null : text;
        }
    }
}
