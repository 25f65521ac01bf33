package dev.waybill.servers;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A broker's ports and its {@code rabbitmq.conf}. */
record RabbitConfig(int port, int managementPort, Optional<Tls> tls, List<String> extraLines) {

    /** Idle schedulers otherwise spin, and take the cores from the test. */
    static final String NO_BUSY_WAIT = "+sbwt none +sbwtdcpu none +sbwtdio none";

    static RabbitConfig onFreePorts(Optional<Tls> tls, String... extraLines) {
        return new RabbitConfig(Ports.free(), Ports.free(), tls, List.of(extraLines));
    }

    /** The file's text, given the address to listen on and the PEM files' folder as the broker sees it. */
    String conf(String address, String tlsDir) {
        List<String> lines = new ArrayList<>(List.of(
                "listeners.tcp.default = " + address + ":" + port,
                "management.tcp.ip = " + address,
                "management.tcp.port = " + managementPort));
        tls.ifPresent(secure -> lines.addAll(List.of(
                "listeners.ssl.default = " + address + ":" + secure.port(),
                "ssl_options.cacertfile = " + tlsDir + "/ca.crt",
                "ssl_options.certfile = " + tlsDir + "/server.crt",
                "ssl_options.keyfile = " + tlsDir + "/server.key",
                "ssl_options.verify = verify_none",
                "ssl_options.fail_if_no_peer_cert = false")));
        lines.addAll(extraLines);
        return String.join("\n", lines) + "\n";
    }
}
