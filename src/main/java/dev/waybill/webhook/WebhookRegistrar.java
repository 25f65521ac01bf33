package dev.waybill.webhook;

import dev.waybill.config.Telemetry;
import dev.waybill.inbox.Consumers;
import dev.waybill.inbox.Handler;
import dev.waybill.inbox.Handler.NotTried;
import dev.waybill.inbox.Handler.Traced;
import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.inbox.Pauses;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.inbox.ReceiverUnavailableException;
import dev.waybill.message.Refusal;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import dev.waybill.webhook.WebhookClient.WebhookAnswer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;

/** Starts a consumer for each queue that has a webhook. */
final class WebhookRegistrar {

    WebhookRegistrar(
            TopologySettings settings, Consumers consumers, Pauses pauses, SslBundles bundles, Telemetry telemetry) {
        for (QueueSettings queue : settings.queues()) {
            QueueSettings.Webhook webhook = queue.webhook();
            if (webhook != null) {
                WebhookTarget target = WebhookTarget.of("waybill.queues[" + queue.name() + "].webhook", webhook);
                SslBundle tls = webhook.sslBundle() == null ? null : bundles.getBundle(webhook.sslBundle());
                WebhookListener listener = new WebhookListener(
                        new WebhookRequests(target, telemetry.currentTrace()),
                        new WebhookClient(queue, tls, target.redaction()),
                        webhook.awayStatuses(),
                        target.redaction(),
                        new GoneRule(() -> pause(queue.name(), pauses), System::nanoTime));
                consumers.add(queue, Handler.observed(queue.name(), telemetry, listener::call));
            }
        }
    }

    private static void pause(String queue, Pauses pauses) {
        try {
            pauses.pauseBecause(queue, "its webhook answered 410 Gone");

        } catch (Refusal redisIsAway) {
            // No handler starts meanwhile, and the next 410 tries again.
        }
    }

    /** POSTs each message and turns the status of the answer into an outcome, as any listener does: by returning or throwing. */
    private record WebhookListener(
            WebhookRequests requests,
            WebhookClient client,
            List<Integer> awayStatuses,
            Redaction redaction,
            GoneRule gone) {

        private static final Set<Integer> NEVER_ACCEPTABLE = Set.of(400, 413, 415, 422);
        private static final int GONE = 410;

        void call(Admission admission) {
            gone.requireNotQuiet();
            QueuedMessage.Identity identity = admission.delivery().identity();
            WebhookAnswer answer = client.call(requests.of(
                    admission.delivery().queued().message(), identity, String.valueOf(admission.attempts() + 1)));
            if (answer.status() / 100 == 2) {
                gone.succeeded();
                return;
            }
            String detail =
                    ("the webhook answered " + answer.status() + " " + redaction.from(answer.excerpt())).strip();
            throw new WebhookFailure(detail, answer.trace(redaction), meaningOf(answer, detail, identity));
        }

        /** Null for a failed attempt. */
        private @Nullable RuntimeException meaningOf(
                WebhookAnswer answer, String detail, QueuedMessage.Identity message) {
            // An outage goes to the log and to every viewer, so without the body, which may quote the payload.
            String status = "the webhook answered " + answer.status();
            if (awayStatuses.contains(answer.status())) {
                return new ReceiverUnavailableException(status, answer.retryAfter());
            }
            if (answer.status() == GONE && gone.gone(message.fingerprint())) {
                return ReceiverUnavailableException.unreachable(status);
            }
            return NEVER_ACCEPTABLE.contains(answer.status()) ? new AmqpRejectAndDontRequeueException(detail) : null;
        }

        /** An answer that is no success. It is shown without the name of a class, and its cause says what it means. */
        private static final class WebhookFailure extends RuntimeException implements Traced {
            private static final long serialVersionUID = 1L;

            private final String trace;

            WebhookFailure(String detail, String trace, @Nullable RuntimeException meaning) {
                super(detail, meaning, false, false);
                this.trace = trace;
            }

            @Override
            public String trace() {
                return trace;
            }

            @Override
            @SuppressWarnings("OverrideThrowableToString") // this text is what the waybill shows
            public String toString() {
                return String.valueOf(getMessage());
            }
        }
    }

    /**
     * What follows a 410, by which a receiver says that it wants no more calls: the queue is paused, and the message waits. A
     * receiver may also mean only this message, so one that gets a 410 again after the resume spends an attempt.
     */
    private static final class GoneRule {
        /** No call is made for this long, which is how long the pause takes to stop the handlers. */
        private static final Duration QUIET = Duration.ofSeconds(1);

        private static final int MOST_REMEMBERED = 1000;

        private final Runnable pause;
        private final LongSupplier clock;

        /** By fingerprint, how many calls had succeeded at its last 410. */
        private final Map<String, Long> refused = new LinkedHashMap<>();

        private long successes;
        private long quietUntil;

        GoneRule(Runnable pause, LongSupplier clock) {
            this.pause = pause;
            this.clock = clock;
            this.quietUntil = clock.getAsLong();
        }

        synchronized void requireNotQuiet() {
            long left = quietUntil - clock.getAsLong();
            if (left > 0) {
                throw new NotTried(Duration.ofNanos(left));
            }
        }

        synchronized void succeeded() {
            successes++;
        }

        /** Pauses the queue, unless others have succeeded since this message's last 410. Says whether this is its first. */
        boolean gone(String message) {
            Long before;
            boolean othersPass;
            synchronized (this) {
                before = refused.put(message, successes);
                if (refused.size() > MOST_REMEMBERED) {
                    refused.remove(refused.keySet().iterator().next());
                }
                othersPass = before != null && successes > before;
                if (othersPass) {
                    // It stays the one at fault through its further attempts.
                    refused.put(message, before);
                } else {
                    quietUntil = clock.getAsLong() + QUIET.toNanos();
                }
            }
            if (!othersPass) {
                pause.run();
            }
            return before == null;
        }
    }
}
