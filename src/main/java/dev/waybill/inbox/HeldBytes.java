package dev.waybill.inbox;

import com.rabbitmq.client.LongString;
import dev.waybill.message.Message;
import java.util.Collection;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What one subscription holds unacked, against its share of {@code inbox.max-bytes}. A prefetch counts messages and not
 * bytes, so it is fitted to the sizes that have come lately, and what a jump in size brings too much is turned away.
 */
final class HeldBytes {
    /** The objects around a message. */
    private static final int OVERHEAD = 1024;

    private final LongSupplier share;
    private int count;
    private long bytes;

    /** The largest size, of which a fiftieth is forgotten with each later delivery. */
    private long recentSize = OVERHEAD;

    HeldBytes(LongSupplier share) {
        this.share = share;
    }

    static long sizeOf(Message message) {
        return OVERHEAD + message.body().length + sizeOfValue(message.headers());
    }

    /** The last one may pass the share, so that no message is too large to be taken at all. */
    synchronized boolean tryAdd(long size) {
        recentSize = Math.max(size, recentSize - recentSize / 50);
        if (bytes >= share.getAsLong()) {
            return false;
        }
        count++;
        bytes += size;
        return true;
    }

    synchronized void remove(long size) {
        count--;
        bytes -= size;
    }

    long share() {
        return share.getAsLong();
    }

    synchronized int count() {
        return count;
    }

    /** The largest prefetch up to this one whose messages fit half of the share. */
    synchronized int fit(int prefetch) {
        return (int) Math.max(1, Math.min(prefetch, share.getAsLong() / 2 / recentSize));
    }

    /** Whether the messages of a prefetch that fits would find room. */
    synchronized boolean isHalfEmpty() {
        return bytes <= share.getAsLong() / 2;
    }

    private static long sizeOfValue(@Nullable Object value) {
        long size = 64;
        if (value instanceof Map<?, ?> table) {
            size += sizeOfValue(table.keySet()) + sizeOfValue(table.values());
        } else if (value instanceof Collection<?> values) {
            for (Object inner : values) {
                size += sizeOfValue(inner);
            }
        } else if (value instanceof LongString text) {
            size += text.length();
        } else if (value instanceof String name) {
            size += name.length();
        } else if (value instanceof byte[] raw) {
            size += raw.length;
        }
        return size;
    }
}
