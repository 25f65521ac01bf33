package dev.waybill.http;

import jakarta.servlet.http.HttpServletRequest;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Paths as the caller must write them: under the context path and an application's base path, or under the prefix that a proxy has stripped. */
final class PrefixedLinks {

    private PrefixedLinks() {}

    /** Call it on the request's thread. On any other it knows no prefix. */
    static String to(String route) {
        if (!(RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current)) {
            return route;
        }
        HttpServletRequest request = current.getRequest();
        return request.getContextPath() + (request.getPathInfo() == null ? "" : request.getServletPath()) + route;
    }
}
