package dev.waybill.message;

import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.MimeType;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** The value of a message's {@code payload} field. Which bytes it stands for depends on the content type, which may come later. */
final class PayloadValue {

    private final byte[] json;
    private final @Nullable String string;

    private PayloadValue(byte[] json, @Nullable String string) {
        this.json = json;
        this.string = string;
    }

    static PayloadValue read(JsonInput in, JsonFactory factory, Limits limits) {
        byte[] asSent = in.compact(limits);
        return asSent != null ? new PayloadValue(asSent, null) : rewrite(in, factory, limits);
    }

    /** Copies the value token by token, which drops its white space and keeps its order and its digits. */
    private static PayloadValue rewrite(JsonInput in, JsonFactory factory, Limits limits) {
        JsonParser parser = in.parser();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
        boolean isString = parser.hasToken(JsonToken.VALUE_STRING);
        String string = null;
        try (JsonGenerator out = factory.createGenerator(ObjectWriteContext.empty(), bytes)) {
            int depth = 0;
            do {
                JsonToken token = parser.currentToken();
                depth += (token.isStructStart() ? 1 : 0) - (token.isStructEnd() ? 1 : 0);
                if (depth > limits.jsonDepth()) {
                    throw Refusal.invalid("payload is nested more than " + limits.jsonDepth()
                            + " deep; flatten it, or send it as payloadBase64");
                }
                if (token == JsonToken.VALUE_STRING) {
                    string = in.string("payload", limits.payload().toBytes())
                            .orElseThrow(() -> limits.tooLarge("payload"));
                    out.writeString(string);
                } else if (token.isNumeric()) {
                    out.writeNumber(parser.getString());
                } else {
                    out.copyCurrentEvent(parser);
                }
                if (depth > 0) {
                    limits.checkPayload("payload", bytes.size());
                }
            } while (depth > 0 && parser.nextToken() != null);
        }
        return new PayloadValue(bytes.toByteArray(), isString ? string : null);
    }

    byte[] bytes(MimeType contentType) {
        if (contentType.getSubtype().equals("json") || "json".equals(contentType.getSubtypeSuffix())) {
            return json;
        }
        if (string == null) {
            throw Refusal.invalid("payload must be a string, since contentType is not JSON; or use payloadBase64");
        }
        return Limits.utf8("payload", string);
    }
}
