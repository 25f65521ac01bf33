package dev.waybill.database;

import static java.util.Objects.requireNonNull;

import dev.waybill.inbox.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Knows which transaction the calling thread is really in. Spring's own flags do not say whose it is, and still call it
 * active in the callbacks after its commit, where nobody would commit a row. So this listens to each transaction manager.
 */
public final class TransactionTracker implements BeanPostProcessor, TransactionExecutionListener {

    /** Where the calling thread stands. */
    public enum Standing {
        OUTSIDE,
        /** In a transaction with which Waybill's rows commit or roll back. */
        IN_OWN,
        IN_OTHER
    }

    /** One transaction that a manager has begun. */
    private static final class Begun implements TransactionSynchronization {
        private final TransactionExecution execution;

        /** What it has bound of Waybill's {@code DataSource}; null for the transaction of another resource. */
        private @Nullable Object connection;

        private boolean over;
        private Runnable onCommit = () -> {};

        Begun(TransactionExecution execution) {
            this.execution = execution;
        }

        @Override
        public void afterCommit() {
            over = true;
        }

        @Override
        public void afterCompletion(int status) {
            over = true;
        }

        /** Ahead of the application's callbacks, which may send. */
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }
    }

    TransactionTracker() {}

    /** The innermost first. */
    @SuppressWarnings("ThreadLocalUsage") // each context has a DataSource of its own
    private final ThreadLocal<Deque<Begun>> begun = ThreadLocal.withInitial(ArrayDeque::new);

    /** Set later, since a post-processor is made before any {@code DataSource}. */
    private volatile @Nullable DataSource source;

    /** Names the one that has Waybill's tables. */
    public void watch(DataSource waybills) {
        source = waybills;
    }

    public Standing standing() {
        Deque<Begun> all = begun.get();
        all.removeIf(one -> one.execution.isCompleted());
        Begun open = innermostOpen();
        if (open != null && open.connection != null) {
            // It is not bound while it is suspended.
            return open.connection.equals(boundConnection()) ? Standing.IN_OWN : Standing.OUTSIDE;
        }
        if (!all.isEmpty() && all.element().over) {
            return Standing.OUTSIDE;
        }
        // For a manager that is no bean, there are only the flags.
        boolean active = TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive();
        return active || (open != null && boundConnection() != null) ? Standing.IN_OTHER : Standing.OUTSIDE;
    }

    /** Whether a row that the thread inserts now would commit with its transaction. */
    public boolean canHoldARow() {
        return standing() == Standing.IN_OWN && !TransactionSynchronizationManager.isCurrentTransactionReadOnly();
    }

    /** Whether the thread's transaction has begun in a callback of one that is over, where a failure can undo nothing. */
    public boolean followsAnother() {
        return TransactionSynchronizationManager.isSynchronizationActive()
                && begun.get().stream().anyMatch(one -> one.over);
    }

    void onCommit(Runnable action) {
        requireNonNull(innermostOpen()).onCommit = action;
    }

    private @Nullable Begun innermostOpen() {
        return begun.get().stream().filter(one -> !one.over).findFirst().orElse(null);
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        // Spring Boot adds each listener bean to the managers that it makes, and to no others.
        if (bean instanceof AbstractPlatformTransactionManager manager
                && !manager.getTransactionExecutionListeners().contains(this)) {
            List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
            listeners.add(this);
            manager.setTransactionExecutionListeners(listeners);
        }
        return bean;
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        // A reactive transaction is no thread's.
        if (failure != null || !transaction.isNewTransaction() || !(transaction instanceof TransactionStatus)) {
            return;
        }
        Deadline.timeLeft().ifPresent(TransactionTracker::limitStatements);
        Begun started = new Begun(transaction);
        Object bound = boundConnection();
        // A transaction of another resource leaves the connection of the one around it bound.
        if (bound != null
                && begun.get().stream()
                        .noneMatch(outer -> bound.equals(outer.connection) && !outer.execution.isCompleted())) {
            started.connection = bound;
        }
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(started);
        }
        begun.get().push(started);
    }

    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
        end(transaction).ifPresent(ended -> ended.onCommit.run());
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
        end(transaction);
    }

    private Optional<Begun> end(TransactionExecution transaction) {
        Optional<Begun> ended = begun.get().stream()
                .filter(one -> one.execution.equals(transaction))
                .findFirst();
        ended.ifPresent(begun.get()::remove);
        return ended;
    }

    private @Nullable Object boundConnection() {
        DataSource watched = source;
        return watched == null ? null : TransactionSynchronizationManager.getResource(watched);
    }

    /** An interrupt does not end a statement, so a listener's transaction gets the time that its run has left. */
    private static void limitStatements(Duration time) {
        Instant deadline = Instant.now().plus(time);
        for (Object resource :
                TransactionSynchronizationManager.getResourceMap().values()) {
            if (resource instanceof ResourceHolderSupport holder
                    && (!holder.hasTimeout()
                            || deadline.isBefore(
                                    requireNonNull(holder.getDeadline()).toInstant()))) {
                holder.setTimeoutInMillis(time.toMillis());
            }
        }
    }
}
