package dev.waybill.servers;

import java.time.Duration;
import java.util.List;

/** The container or process behind a server. It keeps its ports and data until it is removed. */
interface Instance {

    Duration PATIENCE = Duration.ofMinutes(2);

    void start();

    boolean isAlive();

    void kill();

    void stop();

    void freeze();

    void thaw();

    /** Runs one of the server's own tools beside it, and returns the output or throws. */
    String run(List<String> command);

    String log();

    void remove();

    /** Where another server of the same launcher reaches this one, until this one restarts. */
    default String hostForPeers() {
        return Ports.LOOPBACK;
    }
}
