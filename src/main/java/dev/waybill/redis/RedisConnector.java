package dev.waybill.redis;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles;
import dev.waybill.config.Troubles.TroubleSource;
import dev.waybill.message.Durations;
import dev.waybill.message.Refusal;
import dev.waybill.message.Text;
import dev.waybill.redis.RedisSession.FreeMemory;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.scheduling.support.TaskUtils;

/** Keeps a connection to Redis. A new one is used only after it has passed the {@link SafetyChecks}. */
final class RedisConnector implements SmartLifecycle, TroubleSource {

    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(2);
    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(30);
    private static final Logger log = LoggerFactory.getLogger(RedisConnector.class);

    /** {@code WAIT} blocks its connection, so replicated writes have their own. */
    record Sessions(RedisSession plain, RedisSession replicated) {}

    private final RedisServers servers;
    private final SafetyChecks checks;
    private final Troubles troubles;
    private final @Nullable Integer replicas;
    // Not @Scheduled: those methods stop during the shutdown, while verdicts must still be recorded.
    private volatile ScheduledExecutorService keeper = newKeeper();
    private final AtomicReference<@Nullable Sessions> current = new AtomicReference<>();

    private volatile @Nullable AbstractRedisClient client;
    private volatile String problem = "Waybill has not started yet";
    private volatile boolean unsafe;
    private volatile boolean running;
    private volatile boolean doubted;
    private long checkedAt;
    private long connectedAt;

    RedisConnector(RedisServers servers, SafetyChecks checks, StoreSettings settings, Troubles troubles) {
        this.troubles = troubles;
        this.servers = servers;
        this.checks = checks;
        this.replicas = settings.outbox().redisReplicas();
    }

    /** Null while Redis cannot be used. */
    @Nullable
    Sessions sessions() {
        return current.get();
    }

    /** Gives up the connection that a call has failed on, unless Redis itself gave the error. Returns what to throw. */
    Refusal failed(Sessions sessions, Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        if (cause instanceof Refusal || cause instanceof RedisCommandExecutionException) {
            doubted = true;
            noteFailure(describe(cause));
        } else {
            logIfOwnFault(cause);
            drop(sessions, describe(cause));
        }
        return cause instanceof Refusal refusal ? refusal : unavailable(describe(cause));
    }

    /** Why Redis cannot be used, or null when it can. */
    @Nullable
    String problem() {
        return current.get() == null ? problem : null;
    }

    /** It has the name of an outage, so that calls which fail around one are not logged by themselves. */
    void noteFailure(String why) {
        troubles.note(Trouble.Level.DOWN
                .of(
                        Trouble.Subject.REDIS_WRITES,
                        "Redis",
                        "Calls of Redis fail: " + Text.oneLine(why),
                        "Posts may get 503, and confirms and deliveries wait. Nothing is lost, and work resumes by itself once Redis can do it")
                .forEveryone());
    }

    @Override
    public List<Trouble> troubles() {
        String why = problem();
        if (why == null) {
            return List.of();
        }
        Trouble.Level level = running ? Trouble.Level.DOWN : Trouble.Level.CONNECTING;
        return List.of(level.of(
                        Trouble.Subject.REDIS,
                        unsafe ? "unsafe Redis" : "Redis",
                        "Redis cannot be used: " + why,
                        "Posts get 503 and deliveries wait until it can. Waybill reconnects by itself")
                .forEveryone());
    }

    @Override
    public void start() {
        client = servers.newClient();
        keeper = keeper.isShutdown() ? newKeeper() : keeper;
        running = true;
        SafetyChecks.Unsafe refusal = maintain();
        if (refusal != null) {
            stop();
            throw refusal;
        }
        // Without the handler, which logs it, one Error would end all further passes.
        keeper.scheduleWithFixedDelay(
                TaskUtils.decorateTaskWithErrorHandler(this::maintain, null, true), 200, 200, MILLISECONDS);
    }

    @Override
    public void stop() {
        running = false;
        keeper.shutdownNow();
        problem = "shutting down";
        Sessions last = current.getAndSet(null);
        if (last != null) {
            checks.namespace().release(last.plain());
        }
        Optional.ofNullable(client).ifPresent(AbstractRedisClient::shutdown);
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Starts before all that uses Redis, and stops after it. */
    @Override
    public int getPhase() {
        return 100;
    }

    private static ScheduledExecutorService newKeeper() {
        return Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("redis-link-"));
    }

