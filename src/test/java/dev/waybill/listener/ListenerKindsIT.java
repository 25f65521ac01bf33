package dev.waybill.listener;

import static dev.waybill.rig.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waybill.adoption.Journal;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.rig.Tap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.amqp.ImmediateAcknowledgeAmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.Exchange;
import org.springframework.amqp.rabbit.annotation.QueueBinding;
import org.springframework.amqp.rabbit.annotation.RabbitHandler;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.amqp.support.converter.JacksonJsonMessageConverter;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.boot.amqp.autoconfigure.SimpleRabbitListenerContainerFactoryConfigurer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.messaging.handler.annotation.Header;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** Listeners of each kind on {@code waybill.queues}, in the service, and the demo's. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ListenerKindsIT {

    record Order(Long orderId) {}

    record Refund(Long orderId) {}

    @Import({Journal.class, ByType.class})
    static class Kinds {

        final Map<Long, CompletableFuture<Void>> futures = new ConcurrentHashMap<>();
        final CountDownLatch slowOneMayFail = new CountDownLatch(1);
        private final Journal journal;

        Kinds(Journal journal) {
            this.journal = journal;
        }

        @Bean
        static MessageConverter snakeCase() {
            return new JacksonJsonMessageConverter(JsonMapper.builder()
                    .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                    .build());
        }

        @Bean
        static SimpleRabbitListenerContainerFactory rabbitListenerContainerFactory(
                SimpleRabbitListenerContainerFactoryConfigurer configurer,
                ConnectionFactory connections,
                Journal journal) {
            var factory = new SimpleRabbitListenerContainerFactory();
            configurer.configure(factory, connections);
            factory.setAfterReceivePostProcessors(message -> {
                journal.note("processed", message.getMessageProperties().getMessageId());
                return message;
            });
            factory.setAdviceChain((MethodInterceptor) call -> {
                journal.note(
                        "advised",
                        ((Message) call.getArguments()[1])
                                .getMessageProperties()
                                .getMessageId());
                return call.proceed();
            });
            return factory;
        }

        @RabbitListener(queues = {"plain", "second"})
        void reads(Order order, @Header(AmqpHeaders.CONSUMER_QUEUE) String queue) {
            journal.note(queue, order.orderId());
        }

        @RabbitListener(queues = "immediate")
        void givesUp(Order order) {
            journal.note("immediate", order.orderId());
            throw new ImmediateAcknowledgeAmqpException("no use");
        }

        @RabbitListener(queues = "silent")
        void neverAcks(Order order, Channel channel) {}

        /** The first is still running when the second acks with multiple. */
        @RabbitListener(queues = "multiple")
        void acksAll(Order order, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag) throws Exception {
            if (journal.note("multiple", order.orderId()) == 1
                    && order.orderId() == 1
                    && slowOneMayFail.await(60, SECONDS)) {
                throw new IllegalStateException("not yet");
            }
            channel.basicAck(tag, true);
        }

        @RabbitListener(queues = "futures")
        CompletableFuture<Void> later(Order order) {
            return futures.computeIfAbsent(order.orderId(), id -> new CompletableFuture<>());
        }

        @RabbitListener(queues = "asked")
        Refund answers(Order order) {
            return new Refund(order.orderId());
        }

        @RabbitListener(id = "stopped", queues = "stopped", autoStartup = "false")
        void onceStarted(Order order) {}

        @RabbitListener(
                bindings =
                        @QueueBinding(
                                value = @org.springframework.amqp.rabbit.annotation.Queue("bound"),
                                exchange = @Exchange(name = "waybill", type = "topic"),
                                key = "declared"))
        void declares(Order order) {}
    }

    @RabbitListener(queues = "typed")
    static class ByType {

        private final Journal journal;

        ByType(Journal journal) {
            this.journal = journal;
        }

        @RabbitHandler
        void order(Order order) {
            journal.note("typed", order);
        }

        @RabbitHandler
        void refund(Refund refund) {
            journal.note("typed", refund);
        }
    }

    @AutoClose
    private final Rig rig = new Rig()
            .set("spring.main.sources", Kinds.class.getName())
            .set("spring.profiles.active", "demo")
            // A listener with no channel is acked for all the same.
            .set("spring.rabbitmq.listener.simple.acknowledge-mode", "manual");

    private final Service service = rig.start("defaults: {requeues: 1, retry-delays: [50ms]}\n"
            + Rig.queues(Stream.concat(
                            Stream.of(
                                            "plain",
                                            "second",
                                            "immediate",
                                            "multiple",
                                            "asked",
                                            "stopped",
                                            "bound",
                                            "typed",
                                            "orders")
                                    .map(Rig::queue),
                            Stream.of(
                                    Rig.queue("silent", "handler-timeout: 200ms", "requeues: 0"),
                                    Rig.queue("futures", "concurrency: 1")))
                    .toArray(String[]::new)));

    private final Journal journal = service.bean(Journal.class);

    private static String order(long id) {
        return "{\"orderId\": " + id + "}";
    }

    @Test
    void theConverterReadsOtherPublishersAndAdviceAndPostProcessorsRun() {
        rig.amqp().publish("plain.a", "foreign", "{\"order_id\": 1}");
        service.publish("own", "second.a", order(2));

        journal.await("plain", "1");
        journal.await("second", "2");
        assertThat(journal.of("processed")).contains("foreign", "own");
        assertThat(journal.of("advised")).contains("foreign", "own");
    }

    @Test
    void anImmediateAcknowledgementIsHandled() {
        service.publish("immediate", "immediate.a", order(1));
        assertThat(service.awaitDelivery("immediate", "handled").at("/deliveries/0/attempts"))
                .isEqualTo("1");
        journal.await("immediate", "1");
    }

    @Test
    void theDemosRequeuesEndInADeadLetter() {
        service.publish("good", "orders.a", "{\"sku\": \"A\", \"quantity\": 1}");
        service.publish("none", "orders.a", "{\"sku\": \"A\", \"quantity\": 0}");
        service.publish("out", "orders.a", "{\"sku\": \"OUT-OF-STOCK\", \"quantity\": 1}");

        service.awaitDelivery("good", "handled");
        assertThat(service.awaitDelivery("none", "dead").at("/deliveries/0/attempts"))
                .isEqualTo("1");
        Answer out = service.awaitDelivery("out", "dead");
        assertThat(out.at("/deliveries/0/attempts")).isEqualTo("3");
        assertThat(out.at("/deliveries/0/lastError/detail")).isEqualTo("the listener called basicNack to requeue it");
    }

    @Test
    void aListenerThatNeverAnswersTimesOut() {
        service.publish("silent", "silent.a", order(1));
        assertThat(service.awaitDelivery("silent", "dead").at("/deliveries/0/lastError/code"))
                .isEqualTo("timeout");
    }

    @Test
    void multipleDoesNotCoverWhatAnotherThreadIsRunning() {
        service.publish("slow", "multiple.a", order(1));
        journal.await("multiple", "1");
        service.publish("quick", "multiple.a", order(2));
        service.awaitDelivery("quick", "handled");
        service.bean(Kinds.class).slowOneMayFail.countDown();

        assertThat(service.awaitDelivery("slow", "handled").at("/deliveries/0/attempts"))
                .isEqualTo("2");
    }

    @Test
    void futuresRunSideBySideUntilTheyEndAndAFailureKeepsItsCause() {
        var futures = service.bean(Kinds.class).futures;
        LongStream.range(0, 10).forEach(id -> service.publish("future-" + id, "futures.a", order(id)));
        eventually(() -> assertThat(futures).hasSize(10));
        assertThat(service.waybill("future-1").at("/deliveries/0/state")).isEqualTo("handling");

        futures.get(0L).completeExceptionally(new IllegalStateException("out of stock"));
        futures.values().forEach(future -> future.complete(null));
        service.awaitDelivery("future-9", "handled");
        assertThat(service.awaitDelivery("future-0", "dead").at("/deliveries/0/lastError/detail"))
                .contains("out of stock");
        assertThat(Service.log()).doesNotContain("{\"orderId\":0}");
    }

    @Test
    void aResultGoesToReplyTo() {
        rig.amqp().declare("replies", Map.of());
        Tap replies = rig.amqp().tap("replies");
        service.publish("{\"id\": \"question\", \"routingKey\": \"asked.a\", \"replyTo\": \"replies\", \"payload\": "
                        + order(7) + "}")
                .is(202);

        eventually(() -> assertThat(replies.deliveries()).singleElement().satisfies(reply -> {
            assertThat(reply.getBody()).asString(UTF_8).isEqualTo("{\"order_id\":7}");
            assertThat(reply.getProperties().getCorrelationId()).isEqualTo("question");
        }));
    }

    @Test
    void aStoppedContainerTakesNothing() {
        var container = service.bean(RabbitListenerEndpointRegistry.class).getListenerContainer("stopped");
        service.publish("waits", "stopped.a", order(1));
        eventually(() -> assertThat(rig.amqp().depth("stopped")).isOne());
        container.start();
        service.awaitDelivery("waits", "handled");
    }

    @Test
    void aQueueThatTheListenerDeclaresIsItsOwn() {
        service.publish("declared", "declared", order(1));
        service.awaitDelivery("declared", "handled");
        assertThat(rig.management().get("queues/" + rig.name() + "/bound").at("/type"))
                .isEqualTo("classic");
    }

    @Test
    void aHandlerIsChosenByTheMessagesType() {
        service.publish("{\"id\": \"refund\", \"routingKey\": \"typed.a\", \"type\": \"Refund\", \"payload\": "
                        + order(1) + "}")
                .is(202);
        service.publish("untyped", "typed.a", order(2));

        assertThat(service.awaitDelivery("untyped", "dead").at("/deliveries/0/lastError/detail"))
                .contains("@RabbitHandler");
        journal.await("typed", "Refund[orderId=1]");
    }
}
