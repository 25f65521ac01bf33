package dev.waybill.servers;

import java.util.regex.Pattern;

/** A Redis server. */
public final class RedisServer extends Server {

    RedisServer(Instance instance, RedisConfig config) {
        super(instance, config.port(), config.tls());
    }

    /** Sends one command on a connection of its own. See {@link Resp#call} for the reply. */
    public Object call(Object... command) {
        return Resp.call(port(), command);
    }

    /** A numeric field of {@code INFO}. */
    public double info(String field) {
        return Double.parseDouble(call("INFO").toString().replaceFirst("(?s).*\n" + field + ":([\\d.]+).*", "$1"));
    }

    /** How often it has run this command, in scripts too. */
    public long calls(String command) {
        return Pattern.compile("cmdstat_" + command + ":calls=(\\d+)")
                .matcher(call("INFO", "commandstats").toString())
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .sum();
    }

    public void follow(RedisServer master) {
        call("REPLICAOF", master.hostForPeers(), master.port());
    }

    public long usedMemory() {
        return (long) info("used_memory");
    }

    /** Whether this is a replica that has its master's data and is connected to it. */
    boolean isInSync() {
        return call("INFO", "replication").toString().contains("master_link_status:up");
    }

    /** Until a replica has reported an offset, its master cannot tell it from one that is still loading. */
    boolean hasHeardAllReplicas() {
        call("INCR", "written");
        return !call("INFO", "replication").toString().contains(",offset=0,");
    }

    // A refusal counts too: the test may have set a password.
    @Override
    boolean accepts() {
        String reply = probe(port(), "PING\r\n");
        return !reply.isEmpty() && !reply.equals("-LOAD");
    }
}
