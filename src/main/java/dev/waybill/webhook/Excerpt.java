package dev.waybill.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;

/**
 * Reads the start of an answer's body: at most 4 KiB, for at most a second, and then hangs up. The
 * status does not wait for it.
 */
final class Excerpt implements HttpResponse.BodySubscriber<CompletableFuture<String>> {

    private final ByteBuffer read = ByteBuffer.allocate(4096);
    private final CompletableFuture<Boolean> reachedEnd = new CompletableFuture<>();

    @Override
    public CompletionStage<CompletableFuture<String>> getBody() {
        return CompletableFuture.completedFuture(
                reachedEnd.completeOnTimeout(false, 1, SECONDS).thenApply(whole -> text()));
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        reachedEnd.thenAccept(whole -> {
            if (!whole) {
                subscription.cancel();
            }
        });
        subscription.request(Long.MAX_VALUE);
    }

    @Override
    public void onNext(List<ByteBuffer> parts) {
        if (!append(parts)) {
            reachedEnd.complete(false);
        }
    }

    @Override
    public void onError(Throwable cutOff) {
        reachedEnd.complete(true);
    }

    @Override
    public void onComplete() {
        reachedEnd.complete(true);
    }

    private synchronized boolean append(List<ByteBuffer> parts) {
        for (ByteBuffer part : parts) {
            read.put(part.slice(part.position(), Math.min(part.remaining(), read.remaining())));
        }
        return read.hasRemaining();
    }

    private synchronized String text() {
        return UTF_8.decode(read.duplicate().flip()).toString();
    }
}
