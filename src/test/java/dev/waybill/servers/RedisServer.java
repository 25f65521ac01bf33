package dev.waybill.servers;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.Socket;

/** A Redis server. */
public final class RedisServer extends Server {

    RedisServer(Instance instance, RedisConfig config) {
        super(instance, config.port(), config.tls());
    }

    // A refusal counts too: the test may have set a password.
    @Override
    boolean answers(Socket socket) throws IOException {
        socket.getOutputStream().write("PING\r\n".getBytes(US_ASCII));
        String reply = new String(socket.getInputStream().readNBytes(5), US_ASCII);
        return !reply.isEmpty() && !reply.equals("-LOAD");
    }
}
