package dev.waybill.rig;

import static dev.waybill.rig.Patience.eventually;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.servers.Unchecked;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A caller of one instance's HTTP API. */
public class Api {
    public static final String JSON = "application/json";
    private static final HttpClient CLIENT = newClient();

    private final int port;
    private final String[] headers;

    public Api(int port, String... headers) {
        this.port = port;
        this.headers = headers;
    }

    static HttpClient newClient() {
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .executor(Runnable::run)
                .build();
    }

    HttpClient client() {
        return CLIENT;
    }

    /** A message's JSON. */
    public static String message(String id, String routingKey, String payload) {
        return "{\"id\": \"%s\", \"routingKey\": \"%s\", \"payload\": %s}".formatted(id, routingKey, payload);
    }

    public static List<String> ids(String prefix, int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> prefix + "-" + number)
                .toList();
    }

    public int port() {
        return port;
    }

    /** A caller that adds these names and values to each request. */
    public Api with(String... added) {
        return new Api(port, Stream.concat(Stream.of(headers), Stream.of(added)).toArray(String[]::new));
    }

    public Answer send(String method, String path, String contentType, HttpRequest.BodyPublisher body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(ofMinutes(4))
                .method(method, body);
        if (headers.length > 0) {
            request.headers(headers);
        }
        if (contentType != null) {
            request.header("Content-Type", contentType);
        }
        return new Answer(
                Unchecked.call(() -> client().send(request.build(), HttpResponse.BodyHandlers.ofByteArray())));
    }

    public Answer send(String method, String path) {
        return send(method, path, null, HttpRequest.BodyPublishers.noBody());
    }

    public Answer get(String path) {
        return send("GET", path);
    }

    public Answer delete(String path) {
        return send("DELETE", path);
    }

    public Answer post(String path) {
        return send("POST", path);
    }

    public Answer post(String path, String json) {
        return post(path, JSON, json);
    }

    public Answer post(String path, String contentType, String body) {
        return send("POST", path, contentType, HttpRequest.BodyPublishers.ofString(body));
    }

    public Answer publish(String json) {
        return post("/api/messages", json);
    }

    /** Publishes a message that must be stored. */
    public void publish(String id, String routingKey, String payload) {
        publish(message(id, routingKey, payload)).is(202);
    }

    /** Publishes, in batches, messages that must all be stored. */
    public void publishAll(List<String> ids, String routingKey, String payload) {
        for (int from = 0; from < ids.size(); from += 500) {
            post(
                            "/api/batches",
                            ids.stream()
                                    .skip(from)
                                    .limit(500)
                                    .map(id -> message(id, routingKey, payload))
                                    .collect(Collectors.joining(",", "[", "]")))
                    .is(200);
        }
    }

    /** Pauses the queue, and waits until no instance consumes it. */
    public void pause(String queue) {
        post("/api/queues/" + queue + "/pause").is(200);
        awaitValue("/api/queues?queue=" + queue, "/items/0/consumers", "0");
    }

    public Answer waybill(String id) {
        return get("/api/messages/" + id);
    }

    public Answer outbox() {
        return get("/actuator/outbox");
    }

    public Answer awaitState(String id, String state) {
        return awaitValue("/api/messages/" + id, "/state", state);
    }

    /** Waits for the state of the message's first delivery. */
    public Answer awaitDelivery(String id, String state) {
        return awaitValue("/api/messages/" + id, "/deliveries/0/state", state);
    }

    public Answer awaitOutbox(int pending, int parked) {
        return awaitAnswer(
                "/actuator/outbox",
                view -> assertThat(List.of(view.at("/pending"), view.at("/parked")))
                        .as("pending and parked")
                        .containsExactly("" + pending, "" + parked));
    }

    public void awaitBroker(String state) {
        awaitValue("/actuator/outbox", "/instance/broker", state);
    }

    /** Waits until the broker is connected and the whole topology is declared. */
    public void awaitTopology() {
        awaitValue("/actuator/health/rabbit", "/status", "UP");
    }

    /** Waits for exactly this many dead letters, and returns their keys. */
    public List<String> awaitDeadLetters(int count) {
        return awaitAnswer(
                        "/api/dead-letters?limit=500",
                        page -> assertThat(page.is(200).each("/items", "/key")).hasSize(count))
                .each("/items", "/key");
    }

    /** Waits for the first dead letter that these filters match, and returns its key. */
    public String awaitDeadLetter(String filters) {
        return awaitAnswer(
                        "/api/dead-letters?" + filters,
                        found -> assertThat(found.at("/items/0/key")).isNotEmpty())
                .at("/items/0/key");
    }

    public Answer awaitValue(String path, String pointer, String value) {
        return awaitAnswer(
                path,
                answer -> assertThat(answer.at(pointer)).as(answer::toString).isEqualTo(value));
    }

    public Answer awaitAnswer(String path, Consumer<Answer> assertion) {
        AtomicReference<Answer> last = new AtomicReference<>();
        eventually(() -> {
            last.set(get(path));
            assertion.accept(last.get());
        });
        return last.get();
    }

    /** The sum of the Prometheus series that start with this text. */
    public double metric(String series) {
        return get("/actuator/prometheus")
                .is(200)
                .text()
                .lines()
                .filter(line -> line.startsWith(series))
                .map(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .reduce(Double::sum)
                .orElseThrow(() -> new AssertionError("no metric " + series));
    }
}
