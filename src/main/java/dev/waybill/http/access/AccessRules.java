package dev.waybill.http.access;

import static org.springframework.http.HttpMethod.DELETE;
import static org.springframework.http.HttpMethod.GET;
import static org.springframework.http.HttpMethod.POST;

import dev.waybill.http.access.SecuritySettings.Role;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.http.HttpHeaders;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.observation.SecurityObservationSettings;
import org.springframework.security.core.AuthenticationException;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.security.web.authentication.AuthenticationFilter;
import org.springframework.security.web.authentication.logout.LogoutFilter;
import org.springframework.security.web.firewall.FirewalledRequest;
import org.springframework.security.web.firewall.StrictHttpFirewall;

/**
 * Which role may call which route. A route that is not named here is for operators with no limits. Open one to limited
 * tokens only once it keeps to {@link Callers#scope}.
 */
@Configuration(proxyBeanMethods = false)
class AccessRules {

    private static final String VIEWER = Role.VIEWER.name();
    private static final String OPERATOR = Role.OPERATOR.name();

    /** The hash is that of the style in Swagger UI's logo. */
    private static final String CONTENT_POLICY = "default-src 'self'; img-src 'self' data:;"
            + " style-src 'self' 'sha256-RL3ie0nH+Lzz2YNqQN83mnU0J1ot4QL7b99vMdIX99w=';"
            + " object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

    @Bean
    SecurityFilterChain access(
            HttpSecurity http,
            SecuritySettings settings,
            TokenAuthenticator tokens,
            Optional<ListenAddress> exposure,
            Environment environment) {
        String actuator = environment
                .getProperty("management.endpoints.web.base-path", "/actuator")
                .replaceFirst("/$", "");
        http.authorizeHttpRequests(routes -> routes.dispatcherTypeMatchers(DispatcherType.ASYNC, DispatcherType.ERROR)
                .permitAll());
        openToLimitedTokens(http);
        http.authorizeHttpRequests(routes -> routes.requestMatchers(GET, "/api/overview", "/api/rates")
                .hasAnyAuthority(VIEWER, OPERATOR)
                .requestMatchers(actuator + "/health/liveness", actuator + "/health/readiness")
                .permitAll()
                .requestMatchers(
                        GET,
                        actuator + "/health/**",
                        actuator + "/info",
                        actuator + "/outbox/**",
                        actuator + "/prometheus")
                .hasAnyAuthority(VIEWER, OPERATOR)
                .requestMatchers("/v3/api-docs*", "/v3/api-docs/**", "/swagger-ui.html", "/swagger-ui/**")
                .permitAll()
                .requestMatchers("/", "/index.html", "/console/**", "/webjars/**", "/api/caller")
                .permitAll()
                .anyRequest()
                .hasAuthority(OPERATOR));
        if (settings.isOpen()) {
            http.anonymous(everyone -> everyone.principal("anonymous").authorities(OPERATOR));
        } else {
            http.addFilterBefore(bearerTokens(tokens), AnonymousAuthenticationFilter.class);
        }
        return http.addFilterBefore(
                        new BrowserGuard(settings.isOpen()
                                && exposure.filter(ListenAddress::isLoopback).isPresent()),
                        LogoutFilter.class)
                .exceptionHandling(errors -> errors.authenticationEntryPoint(AccessRules::askForToken)
                        .accessDeniedHandler((request, response, denied) -> response.sendError(
                                403, "this token's role or limits do not allow it to make this call")))
                .headers(headers -> headers.contentSecurityPolicy(policy -> policy.policyDirectives(CONTENT_POLICY)))
                // Strict-Transport-Security binds a whole host, so behind a proxy it is for the proxy to send.
                .headers(headers -> headers.httpStrictTransportSecurity(hsts -> hsts.requestMatcher(
                        request -> BrowserGuard.asReceived(request).isSecure())))
                // There are no cookies and no sessions, so a forged request carries no credentials.
                .csrf(AbstractHttpConfigurer::disable)
                .sessionManagement(AbstractHttpConfigurer::disable)
                .requestCache(AbstractHttpConfigurer::disable)
                .logout(AbstractHttpConfigurer::disable)
                .servletApi(AbstractHttpConfigurer::disable)
                .build();
    }

