package dev.waybill.order;

import dev.waybill.config.Schedules;
import dev.waybill.message.OrderingKey;
import dev.waybill.message.Refusal;
import dev.waybill.outbox.Outbox;
import dev.waybill.outbox.OutboxStore;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;

/**
 * Stores the messages that have an ordering key. Where there are several partitions, such a record is in its key's, so that
 * one script can accept it and put it in line. The id's own partition gets a pointer first, which also keeps the id from
 * being used for another message.
 */
final class KeyedWrites implements Outbox.KeyedMessages {
    private static final Script DUE = Script.named("order/due-pointers");
    private static final int GROUP = 500;
    private static final int MOST_GROUPS = 20;

    /** The write of a keyed message's record, to its key's partition. */
    private record Write(String id, GroupCommit.Item item) {}

    private final Store store;
    private final Partitions partitions;
    private final OutboxStore outbox;
    private final GroupCommit accepts;
    private final GroupCommit points;
    private final GroupCommit timesLeft;
    private final GroupCommit checks;

    KeyedWrites(Store store, OutboxStore outbox) {
        this.outbox = outbox;
        this.accepts = outbox.accepting("order/accept");
        this.store = store;
        this.partitions = store.partitions();
        this.points = store.replicatedGroup(Script.named("order/point"));
        this.timesLeft = store.group(Script.named("order/time-left"));
        this.checks = store.group(Script.named("order/check-pointer"));
    }

    @Override
    public List<OutboxStore.NewMessage> storeKeyed(List<OutboxStore.NewMessage> messages) {
        List<OutboxStore.NewMessage> others = new ArrayList<>();
        List<Write> writes = new ArrayList<>();
        BatchOrder order = new BatchOrder();
        for (OutboxStore.NewMessage message : messages) {
            OrderingKey key = OrderingKey.of(message.submission().message());
            if (key == null) {
                others.add(message);
            } else {
                Write write = new Write(
                        message.submission().id(),
                        outbox.itemFor(message, partitions.of(key.line()), order.argumentsFor(key)));
                Refusal.forward(
                        order.add(key, write.id(), message.digest(), outbox.receiptOf(message, write.item(), true)),
                        message.receipt());
                writes.add(write);
            }
        }
        if (!writes.isEmpty()) {
            pointAndSubmit(writes);
        }
        return others;
    }

    /** Submits the writes in their order once all pointers are there. One whose pointer fails gets that as its result. */
    private void pointAndSubmit(List<Write> writes) {
        CompletableFuture<?>[] pointed = writes.stream()
                .filter(write -> write.item().partition() != partitions.of(write.id()))
                .map(this::point)
                .toArray(CompletableFuture[]::new);
        CompletableFuture.allOf(pointed)
                .whenComplete((all, someFailed) -> accepts.submit(writes.stream()
                        .map(Write::item)
                        .filter(item -> !item.result().isDone())
                        .toList()));
    }

    /** A pointer cannot expire by itself, since its record lasts for as long as any work on the message does. */
    @Scheduled(fixedDelay = 1000, scheduler = Schedules.NAME)
    void forgetExpired() {
        boolean more = partitions.count() > 1;
        for (int group = 0; more && group < MOST_GROUPS; group++) {
            List<Reply> due = store.askAll(DUE, GROUP).stream()
                    .flatMap(partition -> partition.list().stream())
                    .toList();
            due.stream().map(this::check).toList().forEach(Refusal::await);
            more = due.size() >= GROUP;
        }
    }

    private CompletableFuture<Reply> point(Write write) {
        return points.submit(partitions.of(write.id()), write.id(), write.item().partition())
                .whenComplete((reply, failure) -> {
                    if (failure != null) {
                        write.item().result().completeExceptionally(failure);
                    } else if (!reply.text().equals("pointed")) {
                        write.item().result().complete(reply);
                    }
                });
    }

    private CompletableFuture<Reply> check(Reply pointer) {
        String id = pointer.get(0).text();
        return timesLeft
                .submit((int) pointer.get(1).number(), id)
                .thenCompose(left -> checks.submit(partitions.of(id), id, left.number()));
    }

    /**
     * Keeps the messages of one batch from overtaking one of their key that is not stored. Each names the one before it,
     * and {@code accept.lua} stores it only if that one is there, however the batch is split into calls.
     */
    private static final class BatchOrder {
        private record Last(String id, String digest, CompletableFuture<?> stored) {}

        private final Map<OrderingKey, Last> lastByKey = new HashMap<>();

        /** The first arguments of {@code order/accept.lua} for the key's next message. */
        Object[] argumentsFor(OrderingKey key) {
            Last last = lastByKey.get(key);
            return new Object[] {
                key.line(), key.text(), last == null ? "" : last.id(), last == null ? "" : last.digest()
            };
        }

        /**
         * Notes the key's next message, and gives its result. One that is refused for the sake of the one before it can be
         * tried again as it is if that one can.
         */
        <T> CompletableFuture<T> add(OrderingKey key, String id, String digest, CompletableFuture<T> stored) {
            Last last = lastByKey.get(key);
            CompletableFuture<T> explained = last == null
                    ? stored
                    : stored.exceptionallyCompose(refusal -> Refusal.is(Refusal.Reason.WRONG_STATE, refusal)
                            ? last.stored().<T>handle((result, earlier) -> {
                                throw OrderingKey.outOfTurn(reasonAfter(earlier));
                            })
                            : stored);
            lastByKey.put(key, new Last(id, digest, explained));
            return explained;
        }

        private static Refusal.Reason reasonAfter(@Nullable Throwable earlier) {
            return Stream.of(Refusal.Reason.FULL, Refusal.Reason.KEY_FULL, Refusal.Reason.UNAVAILABLE)
                    .filter(reason -> Refusal.is(reason, earlier))
                    .findFirst()
                    .orElse(Refusal.Reason.WRONG_STATE);
        }
    }
}
