package dev.waybill.tracking;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.waybill.database.DatabaseWatch;
import dev.waybill.database.DatabaseWatch.TableStatus;
import dev.waybill.message.Refusal;
import dev.waybill.message.Scope;
import dev.waybill.message.Selection;
import dev.waybill.outbox.Relay;
import dev.waybill.outbox.Unsent;
import dev.waybill.rabbit.BrokerState;
import dev.waybill.rabbit.RabbitPublisher;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** {@code /actuator/outbox}: the messages that wait for a confirm, over all instances. */
@Endpoint(id = "outbox")
final class OutboxEndpoint {

    private static final int MESSAGES_SHOWN = 50;

    /** In an application, Waybill does not know who reads the actuator. */
    private static final Scope VIEWER = Scope.EVERYTHING.withoutPayloads();

    record View(
            long pending,
            long scheduled,
            long parked,
            double oldestPendingSeconds,
            long bytes,
            Instance instance,
            List<Waybill> messages,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            TableStatus database)
            implements OperationResponseBody {}

    /** The instance that answered. */
    record Instance(int inFlight, BrokerState broker) {}

    private final Unsent outbox;
    private final Waybills waybills;
    private final Relay relay;
    private final RabbitPublisher publisher;

    private final Optional<DatabaseWatch> database;

    OutboxEndpoint(
            Unsent outbox,
            Waybills waybills,
            Relay relay,
            RabbitPublisher publisher,
            Optional<DatabaseWatch> database) {
        this.database = database;
        this.outbox = outbox;
        this.waybills = waybills;
        this.relay = relay;
        this.publisher = publisher;
    }

    @ReadOperation
    public View view() {
        Unsent.Totals totals = outbox.totals();
        return new View(
                totals.pending(),
                totals.scheduled(),
                totals.parked(),
                totals.oldestPending().toMillis() / 1000.0,
                totals.bytes(),
                new Instance(relay.inFlight(), publisher.state()),
                waybills.inState(Unsent.Listed.PENDING, Selection.ALL.within(VIEWER), null, MESSAGES_SHOWN)
                        .items(),
                database.map(DatabaseWatch::status).orElse(null));
    }

    @ReadOperation
    public Waybill waybill(@Selector String id) {
        return Refusal.await(waybills.get(id, VIEWER));
    }
}
