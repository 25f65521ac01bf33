package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.message.Refusal;
import dev.waybill.redis.Reply.Fields;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs scripts, each on the keys of one partition. A call ends within 3 s; when it fails, with a
 * {@link Refusal}, the script may or may not have run. Futures complete on Redis's I/O thread, so
 * what depends on them must not block.
 */
public final class Store {

    private static final Script READ = Script.named("redis/read");

    /** Leaves time to answer a request within 3 s. */
    static final Duration TIMEOUT = Duration.ofMillis(2500);

    private final RedisConnector connector;
    private final Partitions partitions;
    private final StoreSettings settings;

    Store(RedisConnector connector, Partitions partitions, StoreSettings settings) {
        this.connector = connector;
        this.settings = settings;
        this.partitions = partitions;
    }

    public Partitions partitions() {
        return partitions;
    }

    public boolean isAvailable() {
        return connector.problem() == null;
    }

    private CompletableFuture<Reply> call(Script script, int partition, Object... arguments) {
        return run(script, partition, List.of(arguments), false).thenApply(reply -> {
            String failure = reply.firstFailure();
            if (failure != null) {
                throw Refusal.damaged(failure);
            }
            return reply;
        });
    }

    /** Calls the script and waits for its reply. */
    public Reply ask(Script script, int partition, Object... arguments) {
        return Refusal.await(call(script, partition, arguments));
    }

    /** Like {@link #ask}, for a script that goes on after a damaged record. That is reported, and its row left out. */
    public List<Reply> askForRows(Script script, int partition, Object... arguments) {
        return Refusal.await(run(script, partition, List.of(arguments), false)).list().stream()
                .filter(row -> row.failure() == null)
                .toList();
    }

    /** Like {@link #ask}, and a reply that is not empty comes only when the replicas have it. */
    public Reply askReplicated(Script script, int partition, Object... arguments) {
        return Refusal.await(run(script, partition, List.of(arguments), true));
    }

    /** Calls the script on all partitions at once, and waits for their replies. */
    public List<Reply> askAll(Script script, Object... arguments) {
        List<CompletableFuture<Reply>> calls = IntStream.range(0, partitions.count())
                .mapToObj(partition -> call(script, partition, arguments))
                .toList();
        return calls.stream().map(Refusal::await).toList();
    }

    /** Reads the hash of a kind that {@code keys.lua} names. */
    public CompletableFuture<Fields> read(int partition, String kind, String name) {
        return call(READ, partition, kind, name).thenApply(reply -> reply.get(0).fields());
    }

    /** Groups the calls of a script that takes these arguments and then any number of items. */
    public GroupCommit group(Script script, Object... arguments) {
        return new GroupCommit(
                partitions.count(), List.of(arguments), (partition, all) -> run(script, partition, all, false));
    }

    /** Like {@link #group}, and no item is answered before the replicas have it. */
    public GroupCommit replicatedGroup(Script script, Object... arguments) {
        return new GroupCommit(
                partitions.count(), List.of(arguments), (partition, all) -> run(script, partition, all, true));
    }

    /** The record of a message, which has no fields if there is none. That of a keyed one may lie in another partition than its id's. */
    public CompletableFuture<Fields> record(String id) {
        return read(partitions.of(id), "record", id)
                .thenCompose(found -> found.optional("partition") == null
                        ? CompletableFuture.completedFuture(found)
                        : read((int) found.number("partition"), "record", id));
    }

    /** The partition that has the message's record, if any has. */
    public CompletableFuture<Integer> partitionOf(String id) {
        int own = partitions.of(id);
        return partitions.count() == 1
                ? CompletableFuture.completedFuture(own)
                : read(own, "record", id)
                        .thenApply(
                                found -> found.optional("partition") == null ? own : (int) found.number("partition"));
    }

    /** Every script gets {@code waybill.retention} before its own arguments. With no connection it fails at once, and nothing is buffered. */
    private CompletableFuture<Reply> run(Script script, int partition, List<Object> arguments, boolean replicated) {
        RedisConnector.Sessions sessions = connector.sessions();
        if (sessions == null) {
            return CompletableFuture.failedFuture(RedisConnector.unavailable(String.valueOf(connector.problem())));
        }
        byte[][] encoded = encode(Stream.concat(Stream.of(settings.retention().toMillis()), arguments.stream()));
        return CompletableFuture.completedFuture(replicated ? sessions.replicated() : sessions.plain())
                .thenCompose(session -> session.run(script, partitions.prefix(partition), encoded))
                .orTimeout(TIMEOUT.toMillis(), MILLISECONDS)
                .handle((reply, failure) -> {
                    if (failure != null) {
                        throw connector.failed(sessions, failure);
                    }
                    String ofAnItem = reply.firstFailure();
                    if (ofAnItem != null) {
                        connector.noteFailure(ofAnItem);
                    }
                    return reply;
                });
    }

    static byte[][] encode(Stream<?> arguments) {
        return arguments
                .map(value ->
                        value instanceof byte[] bytes ? bytes : value.toString().getBytes(UTF_8))
                .toArray(byte[][]::new);
    }
}
