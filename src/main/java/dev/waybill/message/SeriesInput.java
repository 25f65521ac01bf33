package dev.waybill.message;

import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.MimeTypeUtils;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Reads a message that is one of several, as in a batch or a table. One that is refused is still read to its end, so that
 * the next can be found, and {@link #possibleKeysOf} knows which key's later messages must not overtake it.
 */
public final class SeriesInput {
    private final MessageInput input;

    public SeriesInput(MessageInput input) {
        this.input = input;
    }

    /** Reads and checks one message, which gets this id unless it has one. */
    public Submission read(byte[] text, String defaultId, Map<String, String> trace) {
        return read(new MessageDraft(), text, defaultId, trace);
    }

    /** The same, through a draft that the caller can ask {@link #possibleKeysOf} about if the message is refused. */
    public Submission read(MessageDraft draft, byte[] text, String defaultId, Map<String, String> trace) {
        if (input.parse(new ByteArrayInputStream(text), 1, in -> fillToTheEnd(draft, in))
                .isEmpty()) {
            throw Refusal.invalid("the message is empty");
        }
        draft.id = requireNonNullElse(draft.id, defaultId);
        return input.check(draft, trace);
    }

    public MessageDraft fillToTheEnd(MessageDraft draft, JsonInput in) {
        JsonParser parser = in.parser();
        int outside = depthAroundValue(parser);
        try {
            return input.fill(draft, in);
        } catch (Refusal refusal) {
            // From the value that was refused, which may be one of the two under a misspelt name, or a key that is a
            // number.
            boolean readable = !refusal.detail().endsWith("is too long");
            for (; parser.streamReadContext().getNestingDepth() > outside; parser.nextToken(), readable = true) {
                if (readable
                        && parser.currentToken().isScalarValue()
                        && !in.isNull()
                        && parser.streamReadContext().getNestingDepth() == outside + 1) {
                    switch (String.valueOf(parser.currentName())
                            .toLowerCase(Locale.ROOT)
                            .replaceAll("[-_ ]", "")) {
                        case "orderingkey" -> draft.orderingKey = textAt(in);
                        case "exchange" -> draft.exchange = textAt(in);
                        default -> {}
                    }
                }
            }
            throw refusal;
        }
    }

    private static @Nullable String textAt(JsonInput in) {
        return in.parser().hasToken(JsonToken.VALUE_STRING)
                ? in.string("", JsonInput.LONGEST_TEXT).orElse(null)
                : in.parser().getString();
    }

    /** The value at the parser as the bytes of a JSON payload, whose size is checked later. */
    public byte[] valueAsPayload(JsonInput in) {
        JsonParser parser = in.parser();
        int outside = depthAroundValue(parser);
        try {
            return PayloadValue.read(in, input.json, input.limits.withAnyPayload())
                    .bytes(MimeTypeUtils.APPLICATION_JSON);
        } catch (Refusal refusal) {
            while (parser.streamReadContext().getNestingDepth() > outside) {
                parser.nextToken();
            }
            throw refusal;
        }
    }

    /**
     * The key of a message that was refused; none if it has none, or it was not reached. Unless the message names a known
     * exchange, that name or its field may be the mistake, so the key is one of each exchange.
     */
    public List<OrderingKey> possibleKeysOf(MessageDraft draft) {
        String text = draft.orderingKey;
        String named = draft.exchange;
        return text == null
                ? List.of()
                : (named != null && input.exchanges.contains(named) ? List.of(named) : input.exchanges)
                        .stream()
                                .map(exchange -> new OrderingKey(exchange, text))
                                .toList();
    }

    private static int depthAroundValue(JsonParser parser) {
        return parser.streamReadContext().getNestingDepth()
                - (parser.currentToken().isStructStart() ? 1 : 0);
    }
}
