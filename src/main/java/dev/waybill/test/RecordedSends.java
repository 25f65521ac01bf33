package dev.waybill.test;

import dev.waybill.client.ConflictingMessageException;
import dev.waybill.client.Destination;
import dev.waybill.database.TransactionTracker;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.Submission;
import dev.waybill.tracking.Waybill;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Stands for the outbox and its table. As in a database, a thread sees what is committed and what its own transaction has sent. */
final class RecordedSends implements Destination {

    private final class Sent implements TransactionSynchronization {

        private final Submission submission;
        private final Set<Object> laterSavepoints = new HashSet<>();
        private volatile @Nullable Thread uncommittedBy;

        Sent(Submission submission, @Nullable Thread uncommittedBy) {
            this.submission = submission;
            this.uncommittedBy = uncommittedBy;
        }

        @Override
        public void savepoint(Object savepoint) {
            laterSavepoints.add(savepoint);
        }

        @Override
        public void savepointRollback(Object savepoint) {
            if (!laterSavepoints.contains(savepoint)) {
                sends.remove(this);
            }
        }

        @Override
        public void afterCompletion(int status) {
            if (status == STATUS_COMMITTED) {
                uncommittedBy = null;
            } else {
                sends.remove(this);
            }
        }
    }

    private final Queue<Sent> sends = new ConcurrentLinkedQueue<>();
    private final Map<String, Sent> byId = new ConcurrentHashMap<>();
    private final boolean hasTable;
    private final DirectDeliveries deliveries;

    RecordedSends(
            Environment environment,
            ObjectProvider<DataSource> sources,
            TransactionTracker transactions,
            DirectDeliveries deliveries) {
        this.deliveries = deliveries;
        this.hasTable = Binder.get(environment)
                .bind("waybill.database.enabled", Boolean.class)
                .orElse(false);
        sources.ifUnique(transactions::watch);
    }

    /** In the order of sending, and each id once. */
    List<Submission> all() {
        Set<String> ids = new HashSet<>();
        return sends.stream()
                .filter(sent ->
                        sent.uncommittedBy == null || Thread.currentThread().equals(sent.uncommittedBy))
                .map(sent -> sent.submission)
                .filter(submission -> ids.add(submission.id()))
                .toList();
    }

    void clear() {
        sends.clear();
        byId.clear();
    }

    @Override
    public CompletableFuture<List<String>> accept(List<Checked> messages) {
        List<String> ids =
                messages.stream().map(message -> message.submission().id()).toList();
        for (Checked message : messages) {
            Sent sent = new Sent(message.submission(), null);
            Sent known = byId.putIfAbsent(sent.submission.id(), sent);
            if (known != null
                    && sends.contains(known)
                    && !known.submission
                            .message()
                            .contentDigest()
                            .equals(sent.submission.message().contentDigest())) {
                return CompletableFuture.failedFuture(new ConflictingMessageException(
                        "id " + sent.submission.id() + " is stored with other content; use a new id",
                        sent.submission.id(),
                        ids));
            }
            sends.add(sent);
        }
        return CompletableFuture.completedFuture(ids);
    }

    @Override
    public boolean hasTable() {
        return hasTable;
    }

    @Override
    public void insert(List<Checked> messages, Map<String, String> trace) {
        for (Checked message : messages) {
            Sent sent = new Sent(message.submission(), Thread.currentThread());
            byId.putIfAbsent(sent.submission.id(), sent);
            sends.add(sent);
            TransactionSynchronizationManager.registerSynchronization(sent);
        }
    }

    @Override
    public Optional<Waybill> find(String id) {
        return all().stream()
                .filter(submission -> submission.id().equals(id))
                .findFirst()
                .map(submission -> {
                    Message message = submission.message();
                    return new Waybill(
                            id,
                            submission.isImmediate() ? "confirmed" : "scheduled",
                            message.exchange(),
                            message.routingKey(),
                            message.properties().getType(),
                            message.properties().getCorrelationId(),
                            Instant.now(),
                            0,
                            null,
                            null,
                            deliveries.of(id),
                            List.of(),
                            message.header(Headers.ORDERING_KEY),
                            null,
                            null,
                            null,
                            null,
                            null,
                            null,
                            null);
                });
    }
}
