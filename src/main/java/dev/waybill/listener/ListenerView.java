package dev.waybill.listener;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.LongString;
import dev.waybill.inbox.Delivery;
import dev.waybill.inbox.QueuedMessage.Republishing;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import java.util.HashMap;
import java.util.Map;
import org.springframework.amqp.rabbit.support.DefaultMessagePropertiesConverter;
import org.springframework.amqp.rabbit.support.MessagePropertiesConverter;

/** The message as a listener sees it: in Spring's form, and the same on every attempt but for its number. */
final class ListenerView {

    /** The header with the number of this attempt, from 1. */
    static final String ATTEMPT = "waybill-attempt";

    private final MessagePropertiesConverter converter;
    private final boolean adopted;

    /** An adopted listener sees all as it did in Spring. Any other gets long headers as text, and none of the broker's counts. */
    ListenerView(MessagePropertiesConverter containers, boolean adopted) {
        this.adopted = adopted;
        this.converter = adopted || containers.getClass() != DefaultMessagePropertiesConverter.class
                ? containers
                : new DefaultMessagePropertiesConverter(Integer.MAX_VALUE);
    }

    org.springframework.amqp.core.Message of(Delivery delivery, long attempt, long tag) {
        Message message = delivery.queued().message();
        Map<String, Object> headers = new HashMap<>(message.headers());
        // What a copy says of its trip is about Waybill's own retry queues.
        headers.keySet()
                .removeIf(name -> !Republishing.isOwnHeader(name)
                        && (delivery.queued().isCopy() || !(adopted || name.equals("x-death"))));
        if (adopted && delivery.queued().isCopy()) {
            headers.computeIfAbsent("x-death", name -> headers.get(Headers.PREFIX + name));
        }
        // Spring Messaging refuses the whole message if one of these is not text.
        headers.entrySet()
                .removeIf(header -> (header.getKey().endsWith("replyChannel")
                                || header.getKey().endsWith("errorChannel"))
                        && !(header.getValue() instanceof LongString));
        if (adopted) {
            // It goes along if the listener publishes the message again past the outbox.
            headers.put(Headers.TRIP, delivery.identity().fingerprint());
        }
        headers.put(ATTEMPT, (int) attempt);
        BasicProperties properties = message.properties()
                .builder()
                .headers(headers)
                .deliveryMode(Republishing.deliveryMode(message.properties()))
                .build();
        Envelope envelope =
                new Envelope(tag, delivery.redelivered() || attempt > 1, message.exchange(), message.routingKey());
        var view = new org.springframework.amqp.core.Message(
                message.body().clone(), converter.toMessageProperties(properties, envelope, "UTF-8"));
        view.getMessageProperties().setConsumerQueue(delivery.queued().queue());
        view.getMessageProperties().setConsumerTag("waybill");
        return view;
    }
}
