package dev.waybill.message;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StreamUtils;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;

/** Reads a message from its JSON, stops at the first limit that it passes, and checks it. */
public final class MessageInput {

    private static final List<String> FIELDS = List.of(
            "routingKey",
            "payload",
            "payloadBase64",
            "id",
            "exchange",
            "contentType",
            "headers",
            "type",
            "correlationId",
            "replyTo",
            "delay",
            "deliverAt",
            "orderingKey");

    /** Room for a message that is too deep to be refused alone, while the rest of its batch goes on. */
    private static final int DEPTH_MARGIN = 1000;

    final Limits limits;
    final List<String> exchanges;
    final JsonFactory json;
    private final Supplier<String> howToSendSeveral;

    /** The last argument is the cure for a text that holds more than one JSON value. */
    public MessageInput(Limits limits, List<String> exchanges, Supplier<String> howToSendSeveral) {
        this.limits = limits;
        this.exchanges = exchanges;
        this.howToSendSeveral = howToSendSeveral;
        this.json = factory(limits);
    }

    /** The message goes on with this trace, unless its own headers name one. */
    public Submission check(MessageDraft draft, Map<String, String> trace) {
        return draft.check(limits, exchanges, trace);
    }

    /** Reads a stream that holds one JSON value, or nothing but white space. Errors count its lines from the one given. */
    public <T> Optional<T> parse(InputStream in, int firstLine, Function<JsonInput, T> reader) {
        // One that is longer is not held whole, since it would be in memory beside the messages that are made of it.
        int longestWhole = 2 * (int) limits.payload().toBytes();
        try {
            byte[] start = in.readNBytes(longestWhole);
            return start.length < longestWhole
                    ? parse(json.createParser(ObjectReadContext.empty(), start), new CompactJson(start), reader)
                    : parse(
                            json.createParser(
                                    ObjectReadContext.empty(),
                                    new SequenceInputStream(
                                            new ByteArrayInputStream(start), StreamUtils.nonClosing(in))),
                            null,
                            reader);
        } catch (JacksonException e) {
            throw JsonMistakes.refusal(e, firstLine);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private <T> Optional<T> parse(JsonParser parser, @Nullable CompactJson whole, Function<JsonInput, T> reader) {
        try (parser) {
            if (parser.nextToken() == null) {
                return Optional.empty();
            }
            T value = reader.apply(new JsonInput(parser, whole));
            if (parser.nextToken() != null) {
                throw Refusal.invalid("more follows the JSON value; " + howToSendSeveral.get());
            }
            return Optional.of(value);
        }
    }

    public MessageDraft draft(JsonInput in) {
        return fill(new MessageDraft(), in);
    }

    MessageDraft fill(MessageDraft draft, JsonInput in) {
        in.forEachField("a message", field -> {
            switch (field) {
                case "routingKey" -> draft.routingKey = in.text(field);
                case "payload" -> draft.payload = PayloadValue.read(in, json, limits);
                case "payloadBase64" -> draft.bytes = in.isNull() ? null : base64(in);
                case "id" -> draft.id = in.text(field);
                case "exchange" -> draft.exchange = in.text(field);
                case "contentType" -> draft.contentType = in.text(field);
                case "headers" -> HeaderReader.read(in, limits, draft.headers);
                case "type" -> draft.type = in.text(field);
                case "correlationId" -> draft.correlationId = in.text(field);
                case "replyTo" -> draft.replyTo = in.text(field);
                case "delay" -> draft.delay = in.text(field);
                case "deliverAt" -> draft.deliverAt = in.text(field);
                case "orderingKey" -> draft.orderingKey = in.text(field);
                default -> throw JsonInput.unknownField(field, FIELDS);
            }
        });
        return draft;
    }

    byte[] base64(JsonInput in) {
        String text = in.string("payloadBase64", limits.payload().toBytes() * 3 / 2 + 4)
                .orElseThrow(() -> limits.tooLarge("payloadBase64"));
        try {
            // The base64 command breaks its output into lines.
            return Base64.getDecoder().decode(StringUtils.trimAllWhitespace(text));
        } catch (IllegalArgumentException e) {
            throw Refusal.invalid("payloadBase64 is not Base64 in the standard alphabet: " + e.getMessage());
        }
    }

    /** Sets Jackson's own limits, so that they refuse nothing that Waybill's allow. */
    private static JsonFactory factory(Limits limits) {
        int depth = limits.jsonDepth() + DEPTH_MARGIN;
        return JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(depth)
                        .maxStringLength((int) limits.request().toBytes())
                        .build())
                .streamWriteConstraints(
                        StreamWriteConstraints.builder().maxNestingDepth(depth).build())
                .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
                // Names that collide in the parser's table are valid JSON all the same.
                .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
                .build();
    }

    /** Reads a message's {@code headers} field, whose values keep their JSON types. */
    static final class HeaderReader {
        private HeaderReader() {}

        static void read(JsonInput in, Limits limits, Map<String, Object> headers) {
            if (!in.isNull()) {
                in.forEachField("headers", name -> {
                    headers.put(name, value(in, "headers." + Text.oneLine(name)));
                    limits.checkHeaderCount(headers.size());
                });
            }
        }

        private static Object value(JsonInput in, String field) {
            JsonParser parser = in.parser();
            JsonToken token = parser.currentToken();
            if (token == JsonToken.VALUE_STRING) {
                return requireNonNull(in.text(field));
            }
            if (token.isBoolean()) {
                return parser.getBooleanValue();
            }
            if (token == JsonToken.VALUE_NUMBER_INT && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
                return parser.getLongValue();
            }
            if (token == JsonToken.VALUE_NUMBER_FLOAT && Double.isFinite(parser.getDoubleValue())) {
                return parser.getDoubleValue();
            }
            throw notAScalar(field);
        }

        static Refusal notAScalar(String field) {
            return Refusal.invalid(field + " must be a string, a boolean, or a number that fits 64 bits");
        }
    }
}
