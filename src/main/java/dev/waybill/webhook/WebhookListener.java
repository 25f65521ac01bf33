package dev.waybill.webhook;

import dev.waybill.inbox.ListenerView;
import dev.waybill.inbox.ReceiverUnavailableException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLHandshakeException;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.core.MessageListener;

/**
 * POSTs each message and turns the answer into an outcome. The inbox bounds a call as it does any
 * handler: at {@code handler-timeout} it interrupts the thread, which cancels the request.
 */
final class WebhookListener implements MessageListener {

    private static final Set<Integer> NEVER_ACCEPTABLE = Set.of(400, 413, 415, 422);
    private static final Set<Integer> BUSY = Set.of(429, 502, 503, 504);

    private final WebhookRequests requests;
    private final HttpClient client;

    WebhookListener(WebhookRequests requests, Duration handlerTimeout) {
        this.requests = requests;
        this.client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(HttpClient.Redirect.NEVER)
                // Within the handler's time, so that a host that is gone counts as an outage and not as a timeout.
                .connectTimeout(Duration.ofMillis(Math.min(4000, handlerTimeout.toMillis() / 2)))
                .build();
    }

    @Override
    public void onMessage(org.springframework.amqp.core.Message view) {
        String attempt = String.valueOf(view.getMessageProperties().getHeaders().get(ListenerView.ATTEMPT));
        HttpResponse<CompletableFuture<String>> answer =
                call(requests.of(ListenerView.queued(view).message(), ListenerView.identity(view), attempt));
        int status = answer.statusCode();
        if (status / 100 == 2) {
            return;
        }
        String detail = ("the webhook answered " + status + " " + answer.body().join()).strip();
        if (NEVER_ACCEPTABLE.contains(status)) {
            throw new AmqpRejectAndDontRequeueException(detail);
        }
        if (BUSY.contains(status)) {
            throw new ReceiverUnavailableException(detail, retryAfter(answer));
        }
        throw new WebhookFailure(detail);
    }

    private HttpResponse<CompletableFuture<String>> call(HttpRequest request) {
        try {
            return client.send(request, head -> new Excerpt());
        } catch (ConnectException | HttpConnectTimeoutException | SSLHandshakeException e) {
            throw new ReceiverUnavailableException("no connection to the webhook: " + e, Duration.ZERO);
        } catch (IOException | InterruptedException e) {
            throw new WebhookFailure("the webhook gave no answer: " + e);
        }
    }

    /** The header has seconds or a date. */
    private static Duration retryAfter(HttpResponse<?> answer) {
        String value = answer.headers().firstValue("Retry-After").orElse("0").strip();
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

    /** A failed attempt, shown without the name of a class. */
    private static final class WebhookFailure extends RuntimeException {

        private static final long serialVersionUID = 1L;

        WebhookFailure(String detail) {
            super(detail, null, false, false);
        }

        @Override
        @SuppressWarnings("OverrideThrowableToString") // this text is what the waybill shows
        public String toString() {
            return String.valueOf(getMessage());
        }
    }
}
