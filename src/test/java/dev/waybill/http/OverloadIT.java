package dev.waybill.http;

import static dev.waybill.rig.Api.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Api;
import dev.waybill.rig.Crowd;
import dev.waybill.rig.Load;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.Unchecked;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Requests that are far too large, on a heap of 256 MiB. */
class OverloadIT {
    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void eachGetsARightAnswerOrARefusalAndSmallPostsAreStillServed() {
        ServiceProcess service = rig.launch(Rig.work() + "outbox: {max-bytes: 100MB}");
        Load small = rig.own(new Load("1", service));
        String message = "{\"routingKey\": \"nowhere\", \"delay\": \"1h\", \"payload\": \""
                + "x".repeat((1 << 20) - 100) + "\"}";
        byte[] batch = ("[" + String.join(",", Collections.nCopies(16, message)) + "]").getBytes(UTF_8);

        List<Integer> statuses =
                Crowd.of(200, 200, caller -> post(service, "Content-Length: " + batch.length, List.of(batch)));

        assertThat(withoutTimeouts(statuses, service)).contains(200, 429).isSubsetOf(200, 207, 429);
        byte[] chunk = ("100000\r\n" + " ".repeat(1 << 20) + "\r\n").getBytes(UTF_8);
        assertThat(post(service, "Transfer-Encoding: chunked", Collections.nCopies(1024, chunk)))
                .isEqualTo(413);
        service.publish(message("deep", "work.a", "[".repeat(100_000) + "]".repeat(100_000)))
                .isProblem(400, "nested");
        service.post("/api/batches", "[".repeat(100_000)).isProblem(400, "depth");
        service.publish(message("long", "work.a", '"' + "x".repeat(15 << 20) + '"'))
                .isProblem(413, "payload");
        small.close();
        // The outbox may have been full, which is a right answer too.
        assertThat(withoutTimeouts(small.refusals(), service)).isSubsetOf(429);
        assertThat(small.accepted()).isNotEmpty();
        assertThat(service.log()).doesNotContain("OutOfMemoryError");
    }

    /** On a busy machine the service may miss Redis's answer. A 503 is right then, and only then. */
    private static List<Integer> withoutTimeouts(List<Integer> statuses, ServiceProcess service) {
        boolean timedOut = service.log().contains(": no answer within");
        return statuses.stream().filter(status -> status != 503 || !timedOut).toList();
    }

    /** Reads the status while it is still sending, as curl does. */
    private static int post(Api service, String framing, List<byte[]> parts) {
        return Unchecked.call(() -> {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), service.port())) {
                socket.setSoTimeout(90_000);
                OutputStream out = socket.getOutputStream();
                out.write(("POST /api/batches HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
                                + framing + "\r\n\r\n")
                        .getBytes(UTF_8));
                new Thread(() -> send(out, parts)).start();
                return Integer.parseInt(new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9));
            }
        });
    }

    private static void send(OutputStream out, List<byte[]> parts) {
        try {
            for (byte[] part : parts) {
                out.write(part);
            }
        } catch (IOException answeredAlready) {
            // The reader has closed the socket.
        }
    }
}
