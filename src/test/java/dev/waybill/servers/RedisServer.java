package dev.waybill.servers;

/** A Redis server. */
public final class RedisServer extends Server {

    RedisServer(Instance instance, RedisConfig config) {
        super(instance, config.port(), config.tls());
    }

    // A refusal counts too: the test may have set a password.
    @Override
    boolean accepts() {
        String reply = probe(port(), "PING\r\n");
        return !reply.isEmpty() && !reply.equals("-LOAD");
    }
}
