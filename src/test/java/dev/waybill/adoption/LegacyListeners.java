package dev.waybill.adoption;

import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Channel;
import dev.waybill.adoption.Legacy.Order;
import dev.waybill.adoption.Legacy.Refund;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.ImmediateAcknowledgeAmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.annotation.Exchange;
import org.springframework.amqp.rabbit.annotation.QueueBinding;
import org.springframework.amqp.rabbit.annotation.RabbitHandler;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.SendTo;
import reactor.core.publisher.Mono;

/** One listener of each kind. An order whose item is "bad" fails. */
class LegacyListeners {

    final CountDownLatch threeAtOnce = new CountDownLatch(3);
    final AtomicInteger mostAtOnce = new AtomicInteger();

    private final AtomicInteger atOnce = new AtomicInteger();
    private final Journal journal;

    LegacyListeners(Journal journal) {
        this.journal = journal;
    }

    @RabbitListener(queues = "auto")
    void failsOnce(Order order) {
        if (journal.note("auto", order.orderId() + " " + order.itemName()) == 1
                && order.itemName().equals("bad")) {
            throw new IllegalStateException("not yet");
        }
    }

    @RabbitListener(queues = "immediate")
    void givesUp(Order order) {
        journal.note("immediate", order.orderId());
        throw new ImmediateAcknowledgeAmqpException("no use");
    }

    @RabbitListener(queues = "acked", ackMode = "MANUAL")
    void acks(Order order, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag) throws IOException {
        journal.note("acked", order.orderId());
        channel.basicAck(tag, false);
    }

    @RabbitListener(queues = "nacked", ackMode = "MANUAL")
    void triesTwice(Message message, Channel channel) throws IOException {
        MessageProperties properties = message.getMessageProperties();
        journal.note("nacked", properties.getRedelivered() ? "again" : "first");
        channel.basicNack(properties.getDeliveryTag(), false, !properties.getRedelivered());
    }

    /** Acks three at a time, from another thread. */
    @RabbitListener(queues = "later", ackMode = "MANUAL")
    void collects(Order order, Channel channel, @Header(AmqpHeaders.DELIVERY_TAG) long tag) {
        journal.note("later", order.orderId());
        if (journal.of("later").size() % 3 == 0) {
            CompletableFuture.delayedExecutor(50, MILLISECONDS).execute(() -> {
                try {
                    channel.basicAck(tag, true);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        }
    }

    @RabbitListener(queues = "future")
    CompletableFuture<Void> inAFuture(Order order) {
        return CompletableFuture.runAsync(
                () -> {
                    if (journal.note("future", order.orderId()) == 1) {
                        throw new IllegalStateException("not yet");
                    }
                },
                CompletableFuture.delayedExecutor(20, MILLISECONDS));
    }

    @RabbitListener(queues = "mono")
    Mono<Refund> inAMono(Order order) {
        return Mono.delay(ofMillis(20)).map(late -> new Refund(order.orderId()));
    }

    @RabbitListener(queues = "asked")
    @SendTo("shop/answers")
    Refund answers(Order order) {
        return new Refund(order.orderId());
    }

    @RabbitListener(queues = "answers")
    void answered(Refund refund) {
        journal.note("answers", refund.orderId());
    }

    @RabbitListener(queues = "by-type")
    static class ByType {

        private final Journal journal;

        ByType(Journal journal) {
            this.journal = journal;
        }

        @RabbitHandler
        void order(Order order) {
            journal.note("by-type", "order " + order.orderId());
        }

        @RabbitHandler
        void refund(Refund refund, Message message, Channel channel) {
            journal.note("by-type", "refund " + refund.orderId());
        }

        @RabbitHandler(isDefault = true)
        void other(Object other) {
            journal.note("by-type", "other " + other);
        }
    }

    /** It has one consumer, and so may count on being called by one thread at a time. */
    @RabbitListener(queues = {"left", "right"})
    void either(Order order, @Header(AmqpHeaders.CONSUMER_QUEUE) String queue) throws InterruptedException {
        mostAtOnce.accumulateAndGet(atOnce.incrementAndGet(), Math::max);
        MILLISECONDS.sleep(20);
        atOnce.decrementAndGet();
        journal.note(queue, order.orderId());
    }

    @RabbitListener(
            concurrency = "3",
            bindings =
                    @QueueBinding(
                            value = @org.springframework.amqp.rabbit.annotation.Queue("bound"),
                            exchange = @Exchange(name = "shop", type = "topic"),
                            key = "bound"))
    void together(Order order) throws InterruptedException {
        threeAtOnce.countDown();
        journal.note("bound", threeAtOnce.await(60, SECONDS));
    }

    @RabbitListener(id = "stopped", queues = "stopped", autoStartup = "false")
    void onceStarted(Order order) {
        journal.note("stopped", order.orderId());
    }

    @RabbitListener(queues = "guarded", errorHandler = "forgiving")
    void guarded(Order order) {
        throw new IllegalStateException(order.itemName());
    }

    @RabbitListener(queues = "serial")
    void inOrder(Order order) {
        if (journal.note("serial", order.orderId()) < 5 && order.itemName().equals("bad")) {
            throw new IllegalStateException("not yet");
        }
    }

    @RabbitListener(queues = "tenants", containerFactory = "tenantFactory")
    void forATenant(Order order) {
        journal.note("tenants", Legacy.TENANT.get());
    }

    @RabbitListener(queues = "retried", containerFactory = "retryingFactory")
    void alwaysFails(Order order) {
        journal.note("retried", order.orderId());
        throw new IllegalStateException("out of stock");
    }

    @RabbitListener(queues = "errors")
    void failed(Order order, @Header("x-exception-message") String why) {
        journal.note("errors", order.orderId() + " " + why);
    }

    @RabbitListener(queues = "looping", concurrency = "2")
    void thirdTimeLucky(
            Order order,
            @Header(name = "x-death", required = false) List<Map<String, ?>> deaths,
            @Header(AmqpHeaders.RECEIVED_ROUTING_KEY) String key) {
        long rejections = deaths == null
                ? 0
                : deaths.stream()
                        .filter(death -> death.get("queue").equals("looping"))
                        .mapToLong(death -> (Long) death.get("count"))
                        .sum();
        journal.note("looping", key + " " + rejections);
        if (rejections < 2) {
            throw new AmqpRejectAndDontRequeueException("later");
        }
    }

    @RabbitListener(queues = "batched", containerFactory = "batchFactory")
    void inBatches(List<Order> orders) {
        orders.forEach(order -> journal.note("batched", order.orderId()));
    }

    @RabbitListener(queues = "#{broadcasts.name}")
    void broadcast(Order order) {
        journal.note("broadcast", order.orderId());
    }
}
