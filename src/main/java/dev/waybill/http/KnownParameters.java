package dev.waybill.http;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.message.Refusal;
import dev.waybill.message.Submission;
import dev.waybill.message.Text;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** Refuses a query parameter that its route does not have: a misspelt filter must not match everything. */
@Configuration(proxyBeanMethods = false)
class KnownParameters implements HandlerInterceptor, WebMvcConfigurer {

    @Override
    public void addInterceptors(InterceptorRegistry registry) {
        registry.addInterceptor(this);
    }

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (request.getQueryString() == null
                || !requireNonNullElse(request.getPathInfo(), request.getServletPath())
                        .startsWith("/api/")
                || !(handler instanceof HandlerMethod route)) {
            return true;
        }
        List<String> known = Stream.of(route.getMethod().getParameters())
                .flatMap(KnownParameters::namesOf)
                .toList();
        request.getParameterMap().forEach((name, values) -> {
            if (!known.contains(name)) {
                throw Refusal.invalid(Text.oneLine(name) + " is not a query parameter of this route, which has "
                        + (known.isEmpty() ? "none" : String.join(", ", known)));
            }
            if (values.length > 1) {
                throw Refusal.invalid(name + " is given more than once");
            }
        });
        return true;
    }

    private static Stream<String> namesOf(Parameter parameter) {
        if (parameter.getType().isRecord()
                && parameter.getType() != Submission.class
                && !parameter.isAnnotationPresent(RequestBody.class)) {
            return Stream.of(parameter.getType().getRecordComponents()).map(RecordComponent::getName);
        }
        return parameter.isAnnotationPresent(RequestParam.class) ? Stream.of(parameter.getName()) : Stream.empty();
    }
}
