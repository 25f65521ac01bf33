package dev.waybill.http.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.message.Digest;
import dev.waybill.message.Scope;
import jakarta.servlet.http.HttpServletRequest;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.authentication.BadCredentialsException;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/** Knows the configured tokens. Digests of equal length are compared, all of them, so time tells nothing of a token. */
@Component
final class TokenAuthenticator implements AuthenticationManager {

    private final Map<SecuritySettings.Token, byte[]> digests = new HashMap<>();
    private final List<String> prefixes;

    TokenAuthenticator(SecuritySettings settings) {
        this.prefixes = SecuritySettings.prefixesOf(settings.tokens());
        settings.tokens().forEach(token -> digests.put(token, digest(token.token())));
    }

    /** What a request's {@code Authorization} header claims, if it has a bearer token. */
    static @Nullable Authentication claimOf(HttpServletRequest request) {
        String header = request.getHeader(HttpHeaders.AUTHORIZATION);
        return StringUtils.startsWithIgnoreCase(header, "Bearer ")
                ? UsernamePasswordAuthenticationToken.unauthenticated(
                        null, header.substring("Bearer ".length()).strip())
                : null;
    }

    @Override
    public Authentication authenticate(Authentication claim) {
        byte[] given = digest(String.valueOf(claim.getCredentials()));
        SecuritySettings.Token found = null;
        for (var known : digests.entrySet()) {
            if (MessageDigest.isEqual(known.getValue(), given)) {
                found = known.getKey();
            }
        }
        if (found == null) {
            throw new BadCredentialsException("the token is not known");
        }
        Scope scope = found.scope();
        var caller = UsernamePasswordAuthenticationToken.authenticated(
                found.name(),
                null,
                AuthorityUtils.createAuthorityList(found.role().authority(scope.isLimited())));
        List<String> exchanges = scope.isLimited() ? requireNonNullElse(found.exchanges(), List.of()) : null;
        caller.setDetails(new Callers.Details(
                found.role(),
                scope,
                new PublishRights(found.name(), exchanges, requireNonNullElse(found.idPrefix(), ""), prefixes)));
        return caller;
    }

    private static byte[] digest(String token) {
        return Digest.of(token).getBytes(UTF_8);
    }
}
