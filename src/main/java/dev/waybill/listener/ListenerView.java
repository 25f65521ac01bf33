package dev.waybill.listener;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.LongString;
import dev.waybill.inbox.Delivery;
import dev.waybill.inbox.QueuedMessage.Republishing;
import dev.waybill.message.Message;
import java.util.HashMap;
import java.util.Map;
import org.springframework.amqp.rabbit.support.DefaultMessagePropertiesConverter;
import org.springframework.amqp.rabbit.support.MessagePropertiesConverter;

/** The message as a listener sees it: in Spring's form, and the same on every attempt but for its number. */
public final class ListenerView {

    /** The header with the number of this attempt, from 1. */
    public static final String ATTEMPT = "waybill-attempt";

    private static final MessagePropertiesConverter SPRING = new DefaultMessagePropertiesConverter(Integer.MAX_VALUE);

    private ListenerView() {}

    static org.springframework.amqp.core.Message of(Delivery delivery, long attempt) {
        Message message = delivery.queued().message();
        Map<String, Object> headers = new HashMap<>(message.headers());
        headers.keySet()
                .removeIf(name ->
                        !Republishing.isOwnHeader(name) && (delivery.queued().isCopy() || !name.equals("x-death")));
        // Spring Messaging refuses the whole message if one of these is not text.
        headers.entrySet()
                .removeIf(header -> (header.getKey().endsWith("replyChannel")
                                || header.getKey().endsWith("errorChannel"))
                        && !(header.getValue() instanceof LongString));
        headers.put(ATTEMPT, (int) attempt);
        BasicProperties properties = message.properties()
                .builder()
                .headers(headers)
                .deliveryMode(Republishing.deliveryMode(message.properties()))
                .build();
        Envelope envelope = new Envelope(0, delivery.redelivered(), message.exchange(), message.routingKey());
        var view = new org.springframework.amqp.core.Message(
                message.body().clone(), SPRING.toMessageProperties(properties, envelope, "UTF-8"));
        view.getMessageProperties().setConsumerQueue(delivery.queued().queue());
        return view;
    }
}
