package dev.waybill.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Type;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.support.converter.MessageConversionException;
import org.springframework.amqp.support.converter.MessageConverter;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads a listener's parameter from JSON, with unknown fields ignored; a {@code byte[]} or a
 * {@code String} gets the body as it is. Only the parameter's type counts, never a header's.
 */
final class JsonParameters implements MessageConverter {

    private final JsonMapper json;

    JsonParameters(JsonMapper json) {
        this.json = json.rebuild()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .build();
    }

    @Override
    public Object fromMessage(org.springframework.amqp.core.Message message) {
        Type type = message.getMessageProperties().getInferredArgumentType();
        if (type == null || type == byte[].class || type == org.springframework.amqp.core.Message.class) {
            return message.getBody();
        }
        if (type == String.class) {
            return new String(message.getBody(), UTF_8);
        }
        try {
            Object value = json.readValue(message.getBody(), json.constructType(type));
            if (value == null) {
                throw new MessageConversionException("the body is the JSON value null");
            }
            return value;
        } catch (JacksonException e) {
            throw new MessageConversionException(
                    "the body is not JSON for " + type.getTypeName() + ": " + e.getOriginalMessage());
        }
    }

    @Override
    public org.springframework.amqp.core.Message toMessage(Object reply, MessageProperties properties) {
        throw new MessageConversionException("listeners do not reply");
    }
}
