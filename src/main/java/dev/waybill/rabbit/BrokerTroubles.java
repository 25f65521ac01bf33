package dev.waybill.rabbit;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles.TroubleSource;
import dev.waybill.topology.Declarer;
import java.util.ArrayList;
import java.util.List;

/** What is wrong with RabbitMQ, or with how it is set up. Spring's own health stays green while the broker blocks publishers. */
record BrokerTroubles(PublisherConnection connection, Topology topology, Declarer declarer) implements TroubleSource {

    private static final String WAITING = "Messages wait in the outbox and spend no attempts";

    @Override
    public List<Trouble> troubles() {
        List<Trouble> troubles = new ArrayList<>();
        String unreachable = topology.unreachable();
        String alarm = connection.blockedBy();
        if (connection.state() == BrokerState.BLOCKED) {
            troubles.add(Trouble.Level.DOWN
                    .of(
                            Trouble.Subject.BROKER,
                            "alarm",
                            "RabbitMQ has a memory or disk alarm (%s) and takes no messages".formatted(alarm),
                            "Free memory or disk space on the broker. " + WAITING)
                    .forEveryone());
        } else if (!topology.isDeclared()) {
            Trouble.Level level = unreachable == null ? Trouble.Level.CONNECTING : Trouble.Level.DOWN;
            troubles.add(level.of(
                            Trouble.Subject.BROKER,
                            "connection",
                            "RabbitMQ cannot be reached (%s)".formatted(requireNonNullElse(unreachable, "connecting")),
                            "Restore the broker. " + WAITING)
                    .forEveryone());
        }
        troubles.addAll(declarer.troubles());
        return troubles;
    }
}
