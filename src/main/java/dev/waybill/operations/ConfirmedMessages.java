package dev.waybill.operations;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.inbox.QueuedMessage;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.Refusal;
import dev.waybill.message.Text;
import dev.waybill.message.Verdict;
import dev.waybill.operations.BulkJobs.BulkAction;
import dev.waybill.operations.BulkJobs.ReplaySource;
import dev.waybill.outbox.Unsent;
import dev.waybill.rabbit.RabbitPublisher;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Store;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Sends a confirmed message that is kept for {@code payload-retention} again, to one queue and past its repeat filter. */
record ConfirmedMessages(Unsent outbox, Store store, RabbitPublisher publisher, TopologySettings settings) {

    /** Refuses a job whose source and queue do not go together. */
    void check(BulkJobs.Wanted wanted) {
        String name = wanted.toQueue();
        if (wanted.source() != ReplaySource.CONFIRMED) {
            if (name != null || wanted.repeatEffects()) {
                throw Refusal.invalid("toQueue and repeatEffects are only for the source confirmed");
            }
            return;
        }
        if (wanted.action() == BulkAction.DISCARD) {
            throw Refusal.invalid("source must be one of parked, dead-letters");
        }
        if (name == null) {
            throw Refusal.invalid("toQueue is missing; confirmed messages are sent again to one queue, which it names");
        }
        if (!wanted.selection().scope().hasQueue(name)) {
            throw new Refusal(Refusal.Reason.FORBIDDEN, "toQueue must be one of this token's queues");
        }
        QueueSettings queue = settings.queue(name)
                .orElseThrow(() ->
                        Refusal.invalid("toQueue must be one of waybill.queues, which has no " + Text.oneLine(name)));
        if (queue.transactional() && !wanted.repeatEffects()) {
            throw Refusal.invalid(
                    "the queue %s is transactional, and its listener would have its effects a second time; if that is meant, set repeatEffects to true"
                            .formatted(name));
        }
        if (outbox.payloadRetention().isZero()) {
            throw Refusal.invalid("no confirmed message is kept, since waybill.payload-retention is 0s");
        }
    }

    /** It has been given to the publisher on return, so messages go in the order of the calls. */
    CompletableFuture<?> sendAgain(String id, String queue, String job) {
        Optional<Message> kept = outbox.message(id);
        Fields record = Refusal.await(store.record(id));
        // The mended copy of a dead letter is for its own queue alone.
        if (kept.isEmpty()
                || record.isEmpty()
                || !requireNonNullElse(record.optional("onlyQueue"), queue).equals(queue)) {
            return CompletableFuture.failedFuture(Unsent.unknown(id));
        }
        if (!publisher.isReady()) {
            return CompletableFuture.failedFuture(new Refusal(
                    Refusal.Reason.UNAVAILABLE,
                    "RabbitMQ is " + publisher.state().label()));
        }
        // The job's stamp makes it new to the repeat filter, and the same if this step is taken twice.
        Message original = QueuedMessage.arrived(kept.get().routingKey(), kept.get())
                .message()
                .stamped(job, record.time("accepted"))
                .withHeaders(Map.of(Headers.SENT_AGAIN, job));
        return publisher
                .publish(new QueuedMessage(queue, original, false, 0, 0).copyFor(queue, 0, 0))
                .thenAccept(verdict -> {
                    if (!verdict.isConfirmed()) {
                        boolean passes = !verdict.spendsAttempt() || verdict.kind() == Verdict.Kind.TIMEOUT;
                        throw new Refusal(
                                passes ? Refusal.Reason.UNAVAILABLE : Refusal.Reason.NOT_TAKEN,
                                "queue '%s' did not take the message (%s)".formatted(queue, verdict.detail()));
                    }
                });
    }
}
