package dev.waybill.order;

import dev.waybill.redis.Reply;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.LongStream;

/** Says how much more an ordered queue may move from the broker into Redis. */
final class LineRoom {
    private static final Script ROOM = Script.named("order/room");

    /** With this many keys ready to run, the handlers have enough, and a backlog is better kept on the broker. */
    private static final int ENOUGH_TURNS = 1000;

    /** Well within the broker's ack timeout. */
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

    /**
     * What the lines have room for, in bytes.
     *
     * @param underLimit what {@code waybill.order.max-bytes} leaves
     * @param inRedis what the fullest node of Redis can take
     */
    record Room(long underLimit, long inRedis, long dueTurns) {}

    private final String queue;
    private final Store store;
    private final long maxBytes;
    private final BooleanSupplier receiverAway;

    LineRoom(String queue, Store store, long maxBytes, BooleanSupplier receiverAway) {
        this.queue = queue;
        this.store = store;
        this.maxBytes = maxBytes;
        this.receiverAway = receiverAway;
    }

    /** Throws a {@link Refusal} while Redis is away. */
    Room ask() {
        List<Reply> partitions = store.askAll(ROOM, queue);
        IntFunction<LongStream> column =
                index -> partitions.stream().mapToLong(reply -> reply.get(index).number());
        return new Room(
                maxBytes - column.apply(0).sum(),
                column.apply(2).min().orElseThrow(),
                column.apply(1).sum());
    }

    /** Whether a delivery that arrived at this time can wait. During an outage the untried ones are needed as probes. */
    boolean hasEnough(Room room, long arrivedAt) {
        return room.dueTurns() >= ENOUGH_TURNS
                && System.nanoTime() - arrivedAt < LONGEST_PAUSE.toNanos()
                && !receiverAway.getAsBoolean();
    }

    /** Each new start raises delivery counts, so it waits until it can get somewhere. */
    boolean isWorthStartingAgain(Room room, long nextSize) {
        return room.underLimit() > maxBytes / 10 && room.inRedis() > nextSize;
    }
}
