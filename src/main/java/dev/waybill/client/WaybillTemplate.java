package dev.waybill.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.config.Telemetry;
import dev.waybill.database.TransactionTracker;
import dev.waybill.database.TransactionalSends;
import dev.waybill.message.Limits;
import dev.waybill.message.MessageIds;
import dev.waybill.message.MessageInput;
import dev.waybill.message.Refusal;
import dev.waybill.message.SeriesInput;
import dev.waybill.message.Submission;
import dev.waybill.outbox.Outbox;
import dev.waybill.outbox.Outbox.Acceptance;
import dev.waybill.tracking.Waybill;
import dev.waybill.tracking.Waybills;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import tools.jackson.databind.json.JsonMapper;

/**
 * Sends messages from the application's own code. Any thread may call it.
 *
 * <p>In a database transaction, a message becomes a row of {@code waybill_outbox}, and is sent if and when that
 * transaction commits. Outside one, a send returns once the outbox in Redis has the message, as a POST gets its 2xx, or
 * throws a {@link SendException}. Either way an invalid message gets an {@link InvalidMessageException} at the call.
 */
public final class WaybillTemplate {

    private static final int CALLBACK_THREADS = 4;

    /** A message in the form that the table keeps, and in the form that the outbox takes. */
    @SuppressWarnings("ArrayRecordComponent") // neither copied nor compared
    private record Checked(byte[] json, Submission submission) {}

    private final Limits limits;
    private final SeriesInput input;
    private final JsonMapper json;
    private final Telemetry telemetry;
    private final DirectSends direct;
    private final Waybills waybills;
    private final TransactionTracker transactions;
    private final @Nullable TransactionalSends table;
    private final ThreadPoolExecutor callbacks;

    WaybillTemplate(
            Limits limits,
            Outbox outbox,
            Waybills waybills,
            Telemetry telemetry,
            ObjectProvider<JsonMapper> json,
            TransactionTracker transactions,
            ObjectProvider<TransactionalSends> table) {
        this.transactions = transactions;
        this.limits = limits;
        this.input = new SeriesInput(
                new MessageInput(limits, outbox.exchanges(), () -> "the payload must be written as one"));
        this.json = json.getIfUnique(JsonMapper::shared);
        this.telemetry = telemetry;
        this.direct = new DirectSends(outbox, limits);
        this.waybills = waybills;
        this.table = table.getIfAvailable();
        this.callbacks = new ThreadPoolExecutor(
                CALLBACK_THREADS,
                CALLBACK_THREADS,
                1,
                SECONDS,
                new LinkedBlockingQueue<>(),
                new CustomizableThreadFactory("waybill-sent-"));
        callbacks.allowCoreThreadTimeOut(true);
    }

    /** Sends to the first of {@code waybill.exchanges}, and returns the message's id. */
    public String send(String routingKey, Object payload) {
        return send(OutgoingMessage.of(routingKey, payload));
    }

    /** Returns the message's id. */
    public String send(OutgoingMessage message) {
        return sendAll(List.of(message)).get(0);
    }

