package dev.waybill.servers;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What a server sends, less what the faults discard. An AMQP stream is read by frames from its first byte, so that a
 * fault that is switched on later knows where a frame starts.
 */
final class Replies {

    private static final int METHOD_FRAME = 1;
    private static final int HEADER_SIZE = 7;
    private static final int SIZE_OFFSET = 3;
    private static final int BASIC_ACK = (60 << 16) | 80;

    private final InputStream in;
    private final Faults faults;
    private Boolean amqp;

    Replies(InputStream in, Faults faults) {
        this.in = new BufferedInputStream(in);
        this.faults = faults;
    }

    /** The next bytes to forward; none at the end of the stream. */
    byte[] next() throws IOException {
        if (amqp == null) {
            // A broker opens with a method frame. No Redis reply, HTTP response or TLS record starts with that byte.
            in.mark(1);
            amqp = in.read() == METHOD_FRAME;
            in.reset();
        }
        byte[] bytes;
        do {
            bytes = amqp ? frame() : chunk(in);
        } while (bytes.length > 0 && isDropped(bytes));
        return bytes;
    }

    /** Whatever has arrived, once something has; nothing at the end of the stream. */
    static byte[] chunk(InputStream in) throws IOException {
        byte[] buffer = new byte[8192];
        return Arrays.copyOf(buffer, Math.max(0, in.read(buffer)));
    }

    private byte[] frame() throws IOException {
        in.mark(HEADER_SIZE);
        byte[] header = in.readNBytes(HEADER_SIZE);
        if (header.length < HEADER_SIZE) {
            return header;
        }
        in.reset();
        return in.readNBytes(HEADER_SIZE + ByteBuffer.wrap(header).getInt(SIZE_OFFSET) + 1);
    }

    private boolean isDropped(byte[] bytes) {
        return faults.has(Faults.Kind.DROP_REPLIES) || (amqp && faults.has(Faults.Kind.DROP_CONFIRMS) && isAck(bytes));
    }

    private static boolean isAck(byte[] frame) {
        return frame[0] == METHOD_FRAME
                && frame.length >= HEADER_SIZE + Integer.BYTES
                && ByteBuffer.wrap(frame).getInt(HEADER_SIZE) == BASIC_ACK;
    }
}
