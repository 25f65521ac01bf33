package dev.waybill.http.access;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.message.Require;
import dev.waybill.message.Scope;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Who may call.
 *
 * @param allowAnonymous lets the service start with no tokens on an address that is not loopback
 * @param tokens the bearer tokens; with none, every caller may do everything
 */
@ConfigurationProperties("waybill.security")
record SecuritySettings(
        @DefaultValue("false") boolean allowAnonymous,
        @DefaultValue List<Token> tokens) {

    SecuritySettings {
        Require.that(
                !allowAnonymous || tokens.isEmpty(),
                "waybill.security.allow-anonymous",
                "is true, which contradicts waybill.security.tokens; remove one of them");
        Require.that(
                tokens.stream().map(Token::token).distinct().count() == tokens.size(),
                "waybill.security.tokens",
                "has the same token twice");
        List<String> prefixes = prefixesOf(tokens);
        for (String prefix : prefixes) {
            Require.that(
                    prefixes.stream().filter(other -> other.startsWith(prefix)).count() == 1,
                    "waybill.security.tokens[].id-prefix",
                    "is " + prefix + " for one token, which is the start of another's");
        }
    }

    static List<String> prefixesOf(List<Token> tokens) {
        return tokens.stream()
                .map(Token::idPrefix)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    boolean isOpen() {
        return tokens.isEmpty();
    }

    /**
     * One bearer token.
     *
     * @param name stands for the caller in the audit log
     * @param exchanges with this or {@code queues}, it has only the messages of these. The first is its default
     * @param queues with this or {@code exchanges}, it has only the deliveries and dead letters of these
     * @param idPrefix starts each of its ids, and no id of a token with another
     */
    record Token(
            String name,
            String token,
            Role role,
            @Nullable List<String> exchanges,
            @Nullable List<String> queues,
            @Nullable String idPrefix) {

        Token {
            String setting = "waybill.security.tokens[" + Require.text("waybill.security.tokens[].name", name) + "]";
            // A secret from a file often ends in a newline.
            token = Require.text(setting + ".token", token).strip();
            Require.that(token.matches("[!-~]+"), setting + ".token", "may have only ASCII characters, and no space");
            Require.that(Objects.nonNull(role), setting + ".role", "must be publisher, viewer or operator");
            Require.that(
                    idPrefix == null || idPrefix.matches("[A-Za-z0-9][A-Za-z0-9._:@=+~-]{0,99}"),
                    setting + ".id-prefix",
                    "must be 1 to 100 of A-Za-z0-9._:@=+~- and start with a letter or digit");
            Require.that(
                    idPrefix != null || exchanges == null || exchanges.isEmpty() || role == Role.VIEWER,
                    setting + ".id-prefix",
                    "is missing. Without one, this team could learn and take the ids of others. Give it a start for its ids that is its own, such as the team's name and a dash");
        }

        Scope scope() {
            return new Scope(
                    exchanges != null || queues != null,
                    requireNonNullElse(exchanges, List.of()),
                    requireNonNullElse(queues, List.of()),
                    role != Role.OPERATOR);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** What a token may do. {@link AccessRules} has the routes of each. */
    enum Role {
        PUBLISHER,
        VIEWER,
        OPERATOR;

        /** A limited token has an authority of its own, so a rule that does not name that keeps it out. */
        String authority(boolean limited) {
            return limited ? "LIMITED_" + name() : name();
        }
    }
}
