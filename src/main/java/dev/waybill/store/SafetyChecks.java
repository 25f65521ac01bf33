package dev.waybill.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Makes sure that this Redis keeps what it is given, and that this release can read what it holds. */
@Component
final class SafetyChecks {

    /** The version of the keys and values that this release writes. */
    static final int FORMAT = 1;

    private static final Script CHECK = Script.named("store/check");

    private final Partitions partitions;

    SafetyChecks(Partitions partitions) {
        this.partitions = partitions;
    }

    /**
     * Checks the node of each partition.
     *
     * @return what weakens durability, or null when nothing does
     * @throws Unsafe when Waybill must not write to this Redis
     */
    @Nullable
    String run(Session session) throws ExecutionException, InterruptedException, TimeoutException {
        boolean appendOnly = true;
        byte[][] arguments = Store.encode(List.of(0, FORMAT, partitions.count()));
        // In order: the first partition stops a wrong count before the others are marked with it.
        for (int partition = 0; partition < partitions.count(); partition++) {
            Reply found = answer(session.run(CHECK, partitions.prefix(partition), arguments));
            verify(found.get(0).text(), found.get(1).number(), found.get(2).number());
            appendOnly &= found.get(3).number() == 1;
        }
        if (!appendOnly) {
            return "Redis has appendonly no, so a restart of it loses accepted messages;"
                    + " set appendonly yes and appendfsync always";
        }
        String fsync = session.config("appendfsync").get(RedisLink.TIMEOUT.toMillis(), MILLISECONDS);
        return fsync == null || fsync.equals("always")
                ? null
                : "Redis has appendfsync " + fsync + ", so a power cut can lose accepted messages; set it to always";
    }

    private void verify(String evictionPolicy, long format, long partitionCount) {
        if (!evictionPolicy.equals("noeviction")) {
            throw new Unsafe("Redis has maxmemory-policy " + evictionPolicy
                    + ", which lets it delete accepted messages; set maxmemory-policy noeviction");
        }
        if (format != FORMAT) {
            throw new Unsafe("Redis holds data of format %d and this release reads format %d; run the newer release"
                    .formatted(format, FORMAT));
        }
        if (partitionCount != partitions.count()) {
            throw new Unsafe(
                    "waybill.outbox.partitions is %d but the data in Redis has %d; set it to %2$d, or use another waybill.namespace"
                            .formatted(partitions.count(), partitionCount));
        }
    }

    private static Reply answer(CompletableFuture<Reply> call)
            throws ExecutionException, InterruptedException, TimeoutException {
        try {
            return call.get(RedisLink.TIMEOUT.toMillis(), MILLISECONDS);
        } catch (ExecutionException e) {
            if (String.valueOf(e.getMessage()).contains("unexpected symbol near '#'")) {
                throw new Unsafe("Redis is older than 7.0 and cannot run Waybill's scripts; upgrade it");
            }
            throw e;
        }
    }

    /** A Redis that would void the promises. */
    static final class Unsafe extends IllegalStateException {

        private static final long serialVersionUID = 1L;

        Unsafe(String problem) {
            super(problem);
        }
    }
}
