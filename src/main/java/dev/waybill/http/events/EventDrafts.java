package dev.waybill.http.events;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.message.Digest;
import dev.waybill.message.EventHeaders;
import dev.waybill.message.JsonMistakes;
import dev.waybill.message.Limits;
import dev.waybill.message.MessageDraft;
import dev.waybill.message.OrderingKey;
import dev.waybill.message.Refusal;
import dev.waybill.message.Text;
import io.cloudevents.core.builder.CloudEventBuilder;
import io.cloudevents.rw.CloudEventRWException;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.MimeTypeUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Makes a message of a CloudEvent: its type is the routing key, and its source and id stand for the message's id. */
public final class EventDrafts {
    public static final String STRUCTURED = "application/cloudevents+json";
    public static final String BATCH = "application/cloudevents-batch+json";

    /** AMQP's limit on a header's name. */
    private static final int LONGEST_NAME = 255 - EventHeaders.AMQP.length();

    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private EventDrafts() {}

    /**
     * Completes the draft of a raw request, if that is an event. One with a routing key is not checked, and only gains
     * the attributes that its headers have.
     */
    public static void complete(MessageDraft draft, HttpServletRequest request, String idPrefix) {
        Map<String, String> received = new TreeMap<>();
        for (String header : Collections.list(request.getHeaderNames())) {
            String name = header.toLowerCase(Locale.ROOT);
            if (name.startsWith(EventHeaders.HTTP)) {
                received.put(
                        name.substring(EventHeaders.HTTP.length()),
                        String.join(",", Collections.list(request.getHeaders(header))));
            }
        }
        String type = requireNonNullElse(draft.contentType, "")
                .replaceFirst(";.*", "")
                .strip()
                .toLowerCase(Locale.ROOT);
        if (draft.routingKey != null) {
            received.keySet().removeIf(name -> name.length() > LONGEST_NAME);
            addHeaders(received, draft.uncountedHeaders, draft);
        } else if (type.equals(STRUCTURED)) {
            structured(draft, idPrefix);
        } else if (type.startsWith("application/cloudevents")) {
            throw new Refusal(
                    Refusal.Reason.UNSUPPORTED_TYPE, "an event's format must be " + STRUCTURED + " or " + BATCH);
        } else if (!received.isEmpty()) {
            Stream.of("specversion", "id", "source", "type")
                    .filter(name -> Collections.list(request.getHeaders(EventHeaders.HTTP + name))
                                    .size()
                            > 1)
                    .forEach(name -> {
                        throw EventAttributes.refusal(name, "is given more than once");
                    });
            binary(draft, received, idPrefix);
        }
    }

    /** For a draft whose bytes are an event in the JSON format. */
    public static MessageDraft structured(MessageDraft draft, String idPrefix) {
        if (draft.contentEncoding != null && !draft.contentEncoding.equalsIgnoreCase("identity")) {
            throw new Refusal(
                    Refusal.Reason.UNSUPPORTED_TYPE,
                    "Content-Encoding is not supported here; send the event uncompressed");
        }
        JsonNode event = parse(requireNonNull(draft.bytes));
        // First, so that in a batch an event that is refused holds back the later ones of its key.
        String givenKey = draft.orderingKey;
        draft.orderingKey = givenKey == null ? event.path("partitionkey").stringValue(null) : givenKey;
        Map<String, String> attributes = attributesOf(event);
        EventAttributes.check(attributes);
        route(draft, attributes, givenKey, idPrefix);
        return draft;
    }

    private static void binary(MessageDraft draft, Map<String, String> received, String idPrefix) {
        if (received.containsKey("datacontenttype")) {
            throw EventAttributes.refusal("datacontenttype", "must be given as Content-Type, and not as a ce- header");
        }
        Map<String, String> attributes = new LinkedHashMap<>();
        received.forEach((name, value) -> attributes.put(
                name,
                Optional.ofNullable(EventHeaders.decode(value))
                        .orElseThrow(() -> EventAttributes.refusal(name, "has percent-escapes that are not UTF-8"))));
        // A sender that encodes nothing has sent a URI's own escapes, and decoding has undone them.
        Map<String, String> checked = new LinkedHashMap<>(attributes);
        Stream.of("source", "dataschema")
                .filter(name -> received.getOrDefault(name, "").matches("[!#-~]*%[!#-~]*"))
                .forEach(name -> checked.put(name, requireNonNull(received.get(name))));
        EventAttributes.check(checked);
        addHeaders(received, draft.headers, draft);
        route(draft, attributes, draft.orderingKey, idPrefix);
    }

    private static void addHeaders(Map<String, String> received, Map<String, Object> attributes, MessageDraft draft) {
        received.forEach((name, value) -> {
            String decoded = requireNonNullElse(EventHeaders.decode(value), value);
            attributes.put(EventHeaders.AMQP + name, decoded);
            if (!EventHeaders.encode(decoded).equals(value) && EventHeaders.fitsHttp(value)) {
                draft.uncountedHeaders.put(EventHeaders.AS_RECEIVED + name, value);
            }
        });
    }

