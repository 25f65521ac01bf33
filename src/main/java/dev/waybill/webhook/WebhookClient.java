package dev.waybill.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.waybill.inbox.ReceiverUnavailableException;
import dev.waybill.message.Durations;
import dev.waybill.message.Text;
import dev.waybill.topology.QueueSettings;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.X509TrustManager;
import okhttp3.Call;
import okhttp3.Connection;
import okhttp3.ConnectionPool;
import okhttp3.EventListener;
import okhttp3.Headers;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okio.BufferedSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;

/** Makes one HTTP call for one attempt. Only the status line counts: whatever goes wrong after it changes nothing. */
final class WebhookClient {
    static final int EXCERPT_BYTES = 4096;
    private static final Duration EXCERPT_TIME = Duration.ofMillis(250);

    private final OkHttpClient client;
    private final Duration connectTimeout;
    private final Redaction redaction;

    WebhookClient(QueueSettings queue, @Nullable SslBundle tls, Redaction redaction) {
        this.redaction = redaction;
        // Within the handler's time, so that a host that is gone counts as an outage and not as a timeout.
        this.connectTimeout =
                Duration.ofMillis(Math.min(4000, queue.handlerTimeout().toMillis() / 2));
        OkHttpClient.Builder builder = new OkHttpClient.Builder();
        if (tls != null) {
            builder.sslSocketFactory(tls.createSslContext().getSocketFactory(), (X509TrustManager)
                    tls.getManagers().getTrustManagers()[0]);
        }
        this.client = builder.connectionPool(new ConnectionPool(queue.concurrency(), 1, TimeUnit.MINUTES))
                .readTimeout(Duration.ZERO)
                .writeTimeout(Duration.ZERO)
                // An interrupt does not end a read. This does, just after the timeout has been given its outcome.
                .callTimeout(queue.handlerTimeout().plusMillis(250))
                .addNetworkInterceptor(WebhookClient::exchange)
                .eventListenerFactory(call -> progressOf(call.request()))
                .build();
    }

    /** Throws a {@link ReceiverUnavailableException} if no status line came. */
    WebhookAnswer call(Request.Builder request) {
        Progress progress = new Progress();
        Call call = client.newCall(request.tag(Progress.class, progress).build());
        // One limit for the TCP connection and the TLS handshake together.
        progress.connected.orTimeout(connectTimeout.toMillis(), MILLISECONDS).whenComplete((connected, tooLate) -> {
            if (tooLate != null) {
                call.cancel();
            }
        });
        try {
            call.execute().close();
        } catch (IOException e) {
            if (progress.answer == null) {
                throw noAnswer(progress, e);
            }
        } finally {
            progress.connected.complete(false);
        }
        return requireNonNull(progress.answer);
    }

    private ReceiverUnavailableException noAnswer(Progress progress, IOException cause) {
        if (progress.connected.isCompletedExceptionally()) {
            return ReceiverUnavailableException.unreachable(
                    "no connection to the webhook within " + Durations.format(connectTimeout));
        }
        return progress.connected.isDone() && !(cause instanceof ConnectException)
                ? new ReceiverUnavailableException(
                        "the webhook's connection ended with no answer: " + redaction.from(cause.toString()),
                        Duration.ZERO)
                : ReceiverUnavailableException.unreachable(
                        "no connection to the webhook: " + redaction.from(cause.toString()));
    }

    /** Reads the excerpt, and shows the client a plain success, so that it follows no redirect and repeats no 408 or 503. */
    private static Response exchange(Interceptor.Chain chain) throws IOException {
        Response response = chain.proceed(chain.request());
        if (!response.isSuccessful()) {
            progressOf(chain.request()).answer = new WebhookAnswer(
                    response.code(), response.headers(), excerpt(response.body().source()));
        }
        return response.newBuilder().code(200).build();
    }

    private static String excerpt(BufferedSource body) {
        try {
            body.timeout().deadline(EXCERPT_TIME.toMillis(), MILLISECONDS);
            body.request(EXCERPT_BYTES);
        } catch (IOException slowOrCutOff) {
            // What has come so far will do.
        }
        return body.getBuffer()
                .snapshot((int) Math.min(body.getBuffer().size(), EXCERPT_BYTES))
                .utf8();
    }

    private static Progress progressOf(Request request) {
        return requireNonNull(request.tag(Progress.class));
    }

    /** How far one call has got. */
    private static final class Progress extends EventListener {
        private final CompletableFuture<Boolean> connected = new CompletableFuture<>();
        private volatile @Nullable WebhookAnswer answer;

        @Override
        public void connectionAcquired(Call call, Connection connection) {
            connected.complete(true);
        }

        /** The client refuses some answers after this, such as a 204 with a body. */
        @Override
        public void responseHeadersEnd(Call call, Response response) {
            answer = new WebhookAnswer(response.code(), response.headers(), "");
        }
    }

    /**
     * What a receiver has answered.
     *
     * @param excerpt the start of the body, for the waybill; empty after a 2xx
     */
    record WebhookAnswer(int status, Headers headers, String excerpt) {

        /** As it came, for a dead letter. The client's own text of the headers hides cookies and credentials. */
        String trace(Redaction redaction) {
            String cut = excerpt.getBytes(UTF_8).length >= WebhookClient.EXCERPT_BYTES ? "\n… cut" : "";
            return "HTTP %d\n%s\n%s%s"
                    .formatted(
                            status, Text.cut(redaction.from(headers.toString()), 4096), redaction.from(excerpt), cut);
        }

        /** The header has seconds or a date. One that has neither asks for nothing. */
        Duration retryAfter() {
            String value = requireNonNullElse(headers.get("Retry-After"), "0").strip();
            try {
                return value.matches("\\d{1,18}")
                        ? Duration.ofSeconds(Long.parseLong(value))
                        : Duration.between(
                                Instant.now(),
                                ZonedDateTime.parse(value, DateTimeFormatter.RFC_1123_DATE_TIME)
                                        .toInstant());
            } catch (DateTimeParseException e) {
                return Duration.ZERO;
            }
        }
    }
}
