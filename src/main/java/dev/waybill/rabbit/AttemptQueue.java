package dev.waybill.rabbit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.message.Message;
import dev.waybill.message.Verdict;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One sender's attempts: those that wait, and those that are sent and have no verdict yet. Any thread may add one. */
final class AttemptQueue {
    private static final int MAX_GROUP = 200;

    private final BlockingDeque<PublishAttempt> waiting = new LinkedBlockingDeque<>();

    /** Oldest first. */
    private final Deque<PublishAttempt> sent = new ArrayDeque<>();

    private final Predicate<PublishAttempt> overdue;
    private int sweepAt = 4 * MAX_GROUP;

    AttemptQueue(Predicate<PublishAttempt> overdue) {
        this.overdue = overdue;
    }

    void add(PublishAttempt attempt) {
        waiting.add(attempt);
    }

    boolean awaitWork() throws InterruptedException {
        PublishAttempt first = waiting.poll(200, MILLISECONDS);
        if (first != null) {
            waiting.addFirst(first);
        }
        return first != null;
    }

    /** Takes what is to be sent next, after a short wait for it. An attempt with an obstacle gets that as its verdict. */
    List<PublishAttempt> nextGroup(Function<Message, @Nullable Verdict> obstacles) throws InterruptedException {
        List<PublishAttempt> group = new ArrayList<>();
        PublishAttempt next = waiting.poll(sent.isEmpty() ? 200 : 20, MILLISECONDS);
        while (next != null) {
            Verdict obstacle = obstacles.apply(next.message());
            if (obstacle != null) {
                next.end(obstacle);
            } else if (!sent.isEmpty() && (next.isSuspect() || sent.getLast().isSuspect())) {
                // A suspect has the channel to itself, so that a fault then is known to be its own.
                waiting.addFirst(next);
                LockSupport.parkNanos(200_000);
                break;
            } else {
                next.markSent();
                sent.add(next);
                group.add(next);
            }
            next = group.size() < MAX_GROUP ? waiting.poll() : null;
        }
        return group;
    }

    /** Forgets the attempts that have their verdict, and says whether one of the rest has waited too long for it. */
    boolean anyIsOverdue() {
        while (!sent.isEmpty() && sent.element().isEnded()) {
            sent.remove();
        }
        // Answered attempts behind an unanswered one must not pile up, with their bodies.
        if (sent.size() > sweepAt) {
            sent.removeIf(PublishAttempt::isEnded);
            sweepAt = sent.size() + 4 * MAX_GROUP;
        }
        return !sent.isEmpty() && overdue.test(sent.element());
    }

    /** For a channel that is given up. */
    List<PublishAttempt> takeUnanswered() {
        List<PublishAttempt> unanswered =
                sent.stream().filter(attempt -> !attempt.isEnded()).toList();
        sent.clear();
        return unanswered;
    }

    /** Has these sent again before all others, one at a time. */
    void retryAsSuspects(List<PublishAttempt> suspects) {
        for (int i = suspects.size() - 1; i >= 0; i--) {
            waiting.addFirst(suspects.get(i).asSuspect());
        }
    }

    void endAll(Verdict verdict) {
        List<PublishAttempt> all = new ArrayList<>(takeUnanswered());
        waiting.drainTo(all);
        all.forEach(attempt -> attempt.end(verdict));
    }

    /** One sending of a message on one channel. Sending it again makes a new attempt with the same verdict to give. */
    static final class PublishAttempt {

        private final Message message;
        private final CompletableFuture<Verdict> verdict;
        private final boolean suspect;
        private volatile @Nullable String returned;
        private long sentAt;

        PublishAttempt(Message message, CompletableFuture<Verdict> verdict, boolean suspect) {
            this.suspect = suspect;
            this.message = message;
            this.verdict = verdict;
        }

        Message message() {
            return message;
        }

        /** Whether it may be what spoilt a channel or a group before, and so is sent alone. */
        boolean isSuspect() {
            return suspect;
        }

        PublishAttempt asSuspect() {
            return new PublishAttempt(message, verdict, true);
        }

        void markSent() {
            sentAt = System.nanoTime();
        }

        long sentAt() {
            return sentAt;
        }

        void returned(int replyCode, String replyText) {
            returned = "%d %s: no queue is bound to exchange '%s' for routing key '%s'"
                    .formatted(replyCode, replyText, message.exchange(), message.routingKey());
        }

        /** The broker acks an unroutable message too, right after it has returned it. */
        void acked() {
            String why = returned;
            end(why == null ? Verdict.CONFIRMED : new Verdict(Verdict.Kind.UNROUTABLE, why));
        }

        void end(Verdict given) {
            verdict.complete(given);
        }

        boolean isEnded() {
            return verdict.isDone();
        }
    }
}
