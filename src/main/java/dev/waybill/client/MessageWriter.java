package dev.waybill.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.client.Destination.Checked;
import dev.waybill.message.Limits;
import dev.waybill.message.Message;
import dev.waybill.message.MessageIds;
import dev.waybill.message.MessageInput;
import dev.waybill.message.Refusal;
import dev.waybill.message.SeriesInput;
import dev.waybill.message.Submission;
import dev.waybill.topology.TopologySettings;
import dev.waybill.topology.TopologySettings.ExchangeSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.support.DefaultMessagePropertiesConverter;
import org.springframework.amqp.support.converter.MessageConversionException;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** Writes an {@link OutgoingMessage}, and checks it as a POST is checked. */
public final class MessageWriter {

    private final SeriesInput input;
    private final JsonMapper json;
    private final Supplier<Optional<MessageConverter>> adoptedConverter;

    MessageWriter(
            Limits limits,
            TopologySettings topology,
            ObjectProvider<JsonMapper> json,
            ObjectProvider<AdoptedTemplates> adopted) {
        List<String> exchanges =
                topology.exchanges().stream().map(ExchangeSettings::name).toList();
        this.input = new SeriesInput(new MessageInput(limits, exchanges, () -> "the payload must be written as one"));
        this.json = json.getIfUnique(JsonMapper::shared);
        this.adoptedConverter = SingletonSupplier.of(
                () -> Optional.ofNullable(adopted.getIfAvailable()).flatMap(AdoptedTemplates::converter));
    }

    /** Throws a {@link Refusal} that names the field. */
    public Checked write(OutgoingMessage message, Map<String, String> trace) {
        Object payload = message.payloadToConvert();
        MessageConverter converter = adoptedConverter.get().orElse(null);
        return payload == null || converter == null
                ? asJson(message, trace)
                : converted(message, payload, converter, trace);
    }

    /** The application's converter, if it writes the payloads. */
    public Optional<MessageConverter> converter() {
        return adoptedConverter.get();
    }

    private Checked asJson(OutgoingMessage message, Map<String, String> trace) {
        String id = MessageIds.generate();
        byte[] text = message.toJson(id, json);
        return new Checked(input.read(text, id, trace), text.length, () -> new String(text, UTF_8));
    }

    /** What the converter adds, such as the name of the type, is not the caller's, and is not checked. */
    private Checked converted(
            OutgoingMessage message, Object payload, MessageConverter converter, Map<String, String> trace) {
        org.springframework.amqp.core.Message written;
        try {
            written = converter.toMessage(payload, new MessageProperties());
        } catch (MessageConversionException | IllegalArgumentException e) {
            throw Refusal.invalid("the application's MessageConverter cannot write the payload: " + e.getMessage());
        }
        BasicProperties added =
                new DefaultMessagePropertiesConverter().fromMessageProperties(written.getMessageProperties(), "UTF-8");
        Checked checked = asJson(message.withBody(written.getBody()), trace);
        Submission valid = checked.submission();
        Message bare = valid.message();
        BasicProperties properties = bare.properties()
                .builder()
                .contentType(added.getContentType())
                .contentEncoding(added.getContentEncoding())
                .build();
        Message whole = new Message(bare.exchange(), bare.routingKey(), properties, bare.body())
                .withHeaders(added.getHeaders());
        return Checked.asItIs(new Submission(whole, valid.delay(), valid.deliverAt(), null), checked.bytes());
    }
}
