package dev.waybill.database;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.config.Schedules;
import dev.waybill.config.Telemetry;
import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles;
import dev.waybill.database.Database.Session;
import dev.waybill.database.OutboxTable.SkippedRows;
import dev.waybill.message.Digest;
import dev.waybill.message.Limits;
import dev.waybill.message.Refusal;
import dev.waybill.outbox.Outbox;
import dev.waybill.redis.Store;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.scheduling.annotation.Scheduled;

/**
 * Moves committed rows into the outbox: read the oldest, have the outbox accept them, and only then delete them. If the
 * process dies between the last two, the next pass offers the same ids, which the outbox knows.
 */
final class Forwarder {

    /** How soon a row is seen that woke nobody, as one that another program has inserted. */
    private static final long POLL_MILLIS = 200;

    /** Well within the lock's time, with room for one more call of Redis. */
    private static final Duration LONGEST_PASS = Duration.ofSeconds(1);

    private enum Pass {
        EMPTIED,
        MORE,
        LOCK_TAKEN,
        BLOCKED
    }

    private final Database database;
    private final Schema schema;
    private final Store store;
    private final Troubles troubles;
    private final SkippedRows skipped;
    private final HeldRows held;
    private final RowMover mover;
    private final String owner = Digest.random();
    private final Semaphore commits = new Semaphore(0);
    private volatile @Nullable String obstacle;
    private long lockWaitMillis = 1;

    Forwarder(
            Database database,
            Schema schema,
            Store store,
            Outbox outbox,
            Limits limits,
            Telemetry telemetry,
            Troubles troubles) {
        this.database = database;
        this.schema = schema;
        this.store = store;
        this.troubles = troubles;
        this.skipped = new SkippedRows(troubles);
        this.held = new HeldRows(store, skipped, troubles);
        this.mover = new RowMover(outbox, held, limits, telemetry);
    }

    void wake() {
        if (commits.availablePermits() == 0) {
            commits.release();
        }
    }

    /** Why this instance's last pass left rows waiting, or null. */
    @Nullable
    String obstacle() {
        return obstacle;
    }

    /** The condition for the rows that it would take now. */
    String takes() {
        return OutboxTable.WAITING + skipped.exclusion();
    }

    @Scheduled(fixedDelay = 1, scheduler = Schedules.NAME)
    void forward() throws InterruptedException {
        commits.drainPermits();
        Pass pass = schema.isReady() ? tryPass() : Pass.BLOCKED;
        lockWaitMillis = pass == Pass.LOCK_TAKEN ? Math.min(2 * lockWaitMillis, POLL_MILLIS) : 1;
        switch (pass) {
            case EMPTIED -> commits.tryAcquire(POLL_MILLIS, MILLISECONDS);
            case LOCK_TAKEN -> MILLISECONDS.sleep(lockWaitMillis);
            case BLOCKED -> MILLISECONDS.sleep(2 * POLL_MILLIS);
            case MORE -> {}
        }
    }

    private Pass tryPass() {
        try {
            Pass pass = database.inOwnSession(this::passUnderLock);
            obstacle = pass == Pass.LOCK_TAKEN ? obstacle : null;
            return pass;
        } catch (RuntimeException | Error e) {
            String why = e instanceof Refusal refusal ? refusal.detail() : Outages.describe(e);
            troubles.note(Trouble.Level.DOWN.of(
                    Trouble.Subject.DATABASE,
                    "forwarding",
                    "Rows wait in waybill_outbox: " + why,
                    "Nothing is lost, and they go on by themselves once that is put right"));
            obstacle = why;
            return Pass.BLOCKED;
        }
    }

    private Pass passUnderLock(Session session) {
        skipped.review(session);
        OutboxTable table = new OutboxTable(session, skipped);
        boolean anyFreed = store.isAvailable() && held.anyFreed(session);
        if (!anyFreed && !table.hasWaiting()) {
            return Pass.EMPTIED;
        }
        if (!store.isAvailable()) {
            // Another instance may reach Redis, and must not find the lock taken.
            throw new Refusal(Refusal.Reason.UNAVAILABLE, "Redis is not available");
        }
        ForwarderLock lock = new ForwarderLock(session, owner);
        if (!lock.tryTake()) {
            return Pass.LOCK_TAKEN;
        }
        long deadline = System.nanoTime() + LONGEST_PASS.toNanos();
        try {
            held.release(session, lock::tryTake);
            do {
                if (!mover.moveOldest(table, lock::isSurelyHeld)) {
                    return anyFreed ? Pass.MORE : Pass.EMPTIED;
                }
            } while (System.nanoTime() - deadline < 0);
            return Pass.MORE;
        } finally {
            lock.release();
        }
    }

    /**
     * Lets one instance forward at a time. It is a row with an expiry, and no lock of a connection, which a frozen instance
     * would keep and a connection pooler would pass on. One that outlasts its lock only repeats ids that the outbox knows.
     */
    private record ForwarderLock(Session session, String owner, long askedAt) {

        private static final int SECONDS_HELD = 8;

        ForwarderLock(Session session, String owner) {
            this(session, owner, System.nanoTime());
        }

        /** For one that was taken. */
        boolean isSurelyHeld() {
            return System.nanoTime() - askedAt < SECONDS.toNanos(SECONDS_HELD - 1);
        }

        boolean tryTake() {
            Dialect dialect = session.dialect();
            String expiry = dialect.secondsFromNow(SECONDS_HELD);
            String take =
                    "update waybill_lock set owner = ?, expires_at = %s where name = 'forwarder' and (owner = '' or owner = ? or expires_at < %s)";
            if (session.update(take.formatted(expiry, dialect.now), owner, owner) == 1) {
                return true;
            }
            if (!session.texts("select owner from waybill_lock where name = 'forwarder'")
                    .isEmpty()) {
                return false;
            }
            try {
                return session.update(
                                "insert into waybill_lock (name, owner, expires_at) values ('forwarder', ?, %s)"
                                        .formatted(expiry),
                                owner)
                        == 1;
            } catch (DuplicateKeyException anotherWasFirst) {
                return false;
            }
        }

        void release() {
            session.update("update waybill_lock set owner = '' where name = 'forwarder' and owner = ?", owner);
        }
    }
}
