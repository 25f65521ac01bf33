package dev.waybill.http.access;

import dev.waybill.message.Require;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Where the service listens. It does not start open to all where others can reach it, unless it is told to. */
@Component
final class ListenAddress {

    private final boolean loopback;

    ListenAddress(SecuritySettings settings, ServerProperties server, Environment environment) {
        this.loopback = isLoopback(server.getAddress());
        if (settings.isOpen() && !settings.allowAnonymous()) {
            String cure = "is not a loopback address, and anyone who can reach it could publish and discard messages."
                    + " Set waybill.security.tokens, or waybill.security.allow-anonymous: true";
            Require.that(loopback, "server.address", cure);
            Require.that(
                    ManagementPortType.get(environment) != ManagementPortType.DIFFERENT
                            || isLoopback(Binder.get(environment)
                                    .bind("management.server.address", InetAddress.class)
                                    .orElse(null)),
                    "management.server.address",
                    cure);
        }
    }

    boolean isLoopback() {
        return loopback;
    }

    private static boolean isLoopback(@Nullable InetAddress address) {
        return address != null && address.isLoopbackAddress();
    }
}
