package dev.waybill.http;

import static java.util.Objects.requireNonNull;

import dev.waybill.message.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;

/** Logs who changed what, under the logger {@code waybill.audit}. */
final class AuditLog {

    private static final Logger log = LoggerFactory.getLogger("waybill.audit");

    private AuditLog() {}

    static void record(String action, Object subject) {
        Authentication caller = SecurityContextHolder.getContext().getAuthentication();
        log.info("{} {} {}", requireNonNull(caller).getName(), action, Text.oneLine(subject.toString()));
    }
}