    @Bean
    StrictHttpFirewall anyNameOfAQueue() {
        return new QueueNameFirewall();
    }

    /** The request's own span is enough. */
    @Bean
    SecurityObservationSettings noSpansOfItsOwn() {
        return SecurityObservationSettings.noObservations();
    }

    private static void openToLimitedTokens(HttpSecurity http) {
        http.authorizeHttpRequests(routes -> routes.requestMatchers(
                        POST, "/api/messages", "/api/batches", "/api/exchanges/*/messages")
                .hasAnyAuthority(alsoLimited(Role.PUBLISHER, Role.OPERATOR))
                .requestMatchers(GET, "/api/messages/*")
                .hasAnyAuthority(alsoLimited(Role.values()))
                .requestMatchers(
                        GET,
                        "/api/messages",
                        "/api/messages/*/properties",
                        "/api/dead-letters",
                        "/api/dead-letters/*",
                        "/api/dead-letters/*/outcome",
                        "/api/lines",
                        "/api/replays",
                        "/api/replays/*",
                        "/api/discards",
                        "/api/discards/*",
                        "/api/queues",
                        "/api/blocked-keys",
                        "/api/findings",
                        "/api/failures")
                .hasAnyAuthority(alsoLimited(Role.VIEWER, Role.OPERATOR))
                .requestMatchers(
                        GET,
                        "/api/messages/*/payload",
                        "/api/dead-letters/*/payload",
                        "/api/messages/*/editable",
                        "/api/dead-letters/*/editable")
                .hasAnyAuthority(alsoLimited(Role.OPERATOR))
                .requestMatchers(
                        POST,
                        "/api/messages/*/replay",
                        "/api/dead-letters/*/replay",
                        "/api/messages/*/differences",
                        "/api/dead-letters/*/differences",
                        "/api/replays",
                        "/api/discards",
                        "/api/queues/*/pause",
                        "/api/queues/*/resume",
                        "/api/queues/pause",
                        "/api/queues/resume")
                .hasAnyAuthority(alsoLimited(Role.OPERATOR))
                .requestMatchers(DELETE, "/api/messages/*", "/api/dead-letters/*", "/api/replays/*", "/api/discards/*")
                .hasAnyAuthority(alsoLimited(Role.OPERATOR)));
    }

    private static String[] alsoLimited(Role... roles) {
        return Stream.of(roles)
                .flatMap(role -> Stream.of(role.authority(false), role.authority(true)))
                .toArray(String[]::new);
    }

    private static AuthenticationFilter bearerTokens(TokenAuthenticator tokens) {
        AuthenticationFilter filter = new AuthenticationFilter(tokens, TokenAuthenticator::claimOf);
        filter.setSuccessHandler((request, response, caller) -> {});
        filter.setFailureHandler(AccessRules::askForToken);
        return filter;
    }

    private static void askForToken(
            HttpServletRequest request, HttpServletResponse response, AuthenticationException cause)
            throws IOException {
        response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        response.sendError(401, "send a valid token in the header 'Authorization: Bearer <token>'");
    }

    /** Spring Security's check of paths, but for the two routes with a queue's name, which may have any character encoded. */
    private static final class QueueNameFirewall extends StrictHttpFirewall {
        private static final Pattern WITH_A_NAME = Pattern.compile(".*/api/queues/[^/;]+/(pause|resume)");

        private final StrictHttpFirewall forNames = new StrictHttpFirewall();

        QueueNameFirewall() {
            forNames.setAllowUrlEncodedSlash(true);
            forNames.setAllowUrlEncodedDoubleSlash(true);
            forNames.setAllowUrlEncodedPercent(true);
            forNames.setAllowSemicolon(true);
            forNames.setAllowBackSlash(true);
        }

        @Override
        public FirewalledRequest getFirewalledRequest(HttpServletRequest request) {
            String path = request.getRequestURI();
            return path.contains("/api/queues/") && WITH_A_NAME.matcher(path).matches()
                    ? forNames.getFirewalledRequest(request)
                    : super.getFirewalledRequest(request);
        }
    }
}