    /** Sends up to {@code waybill.limits.batch} messages, or none if one is invalid, and returns their ids in order. */
    public List<String> sendAll(Collection<OutgoingMessage> messages) {
        Map<String, String> trace = telemetry.currentTrace().get();
        List<Checked> checked = check(messages, trace);
        TransactionTracker.Standing standing = transactions.standing();
        if (standing == TransactionTracker.Standing.OUTSIDE) {
            sendAndWait(checked);
        } else if (table != null
                && standing == TransactionTracker.Standing.IN_OWN
                && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            table.insert(
                    checked.stream().map(one -> new String(one.json(), UTF_8)).toList(), trace);
        } else if (transactions.followsAnother()) {
            // The data that the message tells of is committed, so refusing it would lose it.
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    sendAndWait(checked);
                }
            });
        } else {
            throw new IllegalStateException(whyThereIsNoRow(standing));
        }
        return checked.stream().map(one -> one.submission().id()).toList();
    }

    /** Like {@link #sendAsync(OutgoingMessage)}. */
    public CompletableFuture<String> sendAsync(String routingKey, Object payload) {
        return sendAsync(OutgoingMessage.of(routingKey, payload));
    }

    /**
     * Sends outside a transaction, and gives the id or the {@link SendException} later. The call itself waits only while
     * {@code waybill.limits.requests-in-progress} is used up. What depends on the future runs on one of four shared threads.
     */
    public CompletableFuture<String> sendAsync(OutgoingMessage message) {
        if (transactions.standing() != TransactionTracker.Standing.OUTSIDE) {
            throw new IllegalStateException(
                    "sendAsync would send before the transaction commits. Use send, which waits only for an insert");
        }
        return sendDirectly(check(List.of(message), telemetry.currentTrace().get()))
                // The caller's own stages must not run on Redis's I/O thread, not even after a failure.
                .whenCompleteAsync((ids, failure) -> {}, callbacks)
                .thenApply(ids -> ids.get(0));
    }

    /**
     * The message's waybill; empty if the id is unknown, is past {@code waybill.retention}, or is still in the table.
     *
     * @throws Refusal while Redis is away
     */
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

    private String whyThereIsNoRow(TransactionTracker.Standing standing) {
        if (table == null) {
            return "A message sent in a transaction must wait for its commit, in a table. Set waybill.database.enabled: true, or send after the transaction";
        }
        return standing == TransactionTracker.Standing.IN_OWN
                ? "A message sent in a transaction is a row, and this transaction is read-only. Remove readOnly, or send after it"
                : "The transaction is not a JDBC or JPA transaction on the primary DataSource, which has Waybill's tables. Use the transaction manager bean of that DataSource";
    }

    private void sendAndWait(List<Checked> messages) {
        try {
            Refusal.await(sendDirectly(messages));
        } catch (SendException thrownByRedissThread) {
            thrownByRedissThread.fillInStackTrace();
            throw thrownByRedissThread;
        }
    }

    private CompletableFuture<List<String>> sendDirectly(List<Checked> messages) {
        return direct.accept(
                messages.stream().map(Checked::submission).toList(),
                messages.stream().mapToLong(one -> one.json().length).sum());
    }

    private List<Checked> check(Collection<OutgoingMessage> messages, Map<String, String> trace) {
        if (messages.size() > limits.batch()) {
            throw new InvalidMessageException(
                    "there are more than " + limits.batch() + " messages; split them, or raise waybill.limits.batch");
        }
        List<Checked> checked = new ArrayList<>();
        long bytes = 0;
        for (OutgoingMessage message : messages) {
            try {
                String id = MessageIds.generate();
                byte[] text = message.toJson(id, json);
                Submission valid = input.read(text, id, trace);
                bytes += text.length;
                if (bytes > limits.request().toBytes()) {
                    throw Refusal.invalid(
                            "as JSON, the call is larger than %d bytes; send less at a time, or raise waybill.limits.request"
                                    .formatted(limits.request().toBytes()));
                }
                checked.add(new Checked(text, valid));
            } catch (Refusal refusal) {
                throw new InvalidMessageException(
                        (messages.size() > 1 ? "message " + checked.size() + ": " : "") + refusal.detail());
            }
        }
        return checked;
    }

    /** Has the outbox accept messages that are sent outside a transaction, and bounds the memory of those that wait for it. */
    private static final class DirectSends {

        private static final int UNIT = 1024;

        private final Outbox outbox;
        private final Semaphore room;
        private final int allRoom;

        DirectSends(Outbox outbox, Limits limits) {
            this.outbox = outbox;
            this.allRoom = (int) Math.min(limits.requestsInProgress().toBytes() / UNIT + 1, Integer.MAX_VALUE);
            this.room = new Semaphore(allRoom, true);
        }

        /** Waits for room, which never takes long: each call of Redis ends within 3 s. Completes on Redis's I/O thread. */
        CompletableFuture<List<String>> accept(List<Submission> messages, long bytes) {
            int taken = (int) Math.min(bytes / UNIT + messages.size(), allRoom);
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
                                    refusal.detail() + "; the message may be stored, so send it again with the id "
                                            + id,
                                    id,
                                    ids);
                    };
                }
            }
            return ids;
        }
    }
}
