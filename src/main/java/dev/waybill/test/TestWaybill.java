package dev.waybill.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.client.MessageWriter;
import dev.waybill.client.OutgoingMessage;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.Submission;
import dev.waybill.tracking.Waybill;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.support.DefaultMessagePropertiesConverter;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a test with {@link AutoConfigureTestWaybill} has in the place of the servers. Sends are checked as always, and then only
 * recorded. No listener runs until the test delivers something. All is forgotten after each test.
 *
 * <pre>{@code
 * assertThat(waybill.sent("order.placed", OrderPlaced.class)).containsExactly(new OrderPlaced(7, 990));
 * assertThat(waybill.deliver("billing", new OrderPlaced(8, 0)).state()).isEqualTo("dead");
 * }</pre>
 */
public final class TestWaybill {

    /** More would be listeners that answer each other without end. */
    private static final int MOST_DELIVERED = 10_000;

    /**
     * One message that was sent.
     *
     * @param message its body, properties and headers
     * @param deliverAt null unless it was given
     */
    public record Sent(
            String id,
            String exchange,
            String routingKey,
            org.springframework.amqp.core.Message message,
            Duration delay,
            @Nullable Instant deliverAt) {}

    private static final DefaultMessagePropertiesConverter PROPERTIES = new DefaultMessagePropertiesConverter();

    private final RecordedSends sends;
    private final DirectDeliveries deliveries;
    private final MessageWriter writer;
    private final BeanFactory application;
    private final Set<String> delivered = ConcurrentHashMap.newKeySet();

    TestWaybill(RecordedSends sends, DirectDeliveries deliveries, MessageWriter writer, BeanFactory application) {
        this.sends = sends;
        this.deliveries = deliveries;
        this.writer = writer;
        this.application = application;
    }

    /** In order: what is committed, and what the calling thread's open transaction has sent. A rollback takes its messages out. */
    public List<Sent> sent() {
        return sends.all().stream()
                .map(submission -> {
                    Message message = submission.message();
                    return new Sent(
                            submission.id(),
                            message.exchange(),
                            message.routingKey(),
                            new org.springframework.amqp.core.Message(
                                    message.body(),
                                    PROPERTIES.toMessageProperties(message.properties(), null, "UTF-8")),
                            submission.delay(),
                            submission.deliverAt().equals(Instant.EPOCH) ? null : submission.deliverAt());
                })
                .toList();
    }

    /** The payloads of those with this routing key, read back from their bytes. */
    public <T> List<T> sent(String routingKey, Class<T> type) {
        return sent().stream()
                .filter(sent -> sent.routingKey().equals(routingKey))
                .map(sent -> type.cast(read(sent.message(), type)))
                .toList();
    }

    /**
     * Runs the queue's listener, through its converter and advice, until the message is {@code handled}, {@code dead} or
     * {@code rejected}. It is {@code waiting} if the listener's receiver is unavailable, and {@code handling} if no ack comes.
     *
     * @param payload is written as by {@code WaybillTemplate}. It can be an {@link OutgoingMessage}, or Spring AMQP's own
     *     {@code Message}, which comes as from another publisher
     */
    public Waybill.Delivery deliver(String queue, Object payload) {
        if (payload instanceof org.springframework.amqp.core.Message given) {
            MessageProperties properties = given.getMessageProperties();
            return deliveries.deliver(
                    queue,
                    new Message(
                            requireNonNullElse(properties.getReceivedExchange(), ""),
                            requireNonNullElse(properties.getReceivedRoutingKey(), queue),
                            PROPERTIES.fromMessageProperties(properties, "UTF-8"),
                            given.getBody()));
        }
        OutgoingMessage message = payload instanceof OutgoingMessage whole ? whole : OutgoingMessage.of(queue, payload);
        return deliveries.deliver(
                queue, published(writer.write(message, Map.of()).submission()));
    }

    /** Delivers each sent message to the queues that it is bound for, whatever its delay, and then what their listeners have sent. */
    public List<Waybill.Delivery> deliverSent() {
        List<Waybill.Delivery> results = new ArrayList<>();
        for (List<Submission> next = undelivered(); !next.isEmpty(); next = undelivered()) {
            Assert.state(delivered.size() <= MOST_DELIVERED, "The listeners go on sending after 10,000 messages");
            for (Submission submission : next) {
                Message message = published(submission);
                deliveries.queuesFor(message).forEach(queue -> results.add(deliveries.deliver(queue, message)));
            }
        }
        return results;
    }

    public void reset() {
        sends.clear();
        deliveries.clear();
        delivered.clear();
    }

    private List<Submission> undelivered() {
        return sends.all().stream()
                .filter(submission -> delivered.add(submission.id()))
                .toList();
    }

    private static Message published(Submission submission) {
        return submission.message().stamped("test", Instant.now());
    }

    private Object read(org.springframework.amqp.core.Message message, Class<?> type) {
        MessageProperties properties = message.getMessageProperties();
        properties.setInferredArgumentType(type);
        Optional<MessageConverter> converter = properties.getHeaders().get(Headers.SENDER) instanceof String sender
                        && application.containsBean(sender)
                ? Optional.of(application.getBean(sender, RabbitTemplate.class).getMessageConverter())
                : writer.converter();
        if (type == byte[].class) {
            return message.getBody();
        }
        if (converter.isPresent()) {
            return converter.get().fromMessage(message);
        }
        return type == String.class && !properties.getContentType().contains("json")
                ? new String(message.getBody(), UTF_8)
                : application
                        .getBeanProvider(JsonMapper.class)
                        .getIfUnique(JsonMapper::shared)
                        .readValue(message.getBody(), type);
    }
}
