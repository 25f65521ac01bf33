package com.example.plain;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Sends again whatever has no confirm in time, be it for a nack, a return, a lost connection or a crash. */
@Component
class Resender {

    private static final Logger log = LoggerFactory.getLogger(Resender.class);

    private final Outbox outbox;
    private final Publisher publisher;
    private final int maxAttempts;

    Resender(Outbox outbox, Publisher publisher, @Value("${resend.max-attempts}") int maxAttempts) {
        this.outbox = outbox;
        this.publisher = publisher;
        this.maxAttempts = maxAttempts;
    }

    @Scheduled(fixedDelay = 1000)
    void resendWhatIsDue() {
        for (String id : outbox.due()) {
            Outbox.Entry entry = outbox.find(id).orElse(null);
            if (entry == null) {
                outbox.remove(id); // it has been confirmed meanwhile
            } else if (entry.resends() + 1 >= maxAttempts) {
                log.error("Parked {} after {} attempts", id, maxAttempts);
                outbox.park(id);
            } else {
                outbox.countResends(id, 1);
                outbox.resendLater(id);
                if (!publisher.send(entry)) {
                    outbox.countResends(id, -1); // the broker is unavailable, which costs no attempt
                    return;
                }
            }
        }
    }
}