    /** Connects if need be and repeats the checks, which also finds a Redis that has gone silent. */
    private SafetyChecks.@Nullable Unsafe maintain() {
        Sessions sessions = current.get();
        if (sessions != null
                && sessions.plain().nodes().isOpen()
                && System.nanoTime() - checkedAt < CHECK_INTERVAL.toNanos()) {
            return null;
        }
        boolean probeIsDue =
                checks.durability().needsNewConnections() && System.nanoTime() - connectedAt > PROBE_INTERVAL.toNanos();
        try {
            if (sessions == null || doubted || probeIsDue) {
                replace(sessions);
            } else {
                check(sessions, false);
            }
            return null;
        } catch (RuntimeException e) {
            logIfOwnFault(NestedExceptionUtils.getMostSpecificCause(e));
            unsafe = e instanceof SafetyChecks.Unsafe;
            if (sessions == null) {
                problem = describe(e);
            } else {
                drop(sessions, describe(e));
            }
            return e instanceof SafetyChecks.Unsafe refusal ? refusal : null;
        }
    }

    private void check(Sessions sessions, boolean unused) {
        String obstacle = checks.run(sessions, unused);
        if (obstacle != null) {
            noteFailure(obstacle);
        }
        unsafe = false;
        checkedAt = System.nanoTime();
    }

    /**
     * A node that lacks replicas or answers with errors may have been deposed, or have lost its slot, and it can take
     * long to find that out itself. A new connection asks who the master is. Calls under way finish on the old one.
     */
    private void replace(@Nullable Sessions old) {
        doubted = false;
        connectedAt = System.nanoTime();
        Sessions fresh;
        try {
            fresh = connect();
        } catch (RuntimeException e) {
            if (old == null || e instanceof SafetyChecks.Unsafe) {
                throw e;
            }
            // Redis may have no room for another client, while this one works.
            check(old, false);
            return;
        }
        if (!current.compareAndSet(old, fresh)) {
            close(fresh);
        } else if (old == null) {
            log.info("Connected to Redis");
        } else {
            keeper.schedule(() -> close(old), Store.TIMEOUT.toMillis(), MILLISECONDS);
        }
    }

    private Sessions connect() {
        RedisNodes first = new RedisNodes(requireNonNull(client), null);
        RedisSession plain = new RedisSession(first, null, new FreeMemory(first));
        Sessions sessions = new Sessions(plain, plain);
        try {
            if (replicas == null || replicas > 0) {
                RedisNodes second = new RedisNodes(requireNonNull(client), servers.sentinelMaster());
                sessions = new Sessions(
                        plain, new RedisSession(second, new ReplicaWait(second, replicas), new FreeMemory(second)));
                // Each connection asks who the master is, and in a failover they can get different answers. Only the
                // replicated one would notice an old master, by its missing replicas, so both must reach the same.
                if (!first.server().equals(second.server())) {
                    throw new Refusal(Refusal.Reason.UNAVAILABLE, "two servers answer as the master");
                }
            }
            check(sessions, true);
            return sessions;
        } catch (RuntimeException e) {
            close(sessions);
            throw e;
        }
    }

    private void drop(Sessions sessions, String why) {
        if (sessions.equals(current.get())) {
            problem = why;
        }
        if (current.compareAndSet(sessions, null)) {
            // Or an outage that is over within a moment would leave no trace.
            noteFailure(why);
            close(sessions);
        }
    }

    /** A fault of Waybill's own would otherwise pass for an outage, with no trace. */
    private void logIfOwnFault(Throwable cause) {
        boolean expected = cause instanceof RedisException
                || cause instanceof CancellationException
                || cause instanceof SafetyChecks.Unsafe
                || cause instanceof Refusal
                || !(cause instanceof RuntimeException || cause instanceof Error);
        if (!expected && running && !describe(cause).equals(problem)) {
            log.error("A call of Redis failed unexpectedly", cause);
        }
    }

    private static void close(Sessions sessions) {
        Stream.of(sessions.plain(), sessions.replicated())
                .distinct()
                .forEach(session -> session.nodes().close());
    }

    private static String describe(Throwable failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        return cause instanceof TimeoutException
                ? "no answer within " + Durations.format(Store.TIMEOUT)
                : requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
    }

    static Refusal unavailable(String why) {
        return new Refusal(Refusal.Reason.UNAVAILABLE, "Redis is not available (" + why + ")");
    }
}
