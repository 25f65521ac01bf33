package dev.waybill.webhook;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.standardwebhooks.Webhook;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsExchange;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Certificates;
import dev.waybill.rig.Receiver;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpHeaders;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A webhook behind a gateway: its headers, secrets, certificates, pace and statuses. */
class WebhookSettingsIT {
    private static final String OLD = secret(1);
    private static final String NEW = secret(2);

    @AutoClose
    private final Rig rig = new Rig();

    private final Receiver receiver = rig.receiver();

    @Test
    void aSecretIsRotatedByTwoRollingRestartsAndNoCallIsRefused() {
        AtomicReference<String> known = new AtomicReference<>(OLD);
        Set<String> handled = ConcurrentHashMap.newKeySet();
        List<String> refused = new CopyOnWriteArrayList<>();
        receiver.answer(call -> {
            try {
                Map<String, List<String>> headers = new HashMap<>();
                call.headers().forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values));
                new Webhook(known.get())
                        .verify(
                                UTF_8.decode(call.body().duplicate()).toString(),
                                HttpHeaders.of(headers, (name, value) -> true));
                handled.add(call.id());
                return 204;
            } catch (Exception forged) {
                refused.add(call.id());
                return 401;
            }
        });
        List<Service> services =
                new ArrayList<>(List.of(rig.start(work("secret: " + OLD)), rig.start(work("secret: " + OLD))));
        Service publisher = rig.start(Rig.work());
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<List<String>> load = CompletableFuture.supplyAsync(
                () -> {
                    List<String> ids = new ArrayList<>();
                    while (!done.get()) {
                        publisher.publish("m-" + ids.size(), "work.a", "1");
                        ids.add("m-" + ids.size());
                        LockSupport.parkNanos(10_000_000);
                    }
                    return ids;
                },
                work -> new Thread(work).start());

        try {
            for (String secrets : List.of(OLD + ", " + NEW, NEW)) {
                for (int i = 0; i < services.size(); i++) {
                    services.get(i).close();
                    services.set(i, rig.start(work("secrets: [" + secrets + "]")));
                    int before = handled.size();
                    eventually(() -> assertThat(handled.size()).isGreaterThan(before + 20));
                }
                known.set(NEW);
            }
        } finally {
            done.set(true);
        }

        eventually(() -> assertThat(handled.size()).isEqualTo(load.join().size()));
        assertThat(refused).isEmpty();
    }

    @Test
    void configuredHeadersAreSentAndNeverShownEvenIfTheReceiverQuotesThem() {
        String token = "t0ken/" + rig.name();
        receiver.behave((call, exchange) -> {
            exchange.getResponseHeaders().add("X-Seen", call.header("Authorization"));
            exchange.sendResponseHeaders(call.id().equals("waits") ? 401 : 500, 0);
            String quoted = "bad " + token.replace("/", "\\/") + " for " + NEW;
            exchange.getResponseBody()
                    .write((quoted + "x".repeat(4096 - 12 - quoted.length()) + token).getBytes(UTF_8));
        });
        Service service = rig.start(
                work("secrets: [%s], away-statuses: [401], headers: {Authorization: 'Bearer %s', X-Api-Version: '2'}"
                        .formatted(NEW, token)));

        service.publish("fails", "work.a", "1");
        String letter = service.get(
                        "/api/dead-letters/" + service.awaitDeadLetters(1).get(0))
                .text();
        service.publish("waits", "work.a", "1");
        eventually(() -> assertThat(receiver.callsOf("waits")).hasSizeGreaterThan(2));

        assertThat(Stream.of("Authorization", "X-Api-Version")
                        .map(receiver.calls().get(0)::header))
                .containsExactly("Bearer " + token, "2");
        assertThat(service.get("/api/queues").text()).contains("answered 401").doesNotContain("bad");
        assertThat(letter).contains("bad ██");
        assertThat(List.of(
                        letter,
                        service.waybill("fails").text(),
                        service.get("/api/overview").text(),
                        service.get("/actuator/health").text(),
                        Service.log()))
                .noneMatch(text -> text.contains("t0ken") || text.contains(NEW.substring(6)));
        service.awaitDeadLetters(1);
    }

    @Test
    void mutualTlsWorksAgainstAPrivateAuthority() throws IOException {
        List<String> callers = new CopyOnWriteArrayList<>();
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(Certificates.ofServer()) {
            @Override
            public void configure(HttpsParameters connection) {
                SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
                parameters.setNeedClientAuth(true);
                connection.setSSLParameters(parameters);
            }
        });
        server.createContext("/", exchange -> {
            try (exchange) {
                callers.add(exchange.getRequestURI() + " "
                        + ((HttpsExchange) exchange).getSSLSession().getPeerPrincipal());
                exchange.sendResponseHeaders(204, -1);
            }
        });
        server.start();
        rig.own(() -> server.stop(0));
        Path folder = Certificates.folder();
        rig.set(
                        "spring.ssl.bundle.pem.both.truststore.certificate",
                        folder.resolve("ca.crt").toUri())
                .set(
                        "spring.ssl.bundle.pem.both.keystore.certificate",
                        folder.resolve("client.crt").toUri())
                .set(
                        "spring.ssl.bundle.pem.both.keystore.private-key",
                        folder.resolve("client.key").toUri())
                .set(
                        "spring.ssl.bundle.pem.trust.truststore.certificate",
                        folder.resolve("ca.crt").toUri());
        String hook = "webhook: {url: 'https://127.0.0.1:" + server.getAddress().getPort() + "/%s', %s}";
        Service service = rig.start(Rig.queues(
                Rig.queue("both", hook.formatted("both", "ssl-bundle: both")),
                Rig.queue("trust", hook.formatted("trust", "ssl-bundle: trust")),
                Rig.queue("none", hook.formatted("none", ""))));

        Stream.of("both", "trust", "none").forEach(queue -> service.publish(queue, queue + ".a", "1"));

        service.awaitDelivery("both", "handled");
        service.awaitAnswer(
                "/api/queues",
                queues -> assertThat(queues.each("/items", "/waitingFor").subList(1, 3))
                        .allMatch(why -> why.contains("receiver, which is away")));
        assertThat(callers).containsExactly("/both CN=client");
    }

    /** A busy machine can only slow the calls, so this holds them to the limit from above. */
    @Test
    void twoInstancesTogetherKeepToMaxPerSecond() {
        Service service = rig.start(work("max-per-second: 50"));
        Service other = rig.start(work("max-per-second: 50"));
        service.awaitValue("/api/queues", "/items/0/consumers", "8");
        Instant start = Instant.now();

        service.publishAll(Api.ids("m", 200), "work.a", "1");

        List<Receiver.Call> calls = receiver.awaitCalls(200);
        List<Instant> times = calls.stream().map(Receiver.Call::at).sorted().toList();
        assertThat(IntStream.range(0, 200))
                .allSatisfy(number -> assertThat(times.get(number)).isAfter(start.plusMillis(20L * number - 5)));
        assertThat(List.of(service, other))
                .allSatisfy(instance ->
                        assertThat(instance.metric("waybill_handled_total")).isPositive());
    }

    @Test
    void a410PausesTheQueueUnlessItIsForOneMessageOnly() {
        receiver.answer(call -> 410);
        Service service = rig.start(work(""));
        service.publishAll(Api.ids("m", 20), "work.a", "1");

        eventually(() ->
                assertThat(service.get("/api/queues").at("/items/0/waitingFor")).contains("answered 410 Gone"));
        service.awaitValue("/api/queues", "/items/0/consumers", "0");
        int calls = receiver.calls().size();
        steadily(ofMillis(1500), () -> assertThat(receiver.calls()).hasSize(calls));
        service.awaitDeadLetters(0);

        receiver.answer(call -> call.id().equals("m-19") ? 410 : 204);
        eventually(() -> {
            service.post("/api/queues/work/resume").is(200);
            assertThat(service.waybill("m-19").at("/deliveries/0/state")).isEqualTo("dead");
            assertThat(Api.ids("m", 19))
                    .allMatch(
                            id -> service.waybill(id).at("/deliveries/0/state").equals("handled"));
        });
    }

    @Test
    void aMessageThatIsHeldBackAfterAnothersGoneSpendsNoAttempt() {
        // Once "good" has passed it, "waiting" is next in line behind "gone", and meets the quiet after the 410.
        receiver.answer(call -> 503);
        Service service = rig.start(Rig.work(
                "concurrency: 1, requeues: 0, retry-delays: [], webhook: {url: '%s'}".formatted(receiver.url())));
        service.publish("waiting", "work.a", "1");
        receiver.awaitCalls(7);
        receiver.answer(call -> call.id().equals("gone") ? 410 : 204);

        service.publishAll(List.of("good", "gone"), "work.a", "1");
        service.awaitValue("/api/queues", "/items/0/consumers", "0");

        eventually(() -> {
            service.post("/api/queues/work/resume").is(200);
            assertThat(service.waybill("waiting").at("/deliveries/0/state")).isIn("handled", "dead");
        });
        assertThat(service.waybill("waiting").at("/deliveries/0/state")).isEqualTo("handled");
    }

    private String work(String more) {
        return Rig.work("requeues: 0, retry-delays: [], webhook: {url: '%s', %s}".formatted(receiver.url(), more));
    }

    private static String secret(int seed) {
        byte[] key = new byte[32];
        new Random(seed).nextBytes(key);
        return "whsec_" + Base64.getEncoder().encodeToString(key);
    }
}
