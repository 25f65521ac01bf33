package dev.waybill.api.access;

import dev.waybill.message.Require;
import java.util.List;
import java.util.Objects;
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
    }

    boolean isOpen() {
        return tokens.isEmpty();
    }

    /**
     * One bearer token.
     *
     * @param name stands for the caller in the audit log
     */
    record Token(String name, String token, Role role) {

        Token {
            String setting = "waybill.security.tokens[" + Require.text("waybill.security.tokens[].name", name) + "]";
            // A secret from a file often ends in a newline.
            token = Require.text(setting + ".token", token).strip();
            Require.that(token.matches("[!-~]+"), setting + ".token", "may have only ASCII characters, and no space");
            Require.that(Objects.nonNull(role), setting + ".role", "must be publisher, viewer or operator");
        }

        @Override
        public String toString() {
            return name;
        }
    }
}
