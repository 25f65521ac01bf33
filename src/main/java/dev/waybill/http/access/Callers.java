package dev.waybill.http.access;

import static java.util.Objects.requireNonNull;

import dev.waybill.http.access.SecuritySettings.Role;
import dev.waybill.message.Scope;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;

/** Who makes the request that this thread works on. */
public final class Callers {
    /** What a token's {@code Authentication} has as its details. */
    record Details(Role role, Scope scope, PublishRights rights) {}

    private static final Details ANYONE = new Details(Role.OPERATOR, Scope.EVERYTHING, PublishRights.OF_NO_TOKEN);

    private Callers() {}

    public static Scope scope() {
        return details().scope();
    }

    public static PublishRights publishRights() {
        return details().rights();
    }

    /** Past {@link AccessRules}, a caller with no token is one of a service that has none. */
    static Details details() {
        Authentication caller =
                requireNonNull(SecurityContextHolder.getContext().getAuthentication());
        return caller.getDetails() instanceof Details details ? details : ANYONE;
    }
}
