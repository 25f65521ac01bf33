package dev.waybill.servers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Optional;

/** The life of one server, and the faults that a test can put it through. */
public abstract class Server implements AutoCloseable {

    private final Instance instance;
    private final int port;
    private final Optional<Tls> tls;
    private volatile boolean frozen;
    private boolean closed;

    Server(Instance instance, int port, Optional<Tls> tls) {
        this.instance = instance;
        this.port = port;
        this.tls = tls;
    }

    public String host() {
        return Ports.LOOPBACK;
    }

    public int port() {
        return port;
    }

    public int tlsPort() {
        return tls.orElseThrow(() -> new IllegalStateException("This server was started without TLS"))
                .port();
    }

    /** Whether the server is neither dead nor frozen. It may still be starting. */
    public boolean isRunning() {
        return !frozen && instance.isAlive();
    }

    /** Starts the server on its port and data, unless it runs, and returns when it accepts clients. */
    public synchronized void start() {
        if (closed) {
            throw new IllegalStateException("This server is closed");
        }
        thaw();
        if (!instance.isAlive()) {
            instance.start();
        }
        Waiting.until("the server on port " + port + " accepts clients", () -> !instance.isAlive() || accepts());
        if (!instance.isAlive()) {
            throw new IllegalStateException("The server ended as it started:\n" + instance.log());
        }
    }

    /** Sends SIGKILL and returns when the server is dead. */
    public synchronized void kill() {
        if (instance.isAlive()) {
            instance.kill();
        }
        frozen = false;
    }

    /** Shuts the server down in good order and returns when it has ended. */
    public synchronized void stop() {
        thaw();
        if (instance.isAlive()) {
            instance.stop();
        }
    }

    /** Suspends the server. Its connections stay open and get no answer. */
    public synchronized void freeze() {
        if (!frozen) {
            instance.freeze();
            frozen = true;
        }
    }

    public synchronized void thaw() {
        if (frozen) {
            instance.thaw();
            frozen = false;
        }
    }

    /** Kills the server and removes its data. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            kill();
            instance.remove();
        }
    }

    public String log() {
        return instance.log();
    }

    String hostForPeers() {
        return instance.hostForPeers();
    }

    String run(List<String> command) {
        return instance.run(command);
    }

    abstract boolean accepts();

    /** The start of the reply, or nothing. Connecting proves little: Docker accepts before anything listens. */
    String probe(int probedPort, String request) {
        try (Socket socket = new Socket(host(), probedPort)) {
            socket.setSoTimeout(2000);
            socket.getOutputStream().write(request.getBytes(US_ASCII));
            return new String(socket.getInputStream().readNBytes(5), US_ASCII);
        } catch (IOException notYet) {
            return "";
        }
    }
}
