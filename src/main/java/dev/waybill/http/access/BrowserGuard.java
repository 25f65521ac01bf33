package dev.waybill.http.access;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;
import org.springframework.web.filter.OncePerRequestFilter;

/** Refuses what a page of another site makes a browser send. Listening on loopback is no defence against that. */
final class BrowserGuard extends OncePerRequestFilter {

    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)(.+\\.)?localhost\\.?|127(\\.\\d{1,3}){3}|\\[(::1|0:0:0:0:0:0:0:1)]");

    private static final Pattern PORT = Pattern.compile(":\\d*$");

    private final boolean openOnLoopback;

    BrowserGuard(boolean openOnLoopback) {
        this.openOnLoopback = openOnLoopback;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        if (openOnLoopback && !LOOPBACK.matcher(hostOf(request)).matches()) {
            // A site can point its own name at 127.0.0.1, and the browser then sees one origin.
            response.sendError(
                    403,
                    "the Host header is not localhost or a loopback address; to be called by another name, set waybill.security.tokens");
        } else if (isCrossSite(request) && !isLinkToAPage(request)) {
            response.sendError(
                    403, "the request comes from a page of another site, as its Origin or Sec-Fetch-Site header shows");
        } else {
            chain.doFilter(request, response);
        }
    }

    /** The request without what the headers of a proxy say, which a page can send as well as a proxy can. */
    static ServletRequest asReceived(ServletRequest request) {
        return request instanceof ServletRequestWrapper wrapper ? asReceived(wrapper.getRequest()) : request;
    }

    /** Tomcat's own support for proxies changes the server name in place, so the header comes first. HTTP/2 has none. */
    private static String hostOf(HttpServletRequest request) {
        String host = request.getHeader(HttpHeaders.HOST);
        return host == null
                ? asReceived(request).getServerName()
                : PORT.matcher(host).replaceFirst("");
    }

    private static boolean isCrossSite(HttpServletRequest request) {
        String site = request.getHeader("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        return origin != null
                && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(request.getHeader(HttpHeaders.HOST));
    }

    private static boolean isLinkToAPage(HttpServletRequest request) {
        return request.getMethod().equals("GET")
                && "document".equals(request.getHeader("Sec-Fetch-Dest"))
                && !requireNonNullElse(request.getPathInfo(), request.getServletPath())
                        .matches("/(api|actuator)(/.*)?");
    }
}
