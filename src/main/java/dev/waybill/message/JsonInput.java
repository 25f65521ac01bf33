package dev.waybill.message;

import java.io.StringWriter;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** The JSON of a request, read token by token. Each method refuses a value of the wrong kind under its field's name. */
public final class JsonInput {

    public static final int LONGEST_TEXT = 96 << 10;

    private final JsonParser parser;
    private final @Nullable CompactJson whole;

    /** The second argument has all that the parser reads, and is null for a long request. */
    JsonInput(JsonParser parser, @Nullable CompactJson whole) {
        this.parser = parser;
        this.whole = whole;
    }

    public JsonParser parser() {
        return parser;
    }

    /** Calls the reader at the value of each field. */
    void forEachField(String what, Consumer<String> reader) {
        if (!parser.isExpectedStartObjectToken()) {
            throw Refusal.invalid(what + " must be a JSON object");
        }
        Set<String> seen = new HashSet<>();
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            parser.nextToken();
            if (!seen.add(name)) {
                throw Refusal.invalid(what + " has " + Text.oneLine(name) + " twice");
            }
            reader.accept(name);
        }
    }

    /** Reads an object or array that needs no change, and gives its bytes. For any other value it reads nothing. */
    byte @Nullable [] compact(Limits limits) {
        if (whole == null || !parser.currentToken().isStructStart()) {
            return null;
        }
        // There is no such offset in UTF-16.
        int start = (int) parser.currentTokenLocation().getByteOffset();
        byte[] value = start < 0 ? null : whole.at(start, limits);
        if (value != null) {
            parser.skipChildren();
        }
        return value;
    }

    boolean isNull() {
        return parser.hasToken(JsonToken.VALUE_NULL);
    }

    /** A string that is no payload; null for JSON's null. */
    @Nullable
    String text(String field) {
        if (isNull()) {
            return null;
        }
        return string(field, LONGEST_TEXT).orElseThrow(() -> Refusal.invalid(Text.oneLine(field) + " is too long"));
    }

    /** Empty for a longer string, which is read to its end and not kept. */
    Optional<String> string(String field, long mostCharacters) {
        if (!parser.hasToken(JsonToken.VALUE_STRING)) {
            throw Refusal.invalid(Text.oneLine(field) + " must be a string");
        }
        StringWriter text = new StringWriter() {
            @Override
            public void write(char[] characters, int offset, int length) {
                if (getBuffer().length() <= mostCharacters) {
                    super.write(characters, offset, length);
                }
            }
        };
        return parser.readString(text) > mostCharacters ? Optional.empty() : Optional.of(text.toString());
    }

    public static Refusal unknownField(String name, List<String> known) {
        return Refusal.invalid(
                Text.oneLine(name) + " is not a known field; the fields are " + String.join(", ", known));
    }
}
