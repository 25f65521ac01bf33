package dev.waybill.http;

import dev.waybill.http.DiscardController.NewDiscard;
import dev.waybill.http.ReplayController.NewReplay;
import dev.waybill.message.JsonInput;
import dev.waybill.message.JsonMistakes;
import dev.waybill.message.Refusal;
import dev.waybill.tracking.Waybill;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.ResolvableType;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.HttpOutputMessage;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.converter.HttpMessageConverters;
import org.springframework.http.converter.json.JacksonJsonHttpMessageConverter;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.json.JsonMapper;

/** Has {@code @RequestBody} refuse a field that is unknown or given twice: a misspelt filter must not match everything. */
@Configuration(proxyBeanMethods = false)
class JsonBodies implements WebMvcConfigurer {

    /** Spring's own converter sends a chunk and then an end, which costs about as much as taking the message. */
    private static final class WaybillInOnePiece implements HttpMessageConverter<Waybill> {

        private final JsonMapper json;

        WaybillInOnePiece(JsonMapper json) {
            this.json = json;
        }

        @Override
        public List<MediaType> getSupportedMediaTypes() {
            return List.of(MediaType.APPLICATION_JSON);
        }

        @Override
        public boolean canWrite(Class<?> type, @Nullable MediaType mediaType) {
            return type == Waybill.class
                    && (mediaType == null || MediaType.APPLICATION_JSON.isCompatibleWith(mediaType));
        }

        @Override
        public void write(Waybill waybill, @Nullable MediaType mediaType, HttpOutputMessage answer) throws IOException {
            byte[] body = json.writeValueAsBytes(waybill);
            answer.getHeaders().setContentType(MediaType.APPLICATION_JSON);
            answer.getHeaders().setContentLength(body.length);
            answer.getBody().write(body);
        }

        @Override
        public boolean canRead(Class<?> type, @Nullable MediaType mediaType) {
            return false;
        }

        @Override
        public Waybill read(Class<? extends Waybill> type, HttpInputMessage request) {
            throw new UnsupportedOperationException("no route takes a waybill");
        }
    }

    private final ObjectProvider<JsonMapper> json;

    JsonBodies(ObjectProvider<JsonMapper> json) {
        this.json = json;
    }

    @Override
    public void configureMessageConverters(HttpMessageConverters.ServerBuilder converters) {
        JsonMapper strict = JsonMapper.builder(JsonFactory.builder()
                        .streamReadConstraints(StreamReadConstraints.builder()
                                .maxStringLength(JsonInput.LONGEST_TEXT)
                                .build())
                        .build())
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .build();
        converters.addCustomConverter(new WaybillInOnePiece(json.getIfUnique(JsonMapper::shared)));
        converters.addCustomConverter(new JacksonJsonHttpMessageConverter(strict) {
            @Override
            public boolean canRead(ResolvableType type, @Nullable MediaType mediaType) {
                return (type.toClass() == NewReplay.class || type.toClass() == NewDiscard.class)
                        && super.canRead(type, mediaType);
            }

            @Override
            protected boolean canWrite(@Nullable MediaType mediaType) {
                return false;
            }
        });
    }

    /** Says in the API's own words why such a body could not be read. */
    static Refusal refusal(@Nullable Throwable cause) {
        if (cause instanceof UnrecognizedPropertyException unknown) {
            return JsonInput.unknownField(
                    unknown.getPropertyName(),
                    Stream.of(unknown.getReferringClass().getRecordComponents())
                            .map(RecordComponent::getName)
                            .toList());
        }
        if (cause instanceof MismatchedInputException wrong && !wrong.getPath().isEmpty()) {
            return Refusal.invalid(wrong.getPath().get(0).getPropertyName() + " must be a single value");
        }
        return cause instanceof JacksonException unreadable && !(cause instanceof MismatchedInputException)
                ? JsonMistakes.refusal(unreadable, 1)
                : Refusal.invalid("the request body is empty, or is not one JSON object");
    }
}
