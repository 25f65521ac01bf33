package dev.waybill.servers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Hands out free loopback ports, each once. They lie below the range that systems use for outgoing connections, so
 * that a client cannot take a server's port while the server is down.
 */
public final class Ports {

    static final String LOOPBACK = "127.0.0.1";

    private static final Set<Integer> TAKEN = ConcurrentHashMap.newKeySet();

    private Ports() {}

    public static int free() {
        return ThreadLocalRandom.current()
                .ints(1000, 10_000, 32_768)
                .filter(port -> TAKEN.add(port) && canBind(port))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("Found no free port on " + LOOPBACK));
    }

    private static boolean canBind(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return true;
        } catch (IOException inUse) {
            return false;
        }
    }
}
