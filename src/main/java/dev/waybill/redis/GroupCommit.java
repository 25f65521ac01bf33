package dev.waybill.redis;

import dev.waybill.message.Refusal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets concurrent callers share one script call, and so one fsync. Each partition has at most one call under way, and
 * what arrives meanwhile forms the next, so an idle service adds no wait. The script returns one result for each item.
 */
public final class GroupCommit {
    private static final int MAX_ITEMS = 500;
    private static final int MAX_BYTES = 2 << 20;

    private static final Logger log = LoggerFactory.getLogger(GroupCommit.class);

    /** One caller's arguments, and the result that it waits for. */
    public record Item(int partition, List<Object> arguments, CompletableFuture<Reply> result) {
        public Item(int partition, Object... arguments) {
            this(partition, List.of(arguments), new CompletableFuture<>());
        }

        private void complete(Reply reply) {
            String failure = reply.failure();
            if (failure == null) {
                result.complete(reply);
            } else {
                result.completeExceptionally(Refusal.damaged(failure));
            }
        }
    }

    private final List<Object> shared;
    private final BiFunction<Integer, List<Object>, CompletableFuture<Reply>> script;

    /** By partition. Their length is bounded by the callers' own limits. */
    private final List<Queue<Item>> waiting;

    private final boolean[] calling;

    GroupCommit(
            int partitions, List<Object> shared, BiFunction<Integer, List<Object>, CompletableFuture<Reply>> script) {
        this.shared = shared;
        this.script = script;
        this.waiting =
                Stream.<Queue<Item>>generate(ArrayDeque::new).limit(partitions).toList();
        this.calling = new boolean[partitions];
    }

    public CompletableFuture<Reply> submit(int partition, Object... arguments) {
        Item item = new Item(partition, arguments);
        submit(List.of(item));
        return item.result();
    }

    /** Submits items together, so that the first does not leave without the rest. */
    public void submit(List<Item> items) {
        synchronized (this) {
            items.forEach(item -> waiting.get(item.partition()).add(item));
        }
        items.forEach(item -> callIfIdle(item.partition()));
    }

    private void callIfIdle(int partition) {
        List<Item> group = nextGroup(partition);
        if (group.isEmpty()) {
            return;
        }
        List<Object> arguments = new ArrayList<>(shared);
        group.forEach(item -> arguments.addAll(item.arguments()));
        // Inside the future, so that whatever is thrown fails the group and does not leave the partition busy for ever.
        CompletableFuture.completedFuture(arguments)
                .thenCompose(all -> script.apply(partition, all))
                .thenApply(reply ->
                        IntStream.range(0, group.size()).mapToObj(reply::get).toList())
                .whenComplete((results, failure) -> {
                    if (failure != null) {
                        fail(partition, group, failure);
                        return;
                    }
                    endCall(partition);
                    callIfIdle(partition);
                    IntStream.range(0, group.size()).forEach(i -> group.get(i).complete(results.get(i)));
                });
    }

    private synchronized List<Item> nextGroup(int partition) {
        List<Item> group = new ArrayList<>();
        Queue<Item> line = waiting.get(partition);
        long bytes = 0;
        while (!calling[partition] && !line.isEmpty() && group.size() < MAX_ITEMS && bytes < MAX_BYTES) {
            for (Object argument : line.element().arguments()) {
                bytes += argument instanceof byte[] value ? value.length : 0;
            }
            group.add(line.remove());
        }
        calling[partition] |= !group.isEmpty();
        return group;
    }

    private synchronized void endCall(int partition) {
        calling[partition] = false;
    }

    /** Those that wait fail too, or they would wait just as long for the same answer. */
    private void fail(int partition, List<Item> group, Throwable failure) {
        if (!Refusal.is(Refusal.Reason.UNAVAILABLE, failure)) {
            log.error("A call of Redis failed unexpectedly", failure);
        }
        synchronized (this) {
            group.addAll(waiting.get(partition));
            waiting.get(partition).clear();
            endCall(partition);
        }
        group.forEach(item -> item.result().completeExceptionally(failure));
    }
}
