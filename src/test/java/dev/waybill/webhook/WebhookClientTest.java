package dev.waybill.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.inbox.ReceiverUnavailableException;
import dev.waybill.servers.Unchecked;
import dev.waybill.topology.QueueEntry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Answers as sloppy servers give them, each from a bare socket that then closes. */
class WebhookClientTest {
    @AutoClose
    private final ServerSocket server = Unchecked.call(() -> new ServerSocket(0, 10, InetAddress.getLoopbackAddress()));

    private final AtomicInteger calls = new AtomicInteger();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            200 | HTTP/1.0 200 OK~~done
            200 | HTTP/1.0 200 OK~Content-Length: 0~~
            200 | HTTP/1.1 200^Content-Length: 0^^
            200 | HTTP/1.1 200 OK~no colon here~Bad Name: 1~~
            200 | HTTP/1.1 200 OK~Content-Length: many~~
            200 | HTTP/1.1 200 OK~Content-Length: 100~~cut off
            204 | HTTP/1.1 204 No Content~Content-Length: 4~~body
            201 | HTTP/1.1 100 Continue~~HTTP/1.1 201 Created~Content-Length: 0~~
            202 | HTTP/1.1 103 Early Hints~Link: </a>~~HTTP/1.1 202 Accepted~Content-Length: 0~~
            500 | HTTP/1.1 500 Oops~Transfer-Encoding: chunked~~not a chunk
            500 | HTTP/1.1 500 Oops~Content-Encoding: gzip~Content-Length: 3~~abc
            307 | HTTP/1.1 307 Moved~Location: /elsewhere~Content-Length: 0~~
            407 | HTTP/1.1 407 Proxy~Content-Length: 0~~
            408 | HTTP/1.1 408 Timeout~Content-Length: 0~~
            503 | HTTP/1.1 503 Busy~Retry-After: 0~Content-Length: 0~~
            """)
    void theStatusLineDecidesAndEachAttemptIsOneCall(int status, String answer) {
        serve(answer.replace("~", "\r\n").replace("^", "\n"), true);
        WebhookClient client = client(ofSeconds(60));

        // Twice, for a connection that the server has closed without saying so.
        assertThat(client.call(post("http", 1)).status()).isEqualTo(status);
        assertThat(client.call(post("http", 1)).status()).isEqualTo(status);
        assertThat(calls).hasValue(2);
    }

    @Test
    void anAnswerThatComesBeforeTheBodyIsReadCounts() {
        serve("HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n", false);

        assertThat(client(ofSeconds(60)).call(post("http", 30 << 20)).status()).isEqualTo(413);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "SSH-2.0-OpenSSH\r\n", "HTTP/1.1 2"})
    void aConnectionThatEndsWithNoStatusLineIsAnOutageAnswer(String answer) {
        serve(answer, true);

        assertThatThrownBy(() -> client(ofSeconds(60)).call(post("http", 1)))
                .isInstanceOfSatisfying(
                        ReceiverUnavailableException.class,
                        outage -> assertThat(outage.wasReached()).isTrue());
    }

    @Test
    void aHandshakeThatStallsAndAClosedPortAreUnreachable() throws IOException {
        Request.Builder refused = post("http", 1);
        assertThatThrownBy(() -> client(ofSeconds(1)).call(post("https", 1)))
                .isInstanceOfSatisfying(
                        ReceiverUnavailableException.class,
                        outage -> assertThat(outage.wasReached()).isFalse());
        server.close();
        assertThatThrownBy(() -> client(ofSeconds(60)).call(refused))
                .isInstanceOfSatisfying(
                        ReceiverUnavailableException.class,
                        outage -> assertThat(outage.wasReached()).isFalse());
    }

    private void serve(String answer, boolean readsBody) {
        Thread thread = new Thread(() -> {
            while (!server.isClosed()) {
                try (Socket socket = server.accept()) {
                    StringBuilder request = new StringBuilder();
                    while (!request.toString().endsWith(readsBody ? "\r\n\r\n\0" : "\r\n\r\n")
                            && request.length() < 1000) {
                        request.append((char) socket.getInputStream().read());
                    }
                    calls.incrementAndGet();
                    socket.getOutputStream().write(answer.getBytes(UTF_8));
                } catch (IOException closed) {
                    // The test is over, or its client has hung up.
                }
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private Request.Builder post(String scheme, int bytes) {
        return new Request.Builder()
                .url(scheme + "://127.0.0.1:" + server.getLocalPort())
                .header("Accept-Encoding", "identity")
                .post(RequestBody.create(new byte[bytes], null));
    }

    private static WebhookClient client(Duration timeout) {
        return new WebhookClient(
                QueueEntry.named("q").with(new QueueEntry.Defaults(0, List.of(), timeout, 1, 1, false, false)),
                null,
                Redaction.of(List.of()));
    }
}
