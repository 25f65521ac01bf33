package dev.waybill.rig;

import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.waybill.servers.Ports;
import dev.waybill.servers.Unchecked;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ToIntFunction;

/** A webhook's receiver, which notes each call and answers as it is told to. */
public final class Receiver implements AutoCloseable {
    /** One call. */
    public record Call(Headers headers, ByteBuffer body, Instant at) {
        public String header(String name) {
            return headers.getFirst(name);
        }

        public String id() {
            return header("waybill-message-id");
        }
    }

    /** Answers a call. */
    public interface Behaviour {
        void answer(Call call, HttpExchange exchange) throws IOException;
    }

    private final HttpServer server = Unchecked.call(
            () -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), Ports.free()), 256));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    private volatile Behaviour behaviour;
    private volatile boolean keepsBodies = true;

    public Receiver() {
        answer(call -> 204);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            try (exchange) {
                Behaviour now = behaviour;
                byte[] body = exchange.getRequestBody().readAllBytes();
                Call call = new Call(
                        exchange.getRequestHeaders(), ByteBuffer.wrap(keepsBodies ? body : new byte[0]), Instant.now());
                calls.add(call);
                now.answer(call, exchange);
            }
        });
        server.start();
    }

    public Receiver forgettingBodies() {
        keepsBodies = false;
        return this;
    }

    public int port() {
        return server.getAddress().getPort();
    }

    public String url() {
        return "http://127.0.0.1:" + port() + "/hook";
    }

    /** The queue setting that points here. */
    public String setting() {
        return "webhook: {url: '" + url() + "'}";
    }

    public void answer(ToIntFunction<Call> status) {
        behave((call, exchange) -> exchange.sendResponseHeaders(status.applyAsInt(call), -1));
    }

    public void behave(Behaviour next) {
        behaviour = next;
    }

    public List<Call> calls() {
        return List.copyOf(calls);
    }

    public List<Call> callsOf(String id) {
        return calls.stream().filter(call -> id.equals(call.id())).toList();
    }

    public List<Call> awaitCalls(int count) {
        eventually(() -> assertThat(calls).hasSize(count));
        return calls();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
