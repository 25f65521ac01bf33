package dev.waybill.deadletter;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.inbox.QueuedMessage;
import dev.waybill.message.Digest;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.Refusal;
import dev.waybill.message.Verdict;
import dev.waybill.rabbit.RabbitPublisher;
import dev.waybill.redis.GroupCommit;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;

/**
 * Sends a dead letter back to the one queue that failed, with a fresh budget: claim it, publish it,
 * and remove it on the confirm. If the process dies before that, the claim lapses and the letter stays.
 */
public final class DeadLetterReplay {

    private static final Duration CLAIM_TIME = Duration.ofSeconds(10);

    private final DeadLetters letters;
    private final RabbitPublisher publisher;
    private final Runs runs;
    private final Partitions partitions;
    private final GroupCommit claims;
    private final GroupCommit ends;

    DeadLetterReplay(DeadLetters letters, RabbitPublisher publisher, Runs runs, Store store) {
        this.runs = runs;
        this.partitions = store.partitions();
        this.letters = letters;
        this.publisher = publisher;
        this.claims = store.group(Script.named("deadletter/claim"), CLAIM_TIME.toMillis());
        this.ends = store.group(Script.named("deadletter/replayed"));
    }

    /** Completes when the queue has the message, or fails with a {@link Refusal}. The job is a bulk replay's id, or empty. */
    public CompletableFuture<DeadLetter> replay(String key, String job) {
        int partition = letters.partitionOf(key);
        if (!publisher.isReady()) {
            return CompletableFuture.failedFuture(
                    unavailable("it is " + publisher.state().label()));
        }
        String owner = Digest.random();
        return claims.submit(partition, key, owner, job).thenCompose(claim -> {
            DeadLetters.check(key, claim.get(0));
            Fields fields = claim.get(1).fields();
            DeadLetter letter = DeadLetter.of(key, fields);
            if (claim.get(0).text().equals("replayed")) {
                // It had kept its place in its ordering key's line.
                return CompletableFuture.completedFuture(letter);
            }
            Message copy =
                    copyOf(letter, DeadLetters.messageOf(fields, claim.get(2).bytes()), fields.number("generation"));
            QueuedMessage arriving = QueuedMessage.arrived(letter.queue(), copy);
            QueuedMessage.Identity run = arriving.id() == null ? arriving.identity() : null;
            return (run == null
                            ? publisher.publish(copy)
                            : runs.announce(run, job).thenCompose(announced -> publisher.publish(copy)))
                    .thenCompose(verdict -> ends.submit(
                                    partition,
                                    key,
                                    owner,
                                    verdict.isConfirmed() ? 1 : 0,
                                    run == null ? "" : run.partition(partitions),
                                    run == null ? "" : run.fingerprint())
                            .thenApply(ended -> {
                                check(letter, verdict);
                                return letter;
                            }))
                    .orTimeout(CLAIM_TIME.toMillis(), MILLISECONDS)
                    .exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                            failure instanceof TimeoutException ? unavailable("no confirm yet") : failure));
        });
    }

    private static Message copyOf(DeadLetter letter, Message message, long generation) {
        QueuedMessage queued = new QueuedMessage(letter.queue(), message, true, 0, generation);
        Message copy = queued.copyFor(letter.queue(), 0, generation);
        // Messages with no id share a record by their bytes. A stamp gives this one its own.
        return queued.id() == null
                ? copy.withHeaders(Map.of(Headers.STAMP, Digest.random(), Headers.FOREIGN, true))
                : copy;
    }

    private static void check(DeadLetter letter, Verdict verdict) {
        if (verdict.isConfirmed()) {
            return;
        }
        if (!verdict.spendsAttempt() || verdict.kind() == Verdict.Kind.TIMEOUT) {
            throw unavailable(verdict.detail());
        }
        throw new Refusal(
                Refusal.Reason.NOT_TAKEN,
                "queue '%s' did not take the message (%s); the dead letter is kept"
                        .formatted(letter.queue(), verdict.detail()));
    }

    private static Refusal unavailable(String why) {
        return new Refusal(
                Refusal.Reason.UNAVAILABLE, "RabbitMQ is not available (" + why + "); the dead letter is kept");
    }
}
