package dev.waybill.outbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.config.Telemetry;
import dev.waybill.message.Message;
import dev.waybill.message.Text;
import dev.waybill.message.Verdict;
import dev.waybill.rabbit.BrokerState;
import dev.waybill.rabbit.PublishSettings;
import dev.waybill.rabbit.RabbitPublisher;
import dev.waybill.redis.LeaseRenewer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/**
 * The one path from the outbox to the broker, for first attempts and resends alike: publish, then record the verdict. If
 * the process dies in between, the lease ends and the message is sent again, so a queue may get it twice.
 */
public final class Relay implements SmartLifecycle {

    /** What {@code confirm.lua} says of a message whose exchange was being bound anew, so that some queues may lack it. */
    private static final long MAYBE_HALF_BOUND = -2;

    /** Long enough not to churn a large backlog, and short enough to resume within 10 s. */
    private static final Duration HOLD = Duration.ofSeconds(3);

    private static final Executor AFTER_A_PAUSE = CompletableFuture.delayedExecutor(100, MILLISECONDS, Runnable::run);
    private static final Logger log = LoggerFactory.getLogger(Relay.class);

    private final RabbitPublisher publisher;
    private final OutboxStore store;
    private final Returns returns;
    private final Resender.Cap cap;
    private final VerdictMeters meters;
    private final InFlightLimit inFlight = new InFlightLimit();
    private volatile boolean running;

    Relay(
            RabbitPublisher publisher,
            OutboxStore store,
            Returns returns,
            PublishSettings settings,
            Telemetry telemetry) {
        this.returns = returns;
        this.publisher = publisher;
        this.store = store;
        this.cap = new Resender.Cap(settings.maxAttempts(), settings.backoff(), settings.maxBackoff());
        this.meters = new VerdictMeters(telemetry);
    }

    /** Sends a message for which there is a reservation. The future completes when Redis has the verdict. */
    CompletableFuture<?> send(OutboxStore.LeasedMessage message) {
        LeaseRenewer.Lease lease = store.keepLease(message);
        CompletableFuture<Boolean> recorded = new CompletableFuture<>();
        publish(message)
                .thenAccept(verdict -> {
                    meters.count(verdict);
                    recordUntilRedisAnswers(message, verdict, recorded);
                })
                .exceptionally(unexpected -> {
                    log.error(
                            "Message {} has no recorded verdict, and is sent again when its lease ends",
                            message.id(),
                            unexpected);
                    recorded.complete(false);
                    return null;
                });
        return recorded.whenComplete((done, never) -> {
            lease.end();
            inFlight.remove(message.stored().length);
        });
    }

    CompletableFuture<?> resend(OutboxStore.LeasedMessage message) {
        inFlight.add(message.stored().length);
        return send(message);
    }

    private CompletableFuture<Verdict> publish(OutboxStore.LeasedMessage leased) {
        try {
            Message message = leased.message();
            return meters.observe(message, publisher::publish).thenCompose(verdict -> returns.review(message, verdict));
        } catch (RuntimeException | Error e) {
            log.error("Message {} could not be prepared for sending, and spends an attempt", leased.id(), e);
            return CompletableFuture.completedFuture(
                    new Verdict(Verdict.Kind.REFUSED, "the stored message is missing or cannot be read: " + e));
        }
    }

    CompletableFuture<?> record(OutboxStore.LeasedMessage message, Verdict verdict) {
        return switch (verdict.kind()) {
            case CONFIRMED -> confirm(message);
            // The broker is there, and has not taken this message.
            case UNROUTABLE, NACKED, REFUSED, TIMEOUT -> spendAnAttempt(message, verdict);
            case RETURNED -> store.returned(message, verdict.failure());
            // These are not the message's fault.
            case OUTAGE -> store.release(message, Duration.ZERO, "");
            case HELD -> store.release(message, HOLD, Text.oneLine(verdict.detail()));
        };
    }

    private CompletableFuture<?> confirm(OutboxStore.LeasedMessage message) {
        return store.confirm(message).thenCompose(millis -> {
            meters.confirmedAfter(millis);
            return millis == MAYBE_HALF_BOUND
                    ? store.release(message, HOLD, "its exchange is being declared anew")
                            .thenApply(released -> millis)
                    : CompletableFuture.completedFuture(millis);
        });
    }

    private CompletableFuture<?> spendAnAttempt(OutboxStore.LeasedMessage message, Verdict verdict) {
        return store.fail(
                        message,
                        verdict.failure(),
                        cap.backoffAfter(message.attempts() + 1, ThreadLocalRandom.current()))
                .thenAccept(parked -> {
                    if (parked) {
                        log.warn(
                                "Parked message {} as {}; it stays in the outbox until it is replayed or discarded",
                                message.id(),
                                verdict.kind().code());
                    }
                });
    }

    /** Forgetting a confirm while Redis is away would send the message twice. */
    private void recordUntilRedisAnswers(
            OutboxStore.LeasedMessage message, Verdict verdict, CompletableFuture<Boolean> recorded) {
        record(message, verdict).whenComplete((done, unavailable) -> {
            if (unavailable != null && running) {
                AFTER_A_PAUSE.execute(() -> recordUntilRedisAnswers(message, verdict, recorded));
            } else {
                recorded.complete(unavailable == null);
            }
        });
    }

    /** Takes room for a message that is about to be stored, if it could be sent at once. */
    boolean reserve(int size) {
        return running && publisher.isReady() && inFlight.tryAdd(size);
    }

    void cancelReservation(int size) {
        inFlight.remove(size);
    }

    /** False while the broker is away, or too much is under way. */
    boolean awaitRoom(int messages, long bytes) throws InterruptedException {
        return running && publisher.isReady() && inFlight.awaitRoom(messages, bytes, Duration.ofMillis(200));
    }

    /** How many messages this instance is sending. */
    public int inFlight() {
        return inFlight.size();
    }

    @Override
    public void start() {
        publisher.reopen();
        running = true;
    }

    /** Gives confirms a few seconds, and then the remaining leases back. */
    @Override
    public void stop() {
        running = false;
        try {
            if (publisher.state() == BrokerState.CONNECTED) {
                inFlight.awaitEmpty(Duration.ofSeconds(5));
            }
            publisher.destroy();
            inFlight.awaitEmpty(Duration.ofSeconds(3));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Stops after the web server and the consumers, which publish too, and before Redis. */
    @Override
    public int getPhase() {
        return 200;
    }
}
