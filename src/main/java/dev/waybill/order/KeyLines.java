package dev.waybill.order;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.message.OrderingKey;
import dev.waybill.message.Page;
import dev.waybill.message.Scope;
import dev.waybill.message.Selection;
import dev.waybill.order.OrderConfiguration.OrderSettings;
import dev.waybill.redis.Index;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.TopologySettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What an operator can see of the ordering keys' lines, over all instances. */
public final class KeyLines {
    /** Stands in the place of a queue's name for the lines of the outbox. */
    public static final String OUTBOX = "";

    private static final int MOST_SHOWN = 50;
    private static final Script LINES = Script.named("order/lines");
    private static final Script TOTALS = Script.named("order/totals");

    /**
     * The lines of one queue.
     *
     * @param messages those that Redis holds for it: waiting, running, or dead and blocking their key
     * @param usage their share of {@code waybill.order.max-bytes}
     * @param waiting those that are not dead; a key's first may be running
     */
    public record Totals(long messages, double usage, long blockedKeys, long waiting) {
        public static final Totals NONE = new Totals(0, 0, 0, 0);
    }

    /**
     * The messages of one ordering key that Redis holds for one queue, whoever published them.
     *
     * @param first up to 50, in their order
     */
    public record Line(String exchange, String queue, long messages, List<LineEntry> first) {}

    /**
     * One message of a line.
     *
     * @param id null where its publisher gave none
     * @param deadLetterKey null for a dead one too, while the dead-letter store has no room for it
     * @param dead such a one blocks the others
     * @param waitsFor the id of an earlier message of its key that has not arrived
     */
    public record LineEntry(
            @Nullable String id,
            boolean hasWaybill,
            @Nullable String deadLetterKey,
            boolean dead,
            @Nullable String waitsFor) {}

    /**
     * The lines of a key.
     *
     * @param exchanges those that were searched, since a key belongs to its exchange
     */
    public record Lines(List<Line> items, Set<String> exchanges) {}

    private final Store store;
    private final TopologySettings topology;
    private final OrderSettings settings;

    KeyLines(Store store, OrderSettings settings, TopologySettings topology) {
        this.topology = topology;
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

    /** Searches the exchanges of the settings, the default one, those on which the key is blocked, and the one that is given. */
    public Lines of(String orderingKey, @Nullable String exchange, Scope scope) {
        Set<String> exchanges = new TreeSet<>(List.of("", requireNonNullElse(exchange, "")));
        topology.exchanges().stream()
                .map(known -> known.name())
                .filter(scope::hasExchange)
                .forEach(exchanges::add);
        topology.queues().stream()
                .filter(queue -> scope.hasQueue(queue.name()))
                .forEach(queue -> queue.bindings().forEach(binding -> exchanges.add(binding.exchange())));
        Map<String, String> lines = new TreeMap<>();
        exchanges.forEach(each -> lines.put(each, new OrderingKey(each, orderingKey).line()));
        // Another publisher's key may be too long to be shown whole, and its block has its true line.
        new Index(store, "blocked", "", "block")
                .page(
                        Selection.ALL.within(scope),
                        null,
                        MOST_SHOWN,
                        row -> Optional.of(row.fields())
                                .filter(block -> block.text("orderingKey").equals(orderingKey)))
                .items()
                .forEach(block -> lines.put(block.text("exchange"), block.text("line")));
        List<String> queues = totals().keySet().stream()
                .filter(queue -> !queue.equals(OUTBOX) && scope.hasQueue(queue))
                .toList();
        List<Line> found = new ArrayList<>();
        for (String each : queues.isEmpty() ? Set.<String>of() : lines.keySet()) {
            String line = requireNonNull(lines.get(each));
            List<Object> arguments = new ArrayList<>(List.of(MOST_SHOWN));
            queues.forEach(queue -> arguments.addAll(List.of(line, queue)));
            Reply reply = store.ask(LINES, store.partitions().of(line), arguments.toArray());
            for (int i = 0; i < queues.size(); i++) {
                found.add(new Line(
                        each,
                        queues.get(i),
                        reply.get(i).get(0).number(),
                        reply.get(i).get(1).list().stream()
                                .map(entry -> new LineEntry(
                                        unlessEmpty(entry.get(0).text()),
                                        entry.get(1).text().startsWith("m:"),
                                        unlessEmpty(entry.get(2).text()),
                                        entry.get(3).number() == 1,
                                        unlessEmpty(entry.get(4).text())))
                                .toList()));
            }
        }
        found.removeIf(line -> line.messages() == 0);
        return new Lines(found, lines.keySet());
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
                            sums.getOrDefault("blocked " + queue, 0L),
                            // A missing message blocks its key from outside the line.
                            sums.getOrDefault("messages " + queue, 0L)
                                    - sums.getOrDefault("blocked " + queue, 0L)
                                    + sums.getOrDefault("gaps " + queue, 0L)));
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
    }

    private static @Nullable String unlessEmpty(String text) {
        return text.isEmpty() ? null : text;
    }
}
