package dev.waybill.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.client.Destination.Checked;
import dev.waybill.config.Telemetry;
import dev.waybill.database.TransactionTracker;
import dev.waybill.message.Limits;
import dev.waybill.message.Refusal;
import dev.waybill.tracking.Waybill;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Sends messages from the application's own code. Any thread may call it.
 *
 * <p>In a database transaction, a message becomes a row of {@code waybill_outbox}, and is sent if and when that
 * transaction commits. Outside one, a send returns once the outbox in Redis has the message, as a POST gets its 2xx, or
 * throws a {@link SendException}. Either way an invalid message gets an {@link InvalidMessageException} at the call.
 */
public class WaybillTemplate {

    private static final int CALLBACK_THREADS = 4;

    private final Limits limits;
    private final MessageWriter writer;
    private final Telemetry telemetry;
    private final Destination destination;
    private final TransactionTracker transactions;
    private final ThreadPoolExecutor callbacks;

    WaybillTemplate(
            Limits limits,
            MessageWriter writer,
            Destination destination,
            Telemetry telemetry,
            TransactionTracker transactions) {
        this.limits = limits;
        this.writer = writer;
        this.destination = destination;
        this.telemetry = telemetry;
        this.transactions = transactions;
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
        } else if (destination.hasTable() && transactions.canHoldARow()) {
            destination.insert(checked, trace);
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
        return destination
                .accept(check(List.of(message), telemetry.currentTrace().get()))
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
        return destination.find(id);
    }

    private String whyThereIsNoRow(TransactionTracker.Standing standing) {
        if (!destination.hasTable()) {
            return "A message sent in a transaction must wait for its commit, in a table. Set waybill.database.enabled: true, or send after the transaction";
        }
        return standing == TransactionTracker.Standing.IN_OWN
                ? "A message sent in a transaction is a row, and this transaction is read-only. Remove readOnly, or send after it"
                : "The transaction is not a JDBC or JPA transaction on the primary DataSource, which has Waybill's tables. Use the transaction manager bean of that DataSource";
    }

    private void sendAndWait(List<Checked> messages) {
        try {
            Refusal.await(destination.accept(messages));
        } catch (SendException thrownByRedissThread) {
            thrownByRedissThread.fillInStackTrace();
            throw thrownByRedissThread;
        }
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
                Checked valid = writer.write(message, trace);
                bytes += valid.bytes();
                if (bytes > limits.request().toBytes()) {
                    throw Refusal.invalid(
                            "as JSON, the call is larger than %d bytes; send less at a time, or raise waybill.limits.request"
                                    .formatted(limits.request().toBytes()));
                }
                checked.add(valid);
            } catch (Refusal refusal) {
                throw new InvalidMessageException(
                        (messages.size() > 1 ? "message " + checked.size() + ": " : "") + refusal.detail());
            }
        }
        return checked;
    }
}
