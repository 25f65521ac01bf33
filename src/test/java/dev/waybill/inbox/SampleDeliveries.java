package dev.waybill.inbox;

import static dev.waybill.rig.Amqp.withId;

import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.inbox.InboxStore.Decision;
import dev.waybill.message.Message;

/** SampleDeliveries for tests that have no broker, and so never answer one. */
final class SampleDeliveries {
    private SampleDeliveries() {}

    static Delivery of(String id) {
        return Delivery.of("work", new Message("waybill", "a", withId(id), new byte[0]), false, null, 0);
    }

    static Admission leased(String id, long failedAttempts) {
        return new Admission(of(id), Decision.RUN, failedAttempts, 0, 0, null);
    }
}
