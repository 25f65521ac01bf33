package dev.waybill.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.UUID;

/**
 * A broker as other brokers and its own tools see it.
 *
 * @param port where it listens for other nodes
 * @param epmdPort the port of its own epmd, where it looks up the ports of other nodes
 * @param cookie the secret that the nodes of one cluster share
 * @param tickSeconds after about this much silence it takes another node for dead
 */
record ErlangNode(String name, int port, int epmdPort, String cookie, int tickSeconds) {

    static ErlangNode alone(int amqpPort) {
        return onFreePorts("rabbit-" + amqpPort, UUID.randomUUID().toString(), 60);
    }

    static ErlangNode onFreePorts(String name, String cookie, int tickSeconds) {
        return new ErlangNode(name, Ports.free(), Ports.free(), cookie, tickSeconds);
    }

    String fullName() {
        return name + "@localhost";
    }

    void writeCookie(Path home) {
        Path file = Unchecked.call(() -> Files.writeString(home.resolve(".erlang.cookie"), cookie));
        Unchecked.call(() -> Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--------")));
    }
}
