package dev.waybill.rabbit;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import dev.waybill.message.Message;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.support.MessagePropertiesConverter;

/**
 * Carries the client's own properties through Spring AMQP untouched. Spring's converter changes some headers, makes a
 * republished message transient, and throws on a return whose properties the broker has accepted.
 */
final class RawProperties implements MessagePropertiesConverter {

    private static final class Carrier extends MessageProperties {

        private static final long serialVersionUID = 1L;

        private final transient BasicProperties raw;

        Carrier(BasicProperties raw) {
            this.raw = raw;
        }
    }

    /** The properties of a message that came through this converter. */
    static BasicProperties of(org.springframework.amqp.core.Message message) {
        return ((Carrier) message.getMessageProperties()).raw;
    }

    static org.springframework.amqp.core.Message wrap(Message message) {
        return new org.springframework.amqp.core.Message(message.body(), new Carrier(message.properties()));
    }

    @Override
    public MessageProperties toMessageProperties(BasicProperties source, @Nullable Envelope envelope, String charset) {
        return new Carrier(source);
    }

    /** Adds the two headers by which {@code RabbitTemplate} recognises a returned message. */
    @Override
    public BasicProperties fromMessageProperties(MessageProperties source, String charset) {
        BasicProperties raw = ((Carrier) source).raw;
        Map<String, Object> headers = new HashMap<>(requireNonNullElse(raw.getHeaders(), Map.of()));
        headers.putAll(source.getHeaders());
        return raw.builder().headers(headers).build();
    }
}
