package dev.waybill.outbox;

import dev.waybill.config.Telemetry;
import dev.waybill.message.Digest;
import dev.waybill.message.MessageCodec;
import dev.waybill.message.Submission;
import dev.waybill.topology.TopologySettings;
import dev.waybill.topology.TopologySettings.ExchangeSettings;
import io.micrometer.core.instrument.Counter;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Takes new messages: it stores each in Redis, and only then hands it to the {@link Relay}. Sending first would lose
 * whatever was in a socket's buffer at a crash, and waiting for the broker would take no message while that is away.
 */
public final class Outbox {

    /** Redis has the message, so its caller may be told so. */
    public sealed interface Acceptance {

        /**
         * Stored by this call.
         *
         * @param settled completes when this instance has recorded a verdict; never, if the message is left to the {@link Resender}
         * @param blockedBy the first message of its ordering key in the outbox, if it has to wait for that
         */
        record Stored(
                boolean scheduled,
                Instant acceptedAt,
                @Nullable Instant nextAttemptAt,
                CompletableFuture<?> settled,
                @Nullable String blockedBy)
                implements Acceptance {}

        /** Stored by an earlier call, with the same id and content. Nothing is sent again. */
        record Known() implements Acceptance {}
    }

    /** Where order by key plugs in. */
    public interface KeyedMessages {

        /** Stores those that have an ordering key, each behind its key's earlier ones, and returns the others. */
        List<OutboxStore.NewMessage> storeKeyed(List<OutboxStore.NewMessage> messages);
    }

    private final OutboxStore store;
    private final KeyedMessages order;
    private final Relay relay;
    private final Resender resender;
    private final List<String> exchanges;
    private final Counter accepted;

    Outbox(
            OutboxStore store,
            KeyedMessages order,
            Relay relay,
            Resender resender,
            TopologySettings topology,
            Telemetry telemetry) {
        this.store = store;
        this.order = order;
        this.relay = relay;
        this.resender = resender;
        this.exchanges =
                topology.exchanges().stream().map(ExchangeSettings::name).toList();
        this.accepted = Counter.builder("waybill.accepted")
                .description("Messages stored in the outbox")
                .register(telemetry.meters());
    }

    /** The exchanges that callers may publish to; the first is the default. */
    public List<String> exchanges() {
        return exchanges;
    }

    /** Gives each submission, in order, its acceptance or a {@link Refusal}. Each waits for Redis, and not for the broker. */
    public List<CompletableFuture<Acceptance>> accept(List<Submission> submissions) {
        List<OutboxStore.NewMessage> messages =
                submissions.stream().map(this::prepare).toList();
        // Set up first, so that each message is sent as soon as its receipt comes from Redis.
        List<CompletableFuture<Acceptance>> acceptances =
                messages.stream().map(this::sendOnceStored).toList();
        List<OutboxStore.NewMessage> withoutAKey = order.storeKeyed(messages);
        store.accept(withoutAKey);
        return acceptances;
    }

    /** If the relay could send it at once, it is stored with a lease for this instance, and its first attempt needs no read. */
    private OutboxStore.NewMessage prepare(Submission submission) {
        byte[] encoded = MessageCodec.encode(submission.message());
        boolean leased = submission.isImmediate() && relay.reserve(encoded.length);
        return new OutboxStore.NewMessage(
                submission,
                encoded,
                submission.message().contentDigest(),
                Digest.random(),
                leased,
                new CompletableFuture<>());
    }

    private CompletableFuture<Acceptance> sendOnceStored(OutboxStore.NewMessage message) {
        return message.receipt()
                .whenComplete((receipt, refusal) -> {
                    if (message.leased()
                            && (refusal != null
                                    || receipt.map(OutboxStore.Receipt::lease).isEmpty())) {
                        relay.cancelReservation(message.encoded().length);
                    }
                })
                .thenApply(receipt -> receipt.map(this::handToRelay).orElseGet(Acceptance.Known::new));
    }

    /** One with no lease, as while the broker is away, waits in Redis until the {@link Resender} claims it. */
    private Acceptance handToRelay(OutboxStore.Receipt receipt) {
        accepted.increment();
        OutboxStore.LeasedMessage leased = receipt.lease();
        if (leased == null) {
            return new Acceptance.Stored(
                    receipt.scheduled(),
                    receipt.acceptedAt(),
                    receipt.blockedBy() == null ? receipt.dueAt() : null,
                    new CompletableFuture<>(),
                    receipt.blockedBy());
        }
        CompletableFuture<?> settled = relay.send(leased);
        resender.followUp(leased, settled);
        return new Acceptance.Stored(false, receipt.acceptedAt(), null, settled, null);
    }
}
