package dev.waybill.servers;

import java.io.IOException;
import java.net.Socket;
import java.util.stream.Stream;

/** A RabbitMQ broker with the management plugin and the user {@code guest}, password {@code guest}. */
public final class RabbitServer extends Server {

    private static final byte[] PROTOCOL_HEADER = {'A', 'M', 'Q', 'P', 0, 0, 9, 1};

    private final int managementPort;

    RabbitServer(Instance instance, RabbitConfig config) {
        super(instance, config.port(), config.tls());
        this.managementPort = config.managementPort();
    }

    public int managementPort() {
        return managementPort;
    }

    /** Runs {@code rabbitmqctl} and returns its output. Throws if it fails. */
    public String ctl(String... args) {
        return run(Stream.concat(Stream.of("rabbitmqctl"), Stream.of(args)).toList());
    }

    // The broker opens this port last, after its plugins have started.
    @Override
    boolean answers(Socket socket) throws IOException {
        socket.getOutputStream().write(PROTOCOL_HEADER);
        return socket.getInputStream().read() == Replies.METHOD_FRAME;
    }
}
