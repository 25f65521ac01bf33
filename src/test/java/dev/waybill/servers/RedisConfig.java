package dev.waybill.servers;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A Redis server's ports and its command line. */
record RedisConfig(int port, Optional<Tls> tls, List<String> extraArgs) {

    static RedisConfig onFreePort(Optional<Tls> tls, String... extraArgs) {
        return new RedisConfig(Ports.free(), tls, List.of(extraArgs));
    }

    /** The command, given the address to listen on and the PEM files' folder as the server sees it. */
    List<String> command(String program, String address, String tlsDir) {
        List<String> command = new ArrayList<>(List.of(program, "--bind", address, "--port", String.valueOf(port)));
        command.addAll(List.of("--appendonly", "yes", "--appendfsync", "always"));
        command.addAll(List.of("--maxmemory-policy", "noeviction", "--save", ""));
        // By default a master waits 5 s for further replicas before it serves the first.
        command.addAll(List.of("--repl-diskless-sync-delay", "0"));
        tls.ifPresent(secure -> {
            command.addAll(List.of("--tls-port", String.valueOf(secure.port()), "--tls-auth-clients", "no"));
            command.addAll(List.of("--tls-ca-cert-file", tlsDir + "/ca.crt"));
            command.addAll(List.of("--tls-cert-file", tlsDir + "/server.crt"));
            command.addAll(List.of("--tls-key-file", tlsDir + "/server.key"));
        });
        command.addAll(extraArgs);
        return command;
    }
}
