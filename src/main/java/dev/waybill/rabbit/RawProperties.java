package dev.waybill.rabbit;

import static java.util.Objects.requireNonNullElse;
import static org.springframework.amqp.rabbit.connection.PublisherCallbackChannel.RETURNED_MESSAGE_CORRELATION_KEY;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.LongString;
import dev.waybill.message.Headers;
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

    /** The id of the {@code CorrelationData} with which a returned message was sent. */
    static String correlationOf(org.springframework.amqp.core.Message returned) {
        return String.valueOf(of(returned).getHeaders().get(Headers.PUBLISH));
    }

    /**
     * Adds the two headers by which a returned message is recognised. Spring's name for the second is left to the message:
     * some consumers filter repeats by what their own publisher has put there.
     */
    @Override
    public BasicProperties fromMessageProperties(MessageProperties source, String charset) {
        BasicProperties raw = ((Carrier) source).raw;
        Map<String, Object> headers = new HashMap<>(requireNonNullElse(raw.getHeaders(), Map.of()));
        // Spring casts it while it reads a return.
        headers.computeIfPresent(
                RETURNED_MESSAGE_CORRELATION_KEY, (name, own) -> own instanceof LongString ? own : String.valueOf(own));
        source.getHeaders()
                .forEach((name, value) ->
                        headers.put(name.equals(RETURNED_MESSAGE_CORRELATION_KEY) ? Headers.PUBLISH : name, value));
        return raw.builder().headers(headers).build();
    }
}
