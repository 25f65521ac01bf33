package dev.waybill.http;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.config.Telemetry;
import dev.waybill.http.PublishRouteDocs.NewMessage;
import dev.waybill.http.access.Callers;
import dev.waybill.http.access.PublishRights;
import dev.waybill.message.Limits;
import dev.waybill.message.Mending;
import dev.waybill.message.MessageDraft;
import dev.waybill.message.MessageInput;
import dev.waybill.message.Refusal;
import dev.waybill.message.Submission;
import dev.waybill.operations.MendedReplays;
import dev.waybill.outbox.Outbox;
import jakarta.servlet.http.HttpServletRequest;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.MethodParameter;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Reads the messages of a request, within its caller's rights, and puts them in its trace. */
@Component
final class MessageReader implements HandlerMethodArgumentResolver, WebMvcConfigurer {

    final MessageInput input;
    final Limits limits;
    final Supplier<PublishRights> rights;
    private final Supplier<Map<String, String>> trace;

    @Autowired
    MessageReader(Limits limits, Outbox outbox, Telemetry telemetry) {
        this(limits, outbox.exchanges(), telemetry.currentTrace(), Callers::publishRights);
    }

    MessageReader(
            Limits limits,
            List<String> exchanges,
            Supplier<Map<String, String>> trace,
            Supplier<PublishRights> rights) {
        this.rights = rights;
        this.limits = limits;
        this.input = new MessageInput(
                limits,
                exchanges,
                () -> "send several messages to " + PrefixedLinks.to("/api/batches")
                        + ", as an array or one a line as application/x-ndjson");
        this.trace = trace;
    }

    @Override
    public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(this);
    }

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
        return parameter.getParameterType() == Submission.class;
    }

    /** The body keeps its room in {@code limits.requests-in-progress} until the request ends. */
    @Override
    public Submission resolveArgument(
            MethodParameter parameter,
            @Nullable ModelAndViewContainer model,
            NativeWebRequest web,
            @Nullable WebDataBinderFactory binders) {
        HttpServletRequest request = requireNonNull(web.getNativeRequest(HttpServletRequest.class));
        return one(
                RequestBodies.open(request, MediaType.APPLICATION_JSON),
                request.getHeader(PublishRouteDocs.IDEMPOTENCY_KEY));
    }

    Submission one(InputStream body, @Nullable String idempotencyKey) {
        return check(input.parse(body, 1, input::draft)
                .orElseThrow(() ->
                        Refusal.invalid("the request body is empty; send a message such as " + NewMessage.EXAMPLE))
                .withKey(idempotencyKey));
    }

    Submission check(MessageDraft draft) {
        return input.check(rights.get().apply(draft), trace.get());
    }

    /** What the request for a replay wants changed. The body may be empty, and whatever its content type says, it is JSON. */
    Mending mending(HttpServletRequest request, boolean withRoutingKey) {
        return Mending.read(input, RequestBodies.open(request), withRoutingKey);
    }

    MendedReplays.Operator operator() {
        PublishRights caller = rights.get();
        return new MendedReplays.Operator(requireNonNullElse(caller.name(), ""), caller.idPrefix());
    }
}
