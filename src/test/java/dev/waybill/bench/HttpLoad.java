package dev.waybill.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.waybill.servers.Unchecked;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** A load generator on one thread, so that it takes little from the cores that it shares with what it measures. */
final class HttpLoad {
    private static final Pattern LENGTH = Pattern.compile("(?i)\r\ncontent-length: *(\\d+)");

    private final IntFunction<byte[]> requests;
    private final double nanosApart;
    private final long[] latencies;
    private final Deque<Line> idle = new ArrayDeque<>();
    private long startedAt;
    private long startedAtMillis;
    private int answered;

    /** With a rate of 0, each connection sends as soon as it has its answer. */
    HttpLoad(IntFunction<byte[]> requests, int count, double perSecond) {
        this.requests = requests;
        this.nanosApart = perSecond == 0 ? 0 : 1e9 / perSecond;
        this.latencies = new long[count];
    }

    static byte[] post(String path, String headers, String json) {
        return "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n%sContent-Length: %d\r\n\r\n%s"
                .formatted(path, headers, json.length(), json)
                .getBytes(US_ASCII);
    }

    /** Sends them all to this loopback port. Any answer but 200 or 202 fails the run. */
    HttpLoad run(int port, int connections) {
        return Unchecked.call(() -> {
            try (Selector selector = Selector.open()) {
                for (int i = 0; i < connections; i++) {
                    idle.add(new Line(port, selector));
                }
                drive(selector);
                for (Line line : idle) {
                    line.socket.close();
                }
                return this;
            }
        });
    }

    /** From when each request was due to its answer. */
    DoubleStream millis() {
        return LongStream.of(latencies).mapToDouble(nanos -> nanos / 1e6);
    }

    double dueAtEpochMillis(int request) {
        return startedAtMillis + request * nanosApart / 1e6;
    }

    private void drive(Selector selector) throws IOException {
        startedAt = System.nanoTime();
        startedAtMillis = System.currentTimeMillis();
        int sent = 0;
        while (answered < latencies.length) {
            while (sent < latencies.length && !idle.isEmpty() && System.nanoTime() - startedAt >= sent * nanosApart) {
                idle.remove().send(sent++);
            }
            selector.select(1);
            for (SelectionKey key : selector.selectedKeys()) {
                ((Line) key.attachment()).proceed();
            }
            selector.selectedKeys().clear();
        }
    }

    /** One connection, with at most one request under way. */
    private final class Line {
        private final SocketChannel socket;
        private final SelectionKey key;
        private final ByteBuffer in = ByteBuffer.allocate(1 << 16);
        private ByteBuffer out;
        private int request;
        private long dueAt;

        Line(int port, Selector selector) throws IOException {
            socket = SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            key = socket.setOption(StandardSocketOptions.TCP_NODELAY, true)
                    .configureBlocking(false)
                    .register(selector, 0, this);
        }

        void send(int number) throws IOException {
            request = number;
            dueAt = nanosApart == 0 ? System.nanoTime() : startedAt + (long) (number * nanosApart);
            out = ByteBuffer.wrap(requests.apply(number));
            proceed();
        }

        void proceed() throws IOException {
            if (out.hasRemaining()) {
                socket.write(out);
                key.interestOps(out.hasRemaining() ? SelectionKey.OP_WRITE : SelectionKey.OP_READ);
            } else if (socket.read(in) < 0) {
                throw new EOFException("the server closed a connection");
            } else if (isAnswered(new String(in.array(), 0, in.position(), ISO_8859_1))) {
                latencies[request] = System.nanoTime() - dueAt;
                answered++;
                in.clear();
                idle.add(this);
            }
        }

        private boolean isAnswered(String text) {
            int body = text.indexOf("\r\n\r\n") + 4;
            if (body > 4 && !text.startsWith("200", 9) && !text.startsWith("202", 9)) {
                throw new IllegalStateException("refused: " + text);
            }
            if (body < 4 || text.endsWith("\r\n0\r\n\r\n")) {
                return body > 4;
            }
            Matcher length = LENGTH.matcher(text).region(0, body);
            return length.find() && text.length() == body + Integer.parseInt(length.group(1));
        }
    }
}
