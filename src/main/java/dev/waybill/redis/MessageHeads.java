package dev.waybill.redis;

import dev.waybill.message.Message;
import dev.waybill.message.MessageCodec;
import dev.waybill.message.Selection;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;

/** Applies the filters that need a stored message's properties, without reading its body. */
public final class MessageHeads {
    /** Enough for most. */
    private static final int SHORT = 2 << 10;

    /** Enough for all: the properties of a received message fit four frames. */
    private static final int LONG = 1 << 20;

    private final GroupCommit reads;
    private CompletableFuture<?> lastLongRead = CompletableFuture.completedFuture(true);

    MessageHeads(Store store) {
        this.reads = store.group(Script.named("redis/head"));
    }

    /**
     * Whether the message of a {@code record} or a {@code letter} passes the filters on type, exchange and header. One
     * whose bytes are not stored does not.
     */
    public CompletableFuture<Boolean> match(Selection selection, int partition, String kind, String name) {
        return reads.submit(partition, kind, name, SHORT)
                .thenCompose(head -> head.bytes().length < SHORT || hasAllProperties(head)
                        ? CompletableFuture.completedFuture(matches(selection, head))
                        : matchLong(selection, partition, kind, name));
    }

    /** One after the other, so that a page of them is never in memory at once. */
    private synchronized CompletableFuture<Boolean> matchLong(
            Selection selection, int partition, String kind, String name) {
        CompletableFuture<Boolean> match = lastLongRead
                .handle((any, failure) -> true)
                .thenCompose(free -> reads.submit(partition, kind, name, LONG))
                .thenApply(head -> matches(selection, head));
        lastLongRead = match;
        return match;
    }

    /** A table of headers that is cut short can be read with no error, but then no byte is left for the body. */
    private static boolean hasAllProperties(Reply head) {
        try {
            return MessageCodec.decode(head.bytes()).body().length > 0;
        } catch (UncheckedIOException cutShort) {
            return false;
        }
    }

    private static boolean matches(Selection selection, Reply head) {
        if (head.bytes().length == 0) {
            return false;
        }
        Message message = MessageCodec.decode(head.bytes());
        return selection.matchesKind(message.properties().getType(), message.exchange())
                && selection.matchesHeaders(message.headers());
    }
}
