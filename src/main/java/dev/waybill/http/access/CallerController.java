package dev.waybill.http.access;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.http.access.SecuritySettings.Role;
import dev.waybill.outbox.Outbox;
import dev.waybill.outbox.Unsent;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Tells a caller who it is, so that the console can show only what it may do. */
@RestController
@Tag(name = "Overview")
class CallerController {

    /**
     * The caller, and what it may publish to.
     *
     * @param role null when a token is needed and none was sent
     * @param demo whether the demo profile's order listener runs
     * @param keepsPayloads whether waybill.payload-retention is set
     * @param limited whether it has only some exchanges and queues
     * @param queues the only ones that it sees; null if it has no limits
     */
    record Caller(
            @Nullable String name,
            @Nullable String role,
            List<String> exchanges,
            boolean demo,
            boolean keepsPayloads,
            boolean limited,
            @Nullable String idPrefix,
            @Nullable List<String> queues) {}

    private final List<String> exchanges;
    private final boolean demo;
    private final boolean keepsPayloads;

    CallerController(Outbox outbox, Unsent unsent, Environment environment) {
        this.keepsPayloads = !unsent.payloadRetention().isZero();
        this.exchanges = outbox.exchanges();
        this.demo = environment.matchesProfiles("demo");
    }

    @GetMapping("/api/caller")
    @Operation(summary = "Get the name and role of the token that is sent")
    Caller getCaller() {
        Authentication caller =
                requireNonNull(SecurityContextHolder.getContext().getAuthentication());
        if (!(caller.getDetails() instanceof Callers.Details)
                && !AuthorityUtils.authorityListToSet(caller.getAuthorities()).contains(Role.OPERATOR.name())) {
            return new Caller(null, null, List.of(), false, false, false, null, null);
        }
        Callers.Details token = Callers.details();
        String idPrefix = token.rights().idPrefix();
        return new Caller(
                caller.getName(),
                token.role().name().toLowerCase(Locale.ROOT),
                requireNonNullElse(token.rights().exchanges(), exchanges),
                demo,
                keepsPayloads,
                token.scope().isLimited(),
                idPrefix.isEmpty() ? null : idPrefix,
                token.scope().isLimited() ? token.scope().queues() : null);
    }
}
