package dev.waybill.listener;

import dev.waybill.message.Headers;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.support.converter.MessageConversionException;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.amqp.support.converter.SimpleMessageConverter;

/**
 * Chooses who reads a message for a listener: the application's converter, or {@link JsonParameters}.
 *
 * @param own the converter of the listener's container factory
 * @param ownReadsAll true under {@code waybill.adopt}, where it also writes what {@code WaybillTemplate} sends
 * @param adopted whether the listener has had Spring's default converter where it has no other
 * @param handlerTypes those of a class with {@code @RabbitHandler}s, with that of the default one under {@code true}
 */
record ListenerConverter(
        JsonParameters json,
        @Nullable MessageConverter own,
        boolean ownReadsAll,
        boolean adopted,
        Map<Type, Boolean> handlerTypes)
        implements MessageConverter {

    private static final MessageConverter SPRINGS = new SimpleMessageConverter();
    private static final String TYPE_HEADER = "__TypeId__";

    @Override
    public Object fromMessage(Message message) {
        MessageProperties properties = message.getMessageProperties();
        Map<String, ?> headers = properties.getHeaders();
        Type type = properties.getInferredArgumentType();
        boolean writtenByWaybill = headers.containsKey(Headers.STAMP)
                && Headers.isMadeByWaybill(headers)
                && !headers.containsKey(TYPE_HEADER);
        boolean wantsTheBytes = !adopted && handlerTypes.isEmpty() && (type == null || type == byte[].class);
        if (own != null && (ownReadsAll || !(writtenByWaybill || wantsTheBytes))) {
            return own.fromMessage(message);
        }
        if (adopted && !writtenByWaybill) {
            return SPRINGS.fromMessage(message);
        }
        if (!handlerTypes.isEmpty()) {
            properties.setInferredArgumentType(handlerTypeFor(properties));
        }
        return json.fromMessage(message);
    }

    @Override
    public Message toMessage(Object reply, MessageProperties properties) {
        return toMessage(reply, properties, null);
    }

    @Override
    public Message toMessage(Object reply, MessageProperties properties, @Nullable Type type) {
        MessageConverter writer =
                own != null ? own : adopted || reply instanceof String || reply instanceof byte[] ? SPRINGS : json;
        return writer.toMessage(reply, properties, type);
    }

    /** The message can name only a type that a handler takes. */
    private Type handlerTypeFor(MessageProperties properties) {
        String named = "." + Objects.toString(properties.getHeaders().get(TYPE_HEADER), properties.getType());
        return Stream.<Predicate<Type>>of(
                        type -> ("." + type.getTypeName().replace('$', '.')).endsWith(named.replace('$', '.')),
                        type -> handlerTypes.size() == 1 || Boolean.TRUE.equals(handlerTypes.get(type)))
                .flatMap(fits -> handlerTypes.keySet().stream().filter(fits))
                .findFirst()
                .orElseThrow(
                        () -> new MessageConversionException(
                                "the message's type is not the name of a class that a @RabbitHandler takes, and none has isDefault"));
    }
}