    private static void route(
            MessageDraft draft, Map<String, String> attributes, @Nullable String givenKey, String idPrefix) {
        draft.routingKey = attributes.get("type");
        Limits.checkShortString("the event's attribute type", draft.routingKey);
        draft.type = draft.type == null ? draft.routingKey : draft.type;
        draft.orderingKey = givenKey == null ? attributes.get("partitionkey") : givenKey;
        if (givenKey == null && draft.orderingKey != null) {
            if (draft.delay != null || draft.deliverAt != null) {
                throw EventAttributes.refusal(
                        "partitionkey", "is its ordering key, which cannot go with delay or deliverAt");
            }
            OrderingKey.check("the event's attribute partitionkey", draft.orderingKey);
        }
        if (draft.id == null) {
            // With the exchange, so that two teams' events never meet. An id has no underscore.
            String digest = Digest.of(
                    requireNonNull(draft.exchange),
                    requireNonNull(attributes.get("source")),
                    requireNonNull(attributes.get("id")));
            draft.id = idPrefix + "ce-" + digest.replace('_', '~');
        }
    }

    /** Only its attributes are read. Its bytes are sent on as they are. */
    private static JsonNode parse(byte[] json) {
        try {
            JsonNode event = JSON.readTree(json);
            if (!event.isObject()) {
                throw Refusal.invalid("an event must be a JSON object");
            }
            return event;
        } catch (JacksonException e) {
            throw JsonMistakes.refusal(e, 1);
        }
    }

    /** As text. One that is null counts as absent. */
    private static Map<String, String> attributesOf(JsonNode event) {
        checkData(event);
        Map<String, String> attributes = new LinkedHashMap<>();
        event.forEachEntry((name, value) -> {
            if (name.equals("data") || name.equals("data_base64") || value.isNull()) {
                return;
            }
            boolean isCore = EventAttributes.CORE.contains(name);
            if (!value.isString() && (isCore || !(value.isBoolean() || value.isInt()))) {
                throw EventAttributes.refusal(
                        name, isCore ? "must be a string" : "must be a string, a boolean or an integer of 32 bits");
            }
            attributes.put(name, value.asString());
        });
        return attributes;
    }

    private static void checkData(JsonNode event) {
        if (!event.hasNonNull("data_base64")) {
            return;
        }
        if (event.hasNonNull("data")) {
            throw Refusal.invalid("an event may have only one of data and data_base64");
        }
        try {
            Base64.getDecoder().decode(event.path("data_base64").stringValue("?"));
        } catch (IllegalArgumentException e) {
            throw Refusal.invalid("the event's data_base64 must be a string in Base64");
        }
    }

    /** Checks an event's attributes against the specification, and names the first that breaks it. */
    private static final class EventAttributes {
        private static final List<String> REQUIRED = List.of("specversion", "id", "source", "type");

        /** The attributes of the specification itself. All are text, and none may be empty. */
        static final Set<String> CORE =
                Set.of("specversion", "id", "source", "type", "datacontenttype", "dataschema", "subject", "time");

        private static final Pattern FORBIDDEN = Pattern.compile("[\\p{Cc}\\p{Cs}\\uFDD0-\\uFDEF\\uFFFE\\uFFFF]");

        private EventAttributes() {}

        static void check(Map<String, String> attributes) {
            for (String name : REQUIRED) {
                if (!attributes.containsKey(name)) {
                    throw refusal(name, "is missing");
                }
            }
            if (!"1.0".equals(attributes.get("specversion"))) {
                throw refusal("specversion", "must be 1.0");
            }
            attributes.forEach(EventAttributes::check);
        }

        static Refusal refusal(String name, String problem) {
            return Refusal.invalid("the event's attribute " + Text.oneLine(name) + " " + problem);
        }

        private static void check(String name, String value) {
            if (value.isEmpty() && (CORE.contains(name) || name.equals("partitionkey"))) {
                throw refusal(name, "must not be empty");
            }
            if (FORBIDDEN.matcher(value).find()) {
                throw refusal(name, "has a control character, or one that is not Unicode");
            }
            try {
                if (!name.equals("specversion")) {
                    CloudEventBuilder.v1().withContextAttribute(name, value);
                }
                boolean fits = switch (name) {
                    case "dataschema" -> URI.create(value).isAbsolute();
                    case "datacontenttype" -> MimeTypeUtils.parseMimeType(value).isConcrete();
                    default -> !name.isEmpty() && !name.equals("data");
                };
                if (fits) {
                    return;
                }
            } catch (CloudEventRWException | IllegalArgumentException e) {
                // Their texts do not say what is wanted.
            }
            throw refusal(
                    name,
                    switch (name) {
                        case "source" -> "must be a URI reference";
                        case "dataschema" -> "must be an absolute URI";
                        case "time" -> "must be an RFC 3339 time, such as 2030-01-31T09:00:00Z";
                        case "datacontenttype" -> "must be a media type";
                        default -> "must have a name of lower-case letters and digits, other than data";
                    });
        }
    }
}
