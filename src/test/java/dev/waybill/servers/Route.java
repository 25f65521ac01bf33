package dev.waybill.servers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * The way from one broker to another, through a proxy. Each broker asks its own epmd for the ports of its peers, so
 * registering the proxy there under the peer's name leaves it no other way.
 */
final class Route implements AutoCloseable {

    private static final byte ALIVE2_REQUEST = 120;
    private static final byte NORMAL_NODE = 77;
    private static final byte TCP_OVER_IPV4 = 0;
    private static final short HIGHEST_VERSION = 6;
    private static final short LOWEST_VERSION = 5;

    private final ErlangNode from;
    private final ErlangNode to;
    private final TcpProxy proxy;

    /** epmd keeps a name for as long as the connection that registered it is open. */
    private final Socket registration;

    Route(ErlangNode from, ErlangNode to) {
        this.from = from;
        this.to = to;
        proxy = new TcpProxy(Ports.LOOPBACK, to.port());
        registration = Waiting.forAnswer(
                "epmd listens on port " + from.epmdPort(),
                () -> Optional.of(Unchecked.call(() -> new Socket(InetAddress.getLoopbackAddress(), from.epmdPort()))));
        byte[] reply = Unchecked.call(() -> {
            registration.getOutputStream().write(request(to.name(), proxy.port()));
            return registration.getInputStream().readNBytes(2);
        });
        if (reply.length < 2 || reply[1] != 0) {
            close();
            throw new IllegalStateException("epmd refused to register " + to.name());
        }
    }

    boolean touches(ErlangNode node) {
        return from.equals(node) || to.equals(node);
    }

    /** Lets nothing through and resets nothing, so the brokers have to notice the silence. */
    void block() {
        proxy.stallRequests();
        proxy.stallReplies();
    }

    void heal() {
        proxy.heal();
    }

    @Override
    public void close() {
        proxy.close();
        Link.close(registration);
    }

    private static byte[] request(String name, int port) {
        int length = 13 + name.length();
        return ByteBuffer.allocate(2 + length)
                .putShort((short) length)
                .put(ALIVE2_REQUEST)
                .putShort((short) port)
                .put(NORMAL_NODE)
                .put(TCP_OVER_IPV4)
                .putShort(HIGHEST_VERSION)
                .putShort(LOWEST_VERSION)
                .putShort((short) name.length())
                .put(name.getBytes(US_ASCII))
                .putShort((short) 0)
                .array();
    }
}
