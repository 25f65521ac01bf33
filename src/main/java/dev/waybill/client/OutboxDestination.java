package dev.waybill.client;

import static java.util.Objects.requireNonNull;

import dev.waybill.database.TransactionalSends;
import dev.waybill.message.Limits;
import dev.waybill.message.Refusal;
import dev.waybill.message.Submission;
import dev.waybill.outbox.Outbox;
import dev.waybill.outbox.Outbox.Acceptance;
import dev.waybill.tracking.Waybill;
import dev.waybill.tracking.Waybills;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;

/** Gives the application's messages to the outbox or to its table, and bounds the memory of those that wait for Redis. */
final class OutboxDestination implements Destination {

    private static final int UNIT = 1024;

    private final Outbox outbox;
    private final Waybills waybills;
    private final @Nullable TransactionalSends table;
    private final Semaphore room;
    private final int allRoom;

    OutboxDestination(Outbox outbox, Waybills waybills, ObjectProvider<TransactionalSends> table, Limits limits) {
        this.outbox = outbox;
        this.waybills = waybills;
        this.table = table.getIfAvailable();
        this.allRoom = (int) Math.min(limits.requestsInProgress().toBytes() / UNIT + 1, Integer.MAX_VALUE);
        this.room = new Semaphore(allRoom, true);
    }

    /** Waits for room, which never takes long: each call of Redis ends within 3 s. Completes on Redis's I/O thread. */
    @Override
    public CompletableFuture<List<String>> accept(List<Checked> checked) {
        List<Submission> messages = checked.stream().map(Checked::submission).toList();
        int taken = (int) Math.min(checked.stream().mapToLong(Checked::bytes).sum() / UNIT + messages.size(), allRoom);
        room.acquireUninterruptibly(taken);
        List<String> ids = messages.stream().map(Submission::id).toList();
        return CompletableFuture.completedFuture(messages)
                .thenApply(outbox::accept)
                .thenCompose(results -> CompletableFuture.allOf(results.toArray(CompletableFuture[]::new))
                        .handle((all, failure) -> idsOrFirstFailure(results, ids)))
                .whenComplete((stored, failure) -> room.release(taken));
    }

    private static List<String> idsOrFirstFailure(List<CompletableFuture<Acceptance>> results, List<String> ids) {
        for (int i = 0; i < results.size(); i++) {
            try {
                Refusal.await(results.get(i));
            } catch (Refusal refusal) {
                String id = ids.get(i);
                throw switch (refusal.reason()) {
                    case OTHER_CONTENT -> new ConflictingMessageException(refusal.detail(), id, ids);
                    case FULL, KEY_FULL, TOO_LARGE -> new OutboxFullException(refusal.detail(), id, ids);
                    default ->
                        new MaybeStoredException(
                                refusal.detail() + "; the message may be stored, so send it again with the id " + id,
                                id,
                                ids);
                };
            }
        }
        return ids;
    }

    @Override
    public boolean hasTable() {
        return table != null;
    }

    @Override
    public void insert(List<Checked> messages, Map<String, String> trace) {
        requireNonNull(table)
                .insert(messages.stream().map(one -> one.row().get()).toList(), trace);
    }

    @Override
    public Optional<Waybill> find(String id) {
        try {
            return Optional.of(Refusal.await(waybills.get(id)));
        } catch (Refusal refusal) {
            if (refusal.reason() == Refusal.Reason.NOT_FOUND) {
                return Optional.empty();
            }
            throw refusal;
        }
    }
}
