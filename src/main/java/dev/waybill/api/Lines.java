package dev.waybill.api;

import java.io.IOException;
import java.io.InputStream;

/** One line after another of a stream, each as a stream that ends with its line, so that none is held whole. */
final class Lines extends InputStream {

    private final InputStream in;
    private final byte[] buffer = new byte[8192];
    private int position;
    private int end;
    private boolean inLine;

    Lines(InputStream in) {
        this.in = in;
    }

    /** Drops the rest of this line and the blank ones after it. Says whether another follows. */
    boolean next() throws IOException {
        while (fill()) {
            byte next = buffer[position];
            if (next == '\n') {
                inLine = false;
            } else if (!inLine && next != '\r' && next != ' ' && next != '\t') {
                inLine = true;
                return true;
            }
            position++;
        }
        return false;
    }

    @Override
    public int read() throws IOException {
        return fill() && buffer[position] != '\n' ? buffer[position++] & 0xff : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (!fill() || buffer[position] == '\n') {
            return -1;
        }
        int count = 0;
        while (count < length && position < end && buffer[position] != '\n') {
            target[offset + count++] = buffer[position++];
        }
        return count;
    }

    private boolean fill() throws IOException {
        if (position == end) {
            position = 0;
            end = Math.max(0, in.read(buffer));
        }
        return position < end;
    }
}
