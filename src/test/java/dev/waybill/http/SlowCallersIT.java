package dev.waybill.http;

import static dev.waybill.rig.Api.message;
import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Tricklers.head;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Api;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import dev.waybill.rig.Tricklers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Callers that send slowly, on an instance that has far fewer threads than there are of them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SlowCallersIT {
    private static final int THREADS = 4;
    private static final int CROWD = 5 * THREADS;
    private static final String TOKEN = "Authorization: Bearer o-secret";
    private static final String LENGTH = "Content-Length: 30000";
    private static final String CHUNKED = "Transfer-Encoding: chunked";

    @AutoClose
    private final Rig rig =
            new Rig().set("server.tomcat.threads.max", THREADS).set("server.tomcat.threads.min-spare", THREADS);

    private final Service service = rig.startUnready(
            Rig.work() + Rig.TOKENS + "limits: {request: 1MB, requests-in-progress: 1MB, request-time: 10m}");
    private final Api operator = service.with("Authorization", "Bearer o-secret");

    @ParameterizedTest
    @CsvSource({"/api/messages", "/api/batches", "/api/exchanges/waybill/messages?routingKey=a", "/api/replays"})
    void bodiesThatTrickleOrStopHoldNoThread(String route) {
        String post = "POST " + route;
        try (Tricklers plain = trickle(head(post, TOKEN, LENGTH), " ");
                Tricklers chunked = trickle(head(post, TOKEN, CHUNKED), "1\r\n \r\n");
                Tricklers stopped = trickle(head(post, TOKEN, LENGTH) + " ", "");
                Tricklers headers = trickle(post + " HTTP/1.1\r\nName: ", "x")) {
            othersAreServed();

            assertThat(List.of(plain, chunked, stopped, headers)).allSatisfy(callers -> {
                assertThat(callers.connected()).isEqualTo(CROWD);
                assertThat(callers.answers()).containsOnly("");
            });
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POST /api/messages, Authorization: none, 30000, 401",
        "POST /api/nothing, " + TOKEN + ", 30000, 404",
        "PUT /api/messages, " + TOKEN + ", 30000, 405",
        "POST /api/batches, " + TOKEN + ", 2000000, 413",
        "'POST /api/messages', '" + TOKEN + "\r\nContent-Encoding: gzip', 30000, 415",
        "GET /actuator/health/liveness, Accept: */*, 30000, 200",
        "POST /api/messages/nobody/replay, " + TOKEN + ", 30000, 404"
    })
    void aRequestThatNeedsNoBodyIsAnsweredAtOnceAndItsRestHoldsNoThread(
            String call, String header, int length, int status) {
        try (Tricklers callers = trickle(head(call, header, "Content-Length: " + length), " ")) {
            eventually(() -> assertThat(callers.answers())
                    .allSatisfy(answer ->
                            assertThat(answer).startsWith("HTTP/1.1 " + status).contains("}")));
            othersAreServed();
        }
    }

    @Test
    void aBodyCountsAgainstTheBudgetAsItArrivesAndUntilItsCallerLeaves() {
        String start = head("POST /api/batches", TOKEN, "Content-Length: " + (1 << 20));
        String large = "{\"routingKey\": \"work.a\", \"payload\": \"" + "x".repeat(100_000) + "\"}";
        try (Tricklers announced = trickle(start, " ")) {
            othersAreServed();
            operator.publish(large).is(202);
            assertThat(announced.answers()).containsOnly("");
        }
        // Nothing shows when the service has read the megabyte, so a post that overtakes it means another try.
        eventually(() -> {
            try (Tricklers nearlyDone = new Tricklers(service.port(), 1, start + " ".repeat(1_000_000), " ")) {
                operator.publish(large).isProblem(429, "large requests");
                othersAreServed();
                assertThat(nearlyDone.answers()).containsOnly("");
            }
        });
        eventually(() -> operator.publish(large).is(202));
    }

    @Test
    void aBodyThatComesInPiecesIsTakenWholeAndItsConnectionServesTheNextRequest() throws IOException {
        operator.awaitTopology();
        Tap queue = rig.amqp().tap("work");
        String plain = message("pieces-1", "work.a", "\"é\"");
        String chunk = message("pieces-2", "work.a", "2");
        String replay = "{\"source\": \"parked\"}";

        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), service.port())) {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(60_000);
            for (String request : List.of(
                    withBody("POST /api/messages", "Authorization: none", plain),
                    withBody("POST /api/messages", TOKEN + "\r\nPrefer: wait=30", plain),
                    withBody("POST /api/replays", TOKEN, replay),
                    head("POST /api/messages", TOKEN, CHUNKED, "Connection: close")
                            + "%x\r\n%s\r\n0\r\n\r\n".formatted(chunk.length(), chunk))) {
                byte[] bytes = request.getBytes(UTF_8);
                socket.getOutputStream().write(bytes, 0, bytes.length - 8);
                othersAreServed();
                socket.getOutputStream().write(bytes, bytes.length - 8, 8);
            }

            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .containsSubsequence("HTTP/1.1 401", "HTTP/1.1 201", "HTTP/1.1 202", "HTTP/1.1 202");
        }
        assertThat(queue.awaitOne("pieces-1").getBody()).asString(UTF_8).isEqualTo("\"é\"");
        queue.awaitOne("pieces-2");
    }

    @Test
    void aRequestThatDoesNotArriveInTimeIsEnded() {
        try (Service strict = rig.startUnready("limits: {request-time: 1s}");
                Tricklers plain = new Tricklers(strict.port(), 1);
                Tricklers chunked = new Tricklers(strict.port(), 1, head("POST /api/batches", CHUNKED), "1\r\n \r\n");
                Tricklers stopped = new Tricklers(strict.port(), 1, head("POST /api/messages", LENGTH), "");
                Tricklers refused = new Tricklers(strict.port(), 1, head("POST /api/nothing", LENGTH), " ");
                Tricklers headers = new Tricklers(strict.port(), 1, "POST /api/messages HTTP/1.1\r\nName: ", "x")) {
            eventually(() -> assertThat(Stream.of(plain, chunked, stopped, refused, headers))
                    .allMatch(caller -> caller.connected() == 0));

            assertThat(Stream.of(plain, chunked, stopped))
                    .allSatisfy(caller -> assertThat(caller.answers().get(0))
                            .startsWith("HTTP/1.1 400")
                            .contains("longer than 1s", "waybill.limits.request-time"));
            eventually(() -> assertThat(
                            strict.metric(
                                    "http_server_requests_seconds_count{error=\"none\",exception=\"none\",method=\"POST\",outcome=\"CLIENT_ERROR\",status=\"400\""))
                    .isEqualTo(3));
        }
    }

    @Test
    void aBodyThatOutgrowsTheLimitIsRefusedWhileItsCallerIsStillSending() {
        String start = head("POST /api/batches", TOKEN, CHUNKED) + "200000\r\n" + " ".repeat((1 << 20) + 1);
        try (Tricklers caller = new Tricklers(service.port(), 1, start, " ")) {
            eventually(() -> assertThat(caller.answers().get(0)).contains("HTTP/1.1 413", "waybill.limits.request"));
            othersAreServed();
        }
    }

    private static String withBody(String call, String header, String body) {
        return head(call, header, "Content-Length: " + body.getBytes(UTF_8).length) + body;
    }

    private Tricklers trickle(String start, String repeated) {
        return new Tricklers(service.port(), CROWD, start, repeated);
    }

    private void othersAreServed() {
        service.get("/actuator/health/liveness").is(200);
        operator.publish("{\"routingKey\": \"work.a\", \"payload\": 1}").is(202);
    }
}
