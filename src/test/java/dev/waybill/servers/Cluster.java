package dev.waybill.servers;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Servers that work together. A fault is put on one of the {@link #nodes()}, and {@link #heal()} ends them all. */
public abstract class Cluster<S extends Server> implements AutoCloseable {

    /** The servers that hold data, always in the same order. */
    public abstract List<S> nodes();

    /** Where clients connect first, as {@code host:port,host:port}, which is how Spring's settings take it. */
    public String addresses() {
        return addressesOf(nodes());
    }

    /** Thaws and starts every server, and returns when the cluster is whole and could take another fault. */
    public void heal() {
        startTogether(servers());
        Waiting.forYes("the cluster on " + addresses() + " is whole", this::isWhole);
    }

    /** Kills every server and removes its data. */
    @Override
    public void close() {
        servers().forEach(Server::close);
    }

    /** Starts the servers for the first time and introduces them to each other. */
    abstract void form();

    abstract boolean isWhole();

    /** The nodes, and any other server that belongs to the cluster. */
    List<S> servers() {
        return nodes();
    }

    static String addressesOf(List<? extends Server> servers) {
        return servers.stream()
                .map(server -> server.host() + ":" + server.port())
                .collect(Collectors.joining(","));
    }

    /** Not one by one: a broker may not finish starting until its peers are back. */
    static void startTogether(List<? extends Server> servers) {
        CompletableFuture.allOf(servers.stream()
                        .map(server -> CompletableFuture.runAsync(server::start, work -> new Thread(work).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
