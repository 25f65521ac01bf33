package dev.waybill.http.arrival;

import dev.waybill.message.Durations;
import dev.waybill.message.Limits;
import dev.waybill.message.Refusal;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;

/** The memory and the time that the requests to one instance may take while they arrive. */
final class ArrivalBudget {

    /** Up to this size a body needs no room, so that large ones cannot crowd out the usual ones. */
    private static final long SMALL = 32 << 10;

    /**
     * Tomcat's buffers for a waiting request take about 120 KiB, however little it has sent. This many take about a third
     * of the heap with their small bodies, and leave others a good part of Tomcat's 8,192 connections.
     */
    private static final int PLACES = (int) Math.min(Runtime.getRuntime().maxMemory() / (512 << 10), 4000);

    /** Places for requests whose bodies are awaited. */
    final Semaphore awaited = new Semaphore(PLACES);

    /** Places for answered requests that are still sending. They may have no token, so they get none of the others. */
    final Semaphore discarded = new Semaphore(PLACES / 4);

    private final long largestBody;
    private final Duration requestTime;
    private final long mostDiscarded;
    private long room;

    /** A negative {@code mostDiscarded} is no limit, as in Tomcat's max-swallow-size. */
    ArrivalBudget(Limits limits, long mostDiscarded) {
        this.largestBody = limits.request().toBytes();
        this.room = limits.requestsInProgress().toBytes();
        this.requestTime = limits.requestTime();
        this.mostDiscarded = mostDiscarded < 0 ? Long.MAX_VALUE : mostDiscarded;
    }

    /** Refuses a body whose announced size could not be taken now. It sets nothing aside, since it may never come. */
    synchronized void checkAnnounced(long size) {
        checkSize(size);
        if (charge(size) > room) {
            throw full();
        }
    }

    /**
     * Takes room for a body that has grown, or refuses it and frees all that it had. That is one step, or bodies that
     * ran out of room together would all be refused, though the room of one would have done for the others.
     */
    synchronized void grow(long from, long to) {
        release(from);
        checkAnnounced(to);
        room -= charge(to);
    }

    synchronized void release(long size) {
        room += charge(size);
    }

    long mostDiscarded() {
        return mostDiscarded;
    }

    /** Never 0, which would be no timeout to Tomcat. */
    long millisLeft(long firstByteNanos) {
        return Math.max(
                1, requestTime.minusNanos(System.nanoTime() - firstByteNanos).toMillis());
    }

    static Refusal cutOff() {
        return Refusal.invalid("the request body was cut off or is not valid HTTP; nothing was stored");
    }

    Refusal tooSlow() {
        return Refusal.invalid("the request took longer than " + Durations.format(requestTime)
                + " to arrive; nothing was stored, so send less at a time, or raise waybill.limits.request-time");
    }

    private void checkSize(long size) {
        if (size > largestBody) {
            throw new Refusal(
                    Refusal.Reason.TOO_LARGE,
                    "the request body is larger than %d bytes; send less at a time, or raise waybill.limits.request"
                            .formatted(largestBody));
        }
    }

    private static Refusal full() {
        return new Refusal(
                Refusal.Reason.FULL, "too many large requests are in progress; nothing was stored, so retry later");
    }

    private static long charge(long size) {
        return size > SMALL ? size : 0;
    }

    /**
     * The bytes of a body that have arrived. It is filled first and read afterwards. Reading frees block after block, so a
     * body and the messages made of it are not both in memory in full. Its room in the budget lasts until it is closed.
     */
    static final class BodyBuffer extends InputStream {

        private static final int BLOCK = 8192;

        private final ArrivalBudget budget;
        private final long announced;
        private final Deque<ByteBuffer> blocks = new ArrayDeque<>();
        private long size;

        /** The announced size is negative for a body that comes in chunks. */
        BodyBuffer(ArrivalBudget budget, long announced) {
            this.budget = budget;
            this.announced = announced;
        }

        /** Throws a refusal if the budget has no room for these bytes. */
        void append(ByteBuffer bytes) {
            long before = size;
            // A refusal gives the room back, so close() must not do it again.
            size = 0;
            budget.grow(before, before + bytes.remaining());
            size = before + bytes.remaining();
            while (bytes.hasRemaining()) {
                ByteBuffer last = blocks.peekLast();
                if (last == null || last.limit() == last.capacity()) {
                    last = ByteBuffer.allocate(announced > 0 ? (int) Math.min(announced, BLOCK) : BLOCK)
                            .limit(0);
                    blocks.add(last);
                }
                int count = Math.min(bytes.remaining(), last.capacity() - last.limit());
                bytes.get(last.array(), last.limit(), count);
                last.limit(last.limit() + count);
            }
        }

        @Override
        public int read() {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] target, int offset, int length) {
            ByteBuffer first = blocks.peek();
            if (first == null) {
                return length == 0 ? 0 : -1;
            }
            int count = Math.min(length, first.remaining());
            first.get(target, offset, count);
            if (!first.hasRemaining()) {
                blocks.remove();
            }
            return count;
        }

        @Override
        public void close() {
            budget.release(size);
            size = 0;
            blocks.clear();
        }
    }
}
