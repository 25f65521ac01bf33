package dev.waybill.servers;

import java.util.stream.Stream;

/** A RabbitMQ broker with the management plugin and the user {@code guest}, password {@code guest}. */
public final class RabbitServer extends Server {

    private static final String PROTOCOL_HEADER = "AMQP\0\0\11\1";

    private final RabbitConfig config;

    RabbitServer(Instance instance, RabbitConfig config) {
        super(instance, config.port(), config.tls());
        this.config = config;
    }

    public int managementPort() {
        return config.managementPort();
    }

    /** Runs {@code rabbitmqctl} and returns its output. Throws if it fails. */
    public String ctl(String... args) {
        return run(Stream.concat(Stream.of("rabbitmqctl"), Stream.of(args)).toList());
    }

    // The broker opens these ports last, after its plugins have started. The TLS one answers with an alert.
    @Override
    boolean accepts() {
        return !probe(port(), PROTOCOL_HEADER).isEmpty()
                && config.tls().stream()
                        .noneMatch(tls -> probe(tls.port(), PROTOCOL_HEADER).isEmpty());
    }
}
