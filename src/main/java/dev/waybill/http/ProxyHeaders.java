package dev.waybill.http;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collections;
import java.util.regex.Pattern;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.ForwardedHeaderFilter;

/**
 * Spring's filter for the headers of a proxy, with a check of the prefix. Spring takes any text for one, and it ends
 * up in links and in the console's page.
 */
@Component
@Order(Ordered.HIGHEST_PRECEDENCE)
@ConditionalOnProperty(name = "server.forward-headers-strategy", havingValue = "framework")
final class ProxyHeaders extends ForwardedHeaderFilter {

    private static final String PREFIX = "X-Forwarded-Prefix";

    /** A path, or one for each proxy with commas between them. */
    private static final Pattern PATHS = Pattern.compile("(?:(?:/(?:[\\w.~:@+=-]|%\\p{XDigit}{2})++)*+/?(?:, *+|$))++");

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        if (Collections.list(request.getHeaders(PREFIX)).stream().allMatch(PATHS.asMatchPredicate())) {
            super.doFilterInternal(request, response, chain);
        } else if (request.getDispatcherType() == DispatcherType.ERROR) {
            chain.doFilter(request, response);
        } else {
            response.sendError(400, PREFIX + " must be a path such as /waybill");
        }
    }
}
