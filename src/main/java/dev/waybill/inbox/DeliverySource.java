package dev.waybill.inbox;

import dev.waybill.config.StageThreads;
import dev.waybill.topology.QueueSettings;
import io.micrometer.core.instrument.Counter;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Predicate;

/** What gives one queue's deliveries to its stages: a {@link Subscription}, or for an ordered queue, the lines of its keys. */
public interface DeliverySource {
    /** Where order by key plugs in. */
    interface Ordered {
        DeliverySource sourceFor(QueueSettings queue, Stages stages);
    }

    /**
     * What an ordered queue's source needs of its consumer.
     *
     * @param keyless takes a delivery from the broker that has no ordering key
     * @param inTurn takes the first message of a key
     * @param capacity how many deliveries the handlers could start soon
     * @param stillRunning whether a run of the message has timed out and is still at work
     */
    record Stages(
            Consumer<Delivery> keyless,
            Consumer<Delivery> inTurn,
            IntSupplier capacity,
            Predicate<QueuedMessage.Identity> stillRunning,
            BooleanSupplier receiverAway,
            Counter repeats) {}

    /** Connects if need be, and takes about this many ahead. Call it several times a second. */
    void consume(int prefetch);

    /** Takes no more, and lets go once all that the stages hold is answered. Says whether it has. */
    boolean drain();

    /** Lets go of the broker, which takes back all that is unacked. */
    void close();

    /** How many deliveries it has taken that are not answered yet. */
    int held();

    /** Whether no more will come until something is answered. */
    boolean isFull();

    /** Why it takes nothing from the broker although it could, if that needs an operator. */
    default Optional<String> obstacle() {
        return Optional.empty();
    }

    /** The loops that it needs beside the stages' own, by the names of their threads. */
    default Map<String, StageThreads.Pass> loops() {
        return Map.of();
    }
}
