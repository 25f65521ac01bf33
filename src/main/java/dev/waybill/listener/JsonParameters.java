package dev.waybill.listener;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.message.ContentEncoding;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.support.converter.MessageConversionException;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.util.unit.DataSize;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads a listener's parameter from JSON, with unknown fields ignored. A {@code String} gets the text, and a
 * {@code byte[]} the body as it is, also if it is compressed. Only the parameter's type counts, never a header's.
 */
final class JsonParameters implements MessageConverter {

    private final JsonMapper json;

    private final int maxInflatedBytes;

    JsonParameters(JsonMapper json, DataSize maxInflated) {
        this.maxInflatedBytes = (int) maxInflated.toBytes();
        this.json = json.rebuild()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .build();
    }

    @Override
    public Object fromMessage(Message message) {
        Type type = message.getMessageProperties().getInferredArgumentType();
        if (type == null || type == byte[].class || type == Message.class) {
            return message.getBody();
        }
        ContentEncoding encoding =
                ContentEncoding.of(message.getMessageProperties().getContentEncoding());
        try {
            byte[] body = encoding.inflate(message.getBody(), maxInflatedBytes, "waybill.inbox.max-inflated-bytes");
            Charset charset =
                    encoding.charsetWith(message.getMessageProperties().getContentType());
            if (type == String.class) {
                return text(body, charset);
            }
            Object value = charset.equals(UTF_8)
                    ? json.readValue(body, json.constructType(type))
                    : json.readValue(text(body, charset), json.constructType(type));
            if (value == null) {
                throw new MessageConversionException("the body is the JSON value null");
            }
            return value;
        } catch (IllegalArgumentException e) {
            throw new MessageConversionException("the content type names an unknown charset: " + e.getMessage());
        } catch (IOException e) {
            throw new MessageConversionException("the body cannot be inflated: " + e.getMessage());
        } catch (JacksonException e) {
            throw new MessageConversionException(
                    "the body is not JSON for " + type.getTypeName() + ": " + e.getOriginalMessage());
        }
    }

    /** {@code new String} would put question marks for what it cannot read, and the message would count as handled. */
    private static String text(byte[] body, Charset charset) {
        try {
            return charset.newDecoder().decode(ByteBuffer.wrap(body)).toString();
        } catch (CharacterCodingException e) {
            throw new MessageConversionException(
                    "the body is not text in " + charset + "; name its charset in the content type, or take a byte[]");
        }
    }

    @Override
    public Message toMessage(Object reply, MessageProperties properties) {
        properties.setContentType(MessageProperties.CONTENT_TYPE_JSON);
        return new Message(json.writeValueAsBytes(reply), properties);
    }
}
