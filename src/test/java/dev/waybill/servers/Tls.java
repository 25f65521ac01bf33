package dev.waybill.servers;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A server's TLS port, and the folder that holds its PEM files. */
record Tls(int port, Path dir) {

    static final List<String> FILES = List.of("ca.crt", "server.crt", "server.key");

    static Tls onFreePort(Path dir) {
        for (String file : FILES) {
            if (!Files.isReadable(dir.resolve(file))) {
                throw new IllegalArgumentException("Cannot read " + dir.resolve(file));
            }
        }
        return new Tls(Ports.free(), dir.toAbsolutePath());
    }
}
