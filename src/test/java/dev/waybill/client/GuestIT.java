package dev.waybill.client;

import static dev.waybill.rig.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import dev.waybill.servers.TcpProxy;
import dev.waybill.tracking.Waybill;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.RabbitListenerContainerFactory;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.config.ScheduledTaskHolder;

/** Waybill inside an application that is not its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GuestIT {

    @AutoClose
    private final Rig rig = new Rig()
            .set("spring.jackson.property-naming-strategy", "SNAKE_CASE")
            .set("spring.rabbitmq.cache.connection.mode", "connection")
            .set("spring.rabbitmq.cache.connection.size", 3)
            .set("spring.rabbitmq.listener.simple.missing-queues-fatal", false)
            .set("spring.rabbitmq.template.reply-timeout", "60s")
            .set("management.endpoint.health.show-details", "always")
            .set("management.endpoints.web.exposure.include", "health,outbox");

    private final TcpProxy redis = rig.redisProxy();
    private final Service app = rig.application(
            GuestApplication.class,
            Rig.queues(Rig.queue("work"), Rig.queue("raw")) + Rig.TOKENS
                    + "web: {enabled: true}\nredis: {database: 3}\nlimits: {payload: 4KB, request: 16KB}\noutbox: {max-bytes: 64KB}");
    private final GuestApplication own = app.bean(GuestApplication.class);
    private final WaybillTemplate waybill = app.bean(WaybillTemplate.class);
    private final Api operator = app.with("Authorization", "Bearer o-secret");

    @BeforeAll
    void declareItsOwnQueue() {
        rig.amqp().declare("own", Map.of());
    }

    @BeforeEach
    void awaitTheServers() {
        app.awaitValue("/actuator/health/waybill", "/status", "UP");
    }

    @Test
    void aSendReachesAPlainListenerByTheApplicationsMapperAndOnlyOnce() {
        OutgoingMessage order =
                OutgoingMessage.of("work.a", new GuestApplication.Order("tea")).withId("order-1");

        assertThat(waybill.sendAll(List.of(order, order))).containsExactly("order-1", "order-1");

        awaitHandled("order-1");
        assertThat(own.fromWaybillsQueue).containsOnlyOnce(new GuestApplication.Order("tea"));
        assertThat(waybill.find("never-sent")).isEmpty();
        assertThat(rig.keys())
                .as("the keys in the application's own database of Redis")
                .isEmpty();
    }

    @Test
    void everyFieldArrivesAndBytesGoAsTheyAre() {
        rig.amqp().declare("copy", Map.of());
        rig.amqp().bind("copy", "fields");
        Tap tap = rig.amqp().tap("copy");
        OutgoingMessage base = OutgoingMessage.of("fields", new byte[] {0, -1}).withExchange("waybill");

        waybill.sendAsync(base.withId("all")
                        .withType("t")
                        .withCorrelationId("c")
                        .withReplyTo("r")
                        .withContentType("image/png")
                        .withHeader("n", 7)
                        .withHeaders(Map.of("s", "é", "b", true))
                        .withDelay(Duration.ofMillis(1)))
                .join();
        String json = waybill.send("fields", new GuestApplication.Order("tea"));

        var bytes = tap.awaitOne("all");
        assertThat(bytes.getBody()).containsExactly(0, -1);
        assertThat(bytes.getProperties())
                .extracting("messageId", "type", "correlationId", "replyTo", "contentType")
                .containsExactly("all", "t", "c", "r", "image/png");
        assertThat(bytes.getProperties().getHeaders()).containsEntry("n", 7L).containsEntry("b", true);
        assertThat(bytes.getProperties().getHeaders().get("s")).hasToString("é");
        assertThat(tap.awaitOne(json).getBody()).asString(UTF_8).isEqualTo("{\"item_name\":\"tea\"}");
    }

    @Test
    void exceptionsTellTheFourWaysOfFailingApart() {
        OutgoingMessage first = OutgoingMessage.of("raw.a", 1).withId("taken");
        assertThatThrownBy(() -> waybill.sendAll(List.of(first, first.withHeader("CC", "x"))))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("message 1: headers.CC");
        assertThat(waybill.find("taken")).isEmpty();

        waybill.send(first);
        assertThatThrownBy(() -> waybill.send(OutgoingMessage.of("raw.a", 2).withId("taken")))
                .isInstanceOf(ConflictingMessageException.class);

        List<String> filling = new ArrayList<>();
        OutgoingMessage large = OutgoingMessage.of("raw.a", new byte[4000]).withDelay(Duration.ofHours(1));
        assertThatThrownBy(() -> Api.ids("large", 100).forEach(id -> filling.add(waybill.send(large.withId(id)))))
                .isInstanceOf(OutboxFullException.class);
        filling.forEach(id -> operator.delete("/waybill/api/messages/" + id).is(204));

        redis.refuse();
        Throwable unsure = waybill.sendAsync("raw.a", 3)
                .handle((id, failure) -> failure.getCause())
                .join();
        redis.heal();
        assertThat(unsure)
                .isInstanceOfSatisfying(
                        MaybeStoredException.class,
                        maybe -> assertThat(maybe).hasMessageContaining("with the id " + maybe.id()));
    }

    @Test
    void itsOwnTemplateListenerAndConnectionAreAsTheyWere() {
        RabbitTemplate template = app.bean(RabbitTemplate.class);

        assertThat(template.convertSendAndReceive("own", "hello")).isEqualTo("echo hello");

        assertThat(own.fromItsOwnQueue).containsExactly("hello");
        assertThat(app.bean(CachingConnectionFactory.class).isPublisherConfirms())
                .isFalse();
        assertThat(app.bean(RabbitListenerContainerFactory.class))
                .isInstanceOf(SimpleRabbitListenerContainerFactory.class);
        assertThat(app.bean(ScheduledTaskHolder.class).getScheduledTasks())
                .singleElement()
                .asString()
                .contains("hog");
    }

    @Test
    void itsOwnPagesSecurityErrorsAndHealthAreAsTheyWere() {
        assertThat(app.get("/api/messages?unknown=1").is(200).at("/item_name")).isEqualTo("its own");
        assertThat(app.get("/private").is(401).header("WWW-Authenticate")).startsWith("Basic");
        for (String path :
                List.of("/", "/index.html", "/console/main.js", "/api/queues", "/webjars/uplot/1.6.30/package.json")) {
            Answer missing = app.get(path).is(404);
            assertThat(missing.at("/error")).isEqualTo("Not Found");
            assertThat(missing.header("Content-Security-Policy")).isNull();
        }
        Answer health = app.get("/actuator/health");
        assertThat(health.at("/components/rabbit/details/version")).isNotEmpty();
        assertThat(health.at("/components/waybill/components/rabbit/status")).isEqualTo("UP");
        assertThat(app.outbox().at("/oldestPendingSeconds")).isNotEmpty();
    }

    @Test
    void theApiAndTheConsoleAreServedUnderTheBasePathByWaybillsOwnRules() {
        String message = Api.message("posted", "raw.a", "{}");
        app.post("/waybill/api/messages", message).isProblem(401, "Bearer");
        app.with("Authorization", "Bearer v-secret")
                .post("/waybill/api/messages", message)
                .isProblem(403, "role");

        Answer posted = operator.with("Prefer", "wait=30")
                .post("/waybill/api/messages", message)
                .is(201);

        assertThat(posted.header("Location")).isEqualTo("/waybill/api/messages/posted");
        assertThat(posted.at("/routingKey")).isEqualTo("raw.a");
        operator.post(
                        "/waybill/api/exchanges/waybill/messages?routingKey=nobody&id=form&delay=1h",
                        "application/x-www-form-urlencoded",
                        "a=1&b=2")
                .is(202);
        assertThat(operator.get("/waybill/api/messages/form/payload").text()).isEqualTo("a=1&b=2");
        operator.post("/waybill/api/batches", "[" + " ".repeat(20_000) + "]").isProblem(413, "waybill.limits.request");
        operator.get("/waybill/api/queues?queu=raw").isProblem(400, "queu is not a query parameter");
        operator.post("/waybill/api/replays", "{\"sorce\": \"parked\"}").isProblem(400, "sorce");
        operator.get("/waybill/api/nothing").isProblem(404, "/api/nothing");
        assertThat(app.get("/waybill").is(302).header("Location")).endsWith("/waybill/");
        assertThat(app.get("/waybill/").is(200).text()).contains("src=\"console/main.js\"");
        app.get("/waybill/console/lib/lit-html/lit-html.js").is(200);
        for (String route : List.of("overview", "rates", "queues", "dead-letters", "replays", "caller")) {
            operator.get("/waybill/api/" + route).is(200);
        }
    }

    @Test
    void afterAStopAndAStartItSendsAndHandlesAgain() {
        Lifecycle[] waybills = app.context().getBeansOfType(SmartLifecycle.class).values().stream()
                .filter(bean -> bean.getClass().getName().startsWith("dev.waybill."))
                .toArray(Lifecycle[]::new);
        app.context().pause();
        assertThat(waybills).isNotEmpty().noneMatch(Lifecycle::isRunning);
        assertThatThrownBy(() -> waybill.send("raw.a", 1)).isInstanceOf(MaybeStoredException.class);

        app.context().start();

        awaitHandled(waybill.send("work.a", new GuestApplication.Order("after the start")));
        rig.amqp().publish("work.a", "dies", "not JSON");
        operator.awaitValue("/waybill/api/dead-letters", "/items/0/id", "dies");
    }

    private void awaitHandled(String id) {
        eventually(() -> assertThat(waybill.find(id).orElseThrow().deliveries())
                .extracting(Waybill.Delivery::state)
                .containsExactly("handled"));
    }
}
