package dev.waybill.outbox;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.config.StageThreads;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.Verdict;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.beans.factory.ObjectProvider;

/**
 * Looks again at an unroutable message of an adopted application. Spring would have dropped it or given it to a return
 * callback, and applications rely on both, as when they announce something that nobody may listen to.
 */
public final class Returns {

    /** The application's return callbacks. */
    public interface Callbacks {
        /** False if there is none for this message. */
        boolean tell(Message returned);
    }

    private final ObjectProvider<Callbacks> callbacks;

    /** A callback is the application's code, and may wait. */
    private final Executor thread =
            new ThreadPoolExecutor(0, 1, 5, SECONDS, new LinkedBlockingQueue<>(), StageThreads.named("returns-"));

    Returns(ObjectProvider<Callbacks> callbacks) {
        this.callbacks = callbacks;
    }

    /** It stays unroutable, and so is resent and then parked, if its sender has asked to be told and cannot be. */
    CompletableFuture<Verdict> review(Message message, Verdict verdict) {
        if (verdict.kind() != Verdict.Kind.UNROUTABLE || message.header(Headers.SENDER) == null) {
            return CompletableFuture.completedFuture(verdict);
        }
        // The broker returns these although it delivers them: one for a delayed exchange, and a direct reply.
        if (message.header("x-delay") != null
                || (message.exchange().isEmpty() && message.routingKey().startsWith("amq.rabbitmq.reply-to"))) {
            return CompletableFuture.completedFuture(Verdict.CONFIRMED);
        }
        String wish = message.header(Headers.IF_UNROUTABLE);
        return CompletableFuture.supplyAsync(
                () -> "drop".equals(wish) || (wish != null && callbacks.stream().anyMatch(own -> own.tell(message)))
                        ? new Verdict(Verdict.Kind.RETURNED, verdict.detail())
                        : verdict,
                thread);
    }
}
