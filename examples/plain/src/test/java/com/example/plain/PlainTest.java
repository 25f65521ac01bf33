package com.example.plain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import com.example.plain.OrderListener.Order;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.Binding;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.context.annotation.Import;
import org.springframework.http.MediaType;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.test.web.servlet.assertj.MvcTestResult;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@SpringBootTest(properties = {"resend.after=1s", "resend.max-attempts=8"})
@AutoConfigureMockMvc
@Import(Servers.class)
class PlainTest {

    @Autowired
    MockMvcTester http;

    @Autowired
    Outbox outbox;

    @Autowired
    AmqpAdmin admin;

    @Autowired
    RabbitTemplate rabbit;

    @MockitoSpyBean
    OrderListener listener;

    @BeforeAll
    static void bePatient() {
        Awaitility.setDefaultTimeout(Duration.ofMinutes(1));
    }

    @Test
    void anOrderIsConfirmedAndHandled() {
        String id = post("order.created", "{\"sku\": \"A-1\", \"quantity\": 2}");

        await().untilAsserted(() -> verify(listener).handle(new Order("A-1", 2)));
        await().until(() -> outbox.find(id).isEmpty() && !shown("pending").contains(id));
    }

    @Test
    void whatWasStoredJustBeforeACrashIsSent() {
        outbox.add(new Outbox.Entry(
                UUID.randomUUID().toString(), "order.created", "{\"sku\": \"B-2\", \"quantity\": 1}", 0));

        await().untilAsserted(() -> verify(listener).handle(new Order("B-2", 1)));
    }

    @Test
    void anUnroutableMessageIsPendingAndThenParkedWithItsBody() {
        String id = post("nobody.listens", "{\"a\":1}");

        assertThat(shown("pending")).contains(id);
        await().until(() -> shown("parked").contains(id) && !shown("pending").contains(id));
        assertThat(outbox.find(id)).contains(new Outbox.Entry(id, "nobody.listens", "{\"a\":1}", 7));
    }

    @Test
    void aMessageThatAFullQueueHasNackedIsResent() {
        Queue small = QueueBuilder.durable("small-" + UUID.randomUUID())
                .maxLength(1)
                .overflow(QueueBuilder.Overflow.rejectPublish)
                .build();
        String name = admin.declareQueue(small);
        admin.declareBinding(new Binding(name, Binding.DestinationType.QUEUE, PlainApplication.EXCHANGE, name, null));
        String first = post(name, "1");
        await().until(() -> outbox.find(first).isEmpty());

        String second = post(name, "2");
        await().until(() -> outbox.find(second).orElseThrow().resends() > 0);

        assertThat(next(name).getMessageProperties().getMessageId()).isEqualTo(first);
        assertThat(next(name).getMessageProperties().getMessageId()).isEqualTo(second);
        admin.deleteQueue(name);
    }

    @Test
    void aFailureIsRequeued() {
        Order order = new Order("C-3", 1);
        doThrow(new IllegalStateException("once"))
                .doCallRealMethod()
                .when(listener)
                .handle(order);

        post("order.created", "{\"sku\": \"C-3\", \"quantity\": 1}");

        await().untilAsserted(() -> verify(listener, times(2)).handle(order));
    }

    @Test
    void anOrderThatAlwaysFailsIsTriedThreeTimesAndDeadLettered() {
        String id = post("order.created", "{\"sku\": \"D-4\", \"quantity\": 0}");

        assertThat(next(PlainApplication.DEAD_LETTERS).getMessageProperties().getMessageId())
                .isEqualTo(id);
        verify(listener, times(3)).handle(new Order("D-4", 0));
    }

    @Test
    void whatCannotBeReadIsDeadLetteredToo() {
        rabbit.send(PlainApplication.QUEUE, new Message("not JSON".getBytes(UTF_8)));

        assertThat(next(PlainApplication.DEAD_LETTERS).getBody())
                .asString(UTF_8)
                .isEqualTo("not JSON");
    }

    @Test
    void whatCouldNeverBeSentIsRefused() {
        assertThat(exchange("x".repeat(256), "{}")).hasStatus(400);
        assertThat(exchange("order.created", "{")).hasStatus(400);
    }

    private String post(String routingKey, String payload) {
        MvcTestResult answer = exchange(routingKey, payload);
        assertThat(answer).hasStatus(202);
        return json(answer).required("id").asString();
    }

    private MvcTestResult exchange(String routingKey, String payload) {
        return http.post()
                .uri("/messages/" + routingKey)
                .contentType(MediaType.APPLICATION_JSON)
                .content(payload)
                .exchange();
    }

    /** The ids that the actuator shows. */
    private String shown(String list) {
        return json(http.get().uri("/actuator/outbox").exchange())
                .requiredAt("/" + list + "/ids")
                .toString();
    }

    private Message next(String queue) {
        return await().until(() -> rabbit.receive(queue), Objects::nonNull);
    }

    private static JsonNode json(MvcTestResult answer) {
        return JsonMapper.shared().readTree(answer.getResponse().getContentAsByteArray());
    }
}
