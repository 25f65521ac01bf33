package dev.waybill.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Enough of Redis's protocol to manage servers, with no connection or view of a cluster that could go stale. */
final class Resp {

    private static final int TIMEOUT_MILLIS = 10_000;

    private Resp() {}

    /**
     * Returns a string, a list of replies, or an empty string for a null; throws on an error. Each character stands
     * for one byte, so any key that is read can be sent back.
     */
    static Object call(int port, Object... command) {
        StringBuilder request = new StringBuilder("*" + command.length + "\r\n");
        for (Object part : command) {
            request.append("$" + part.toString().length() + "\r\n" + part + "\r\n");
        }
        return Unchecked.call(() -> {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                socket.setSoTimeout(TIMEOUT_MILLIS);
                socket.getOutputStream().write(request.toString().getBytes(ISO_8859_1));
                return read(new BufferedInputStream(socket.getInputStream()));
            }
        });
    }

    private static Object read(InputStream in) throws IOException {
        String line = readLine(in);
        String rest = line.substring(1);
        return switch (line.charAt(0)) {
            case '-' -> throw new IllegalStateException("Redis answered " + rest);
            case '$' -> readString(in, Integer.parseInt(rest));
            case '*' -> readList(in, Integer.parseInt(rest));
            default -> rest;
        };
    }

    private static String readString(InputStream in, int length) throws IOException {
        if (length < 0) {
            return "";
        }
        String text = new String(in.readNBytes(length), ISO_8859_1);
        readLine(in);
        return text;
    }

    private static List<Object> readList(InputStream in, int size) throws IOException {
        List<Object> items = new ArrayList<>();
        while (items.size() < size) {
            items.add(read(in));
        }
        return items;
    }

    private static String readLine(InputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("Redis closed the connection");
            }
            line.append((char) next);
        }
        return line.toString().stripTrailing();
    }
}
