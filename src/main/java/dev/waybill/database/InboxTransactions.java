package dev.waybill.database;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.config.Telemetry;
import dev.waybill.inbox.Deadline;
import dev.waybill.inbox.Handler;
import dev.waybill.inbox.Handler.HandlerTransactions;
import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.inbox.ReceiverUnavailableException;
import dev.waybill.message.Digest;
import dev.waybill.message.Headers;
import dev.waybill.message.Require;
import io.micrometer.core.instrument.Counter;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/**
 * Runs a listener in a transaction that also notes the message in {@code waybill_inbox}. The note and the listener's
 * effects commit together, so a repeat finds the note and is skipped, whatever Redis has or has not recorded.
 */
final class InboxTransactions implements HandlerTransactions {

    /** The insert waits while another run of the same message is uncommitted, as on an instance that is frozen. */
    private static final int SECONDS_TO_WAIT_FOR_ANOTHER_RUN = 5;

    /** How often one attempt runs while the database ends it for a conflict with another transaction. */
    private static final int MOST_RUNS = 10;

    /** How long after its timeout a run may keep its connection, as in a statement that the timeout has not reached. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    private final Database database;
    private final TransactionTracker transactions;
    private final DatabaseWatch watch;
    private final BeanFactory application;
    private final Counter skipped;

    InboxTransactions(
            Database database,
            TransactionTracker transactions,
            DatabaseWatch watch,
            BeanFactory application,
            Telemetry telemetry) {
        this.database = database;
        this.transactions = transactions;
        this.watch = watch;
        this.application = application;
        this.skipped = Counter.builder("waybill.database.repeats")
                .description("Repeats that waybill_inbox kept from a listener")
                .register(telemetry.meters());
    }

    @Override
    public Handler around(Handler handler, List<Method> listeners, Class<?> type) {
        PlatformTransactionManager manager =
                application.getBeanProvider(PlatformTransactionManager.class).getIfUnique();
        Require.that(
                manager != null,
                "waybill.queues[].transactional",
                "needs one transaction manager, or one that is @Primary");
        ListenerTransaction asked = ListenerTransaction.of(listeners, type, requireNonNull(manager), application);
        return new Handler() {
            @Override
            public boolean handle(Admission admission) throws Exception {
                AtomicBoolean committed = new AtomicBoolean();
                for (int run = 1; ; run++) {
                    try {
                        return handleOnce(admission, handler, asked, requireNonNull(manager), committed);
                    } catch (Exception thrown) {
                        if (run == MOST_RUNS || committed.get() || !Outages.isConflict(thrown)) {
                            throw Outages.isOne(thrown) ? away(Outages.describe(thrown)) : thrown;
                        }
                    }
                    // At random, or the same transactions would meet again. The timeout's interrupt ends this.
                    MILLISECONDS.sleep(ThreadLocalRandom.current().nextInt(1, 20 * run));
                }
            }

            @Override
            public boolean isReceiverAway() {
                return watch.outage() != null;
            }
        };
    }

    private boolean handleOnce(
            Admission admission,
            Handler handler,
            ListenerTransaction asked,
            PlatformTransactionManager manager,
            AtomicBoolean committed)
            throws Exception {
        String outage = watch.outage();
        if (outage != null) {
            throw ReceiverUnavailableException.unreachable("the database is away: " + outage);
        }
        Duration timeLeft = Deadline.timeLeft().orElseThrow();
        TransactionStatus transaction = manager.getTransaction(asked.within(timeLeft));
        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        try {
            Assert.state(
                    transactions.standing() == TransactionTracker.Standing.IN_OWN,
                    "the transaction manager began no transaction on the DataSource");
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                    // A callback of the listener's may still throw.
                    committed.set(status == STATUS_COMMITTED);
                }
            });
            Connection connection = DataSourceUtils.getConnection(database.source);
            ended.orTimeout(timeLeft.plus(GRACE).toMillis(), MILLISECONDS).exceptionallyAsync(overdue -> {
                Database.cancelAndAbort(connection);
                return false;
            });
            Note note =
                    new Note(new JdbcTemplate(database.source), connection, Dialect.of(connection), keyOf(admission));
            if (!note.make()) {
                skipped.increment();
                manager.rollback(transaction);
                return false;
            }
            try {
                handler.handle(admission);
            } catch (Exception | Error thrown) {
                if (asked.commitsAfter(thrown) && !transaction.isRollbackOnly()) {
                    // The attempt has failed all the same, and the next one must run.
                    note.takeBack();
                    manager.commit(transaction);
                }
                throw thrown;
            }
            note.verify();
            manager.commit(transaction);
            return true;
        } catch (Exception | Error thrown) {
            if (!transaction.isCompleted()) {
                rollBack(manager, transaction, thrown);
            }
            throw thrown;
        } finally {
            ended.complete(true);
        }
    }

    /** Without the stamp: a row that is forwarded again after waybill.retention gets a new one. Null for a message with no id. */
    private static @Nullable String keyOf(Admission admission) {
        QueuedMessage.Identity message = admission.delivery().identity();
        Stream<String> marks = Stream.of(Headers.SENT_AGAIN, Headers.TRIP)
                .map(admission.delivery().queued().message()::header)
                .filter(Objects::nonNull);
        return message.id().isEmpty()
                ? null
                : Digest.of(Stream.concat(Stream.of(message.queue(), message.id(), message.digest()), marks)
                        .toArray(String[]::new));
    }

    /** A message's row of {@code waybill_inbox}, in the listener's transaction. One with no key has none. */
    private record Note(
            JdbcTemplate jdbc,
            Connection connection,
            Dialect dialect,
            @Nullable String key) {

        /** False if the message has been handled already. */
        boolean make() {
            try {
                // In the callback, since Spring has given the statement the whole transaction's timeout by then.
                return key == null
                        || requireNonNull(jdbc.execute(
                                "insert into waybill_inbox (delivery) values (?)" + dialect.unlessPresent(),
                                (PreparedStatement insert) -> {
                                    insert.setQueryTimeout(SECONDS_TO_WAIT_FOR_ANOTHER_RUN);
                                    insert.setString(1, key);
                                    return insert.executeUpdate() == 1;
                                }));
            } catch (DuplicateKeyException handled) {
                return false;
            } catch (DataAccessException notTheMessagesFault) {
                // Such as a database that is read-only after a failover, or whose disk is full.
                Database.leaveIfReadOnly(connection, notTheMessagesFault);
                throw away(Outages.describe(notTheMessagesFault));
            }
        }

        void takeBack() {
            jdbc.update("delete from waybill_inbox where delivery = ?", key);
        }

        /**
         * After a failed statement that the listener has caught, the database may have ended the transaction, and the commit
         * would report nothing. PostgreSQL then fails any query. There it must not read the table, which at the serializable
         * level would conflict with the notes of all other messages.
         */
        void verify() {
            if (key == null || dialect == Dialect.POSTGRESQL) {
                jdbc.execute("select 1");
            } else {
                Assert.state(
                        !jdbc.queryForList("select 1 from waybill_inbox where delivery = ?", key)
                                .isEmpty(),
                        "the database rolled the transaction back, and the listener caught the error");
            }
        }
    }

    /** The listener's exception says more than that of a rollback on a broken connection. */
    private static void rollBack(PlatformTransactionManager manager, TransactionStatus transaction, Throwable cause) {
        try {
            manager.rollback(transaction);
        } catch (RuntimeException failed) {
            cause.addSuppressed(failed);
        }
    }

    private static ReceiverUnavailableException away(String why) {
        return new ReceiverUnavailableException("the database is away or busy: " + why, Duration.ZERO);
    }
}
