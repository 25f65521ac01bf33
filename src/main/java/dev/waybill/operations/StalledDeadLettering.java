package dev.waybill.operations;

import dev.waybill.config.Schedules;
import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles.TroubleSource;
import dev.waybill.inbox.Consumers;
import dev.waybill.rabbit.QueueCounts;
import dev.waybill.rabbit.Topology;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.scheduling.annotation.Scheduled;

/**
 * Notices a queue whose dead-lettering has stopped, which RabbitMQ can do after a change of leader or members. AMQP
 * shows no trace of the messages that are stuck so. But Redis knows each delivery that was nacked or sent to a retry
 * queue, and if one is long overdue while the queue that should have it is empty, the broker has not moved it.
 */
final class StalledDeadLettering implements TroubleSource {
    private static final String CURE =
            "Nothing is lost. Restart the RabbitMQ node that leads the queue, and then the others in turn if that does not help";

    private static final Script OVERDUE = Script.named("deadletter/overdue");
    private static final Duration GRACE = Duration.ofMinutes(1);
    private static final int PAGE = 500;
    private static final int MOST_PAGES = 100;

    private record Overdue(String queue, boolean dead) {}

    private final Store store;
    private final TopologySettings settings;
    private final Topology topology;
    private final QueueCounts counts;
    private final Consumers consumers;
    private Set<Overdue> suspected = Set.of();
    private volatile List<Trouble> stalled = List.of();

    StalledDeadLettering(
            Store store, TopologySettings settings, Topology topology, QueueCounts counts, Consumers consumers) {
        this.consumers = consumers;
        this.store = store;
        this.settings = settings;
        this.topology = topology;
        this.counts = counts;
    }

    @Override
    public List<Trouble> troubles() {
        return stalled;
    }

    @Scheduled(fixedDelay = 2000, scheduler = Schedules.NAME)
    void look() {
        Set<Overdue> now = overdue().stream().filter(this::nothingElseExplains).collect(Collectors.toSet());
        // Twice in a row, or the last of a backlog would count while it is on its way to a consumer.
        stalled = now.stream()
                .filter(suspected::contains)
                .map(StalledDeadLettering::troubleOf)
                .toList();
        suspected = now;
    }

    private static Trouble troubleOf(Overdue overdue) {
        String problem = overdue.dead()
                ? "The queue %s has stopped dead-lettering: its dead letters do not arrive"
                : "A retry queue of %s has stopped dead-lettering: its retries do not come back";
        return Trouble.Level.STUCK
                .of(
                        Trouble.Subject.DEAD_LETTERS,
                        (overdue.dead() ? "dead-lettering of " : "retries of ") + overdue.queue(),
                        problem.formatted(overdue.queue()),
                        CURE)
                .ofQueue(overdue.queue());
    }

    private Set<Overdue> overdue() {
        Set<Overdue> overdue = new HashSet<>();
        for (int partition = 0; partition < store.partitions().count(); partition++) {
            int waiting = 0;
            long looked = PAGE;
            for (int page = 0; page < MOST_PAGES && looked == PAGE; page++) {
                Reply reply = store.ask(OVERDUE, partition, GRACE.toMillis(), waiting, PAGE);
                looked = reply.get(0).number();
                for (Reply delivery : reply.get(1).list()) {
                    waiting++;
                    if (delivery.get(2).number() > GRACE.toMillis()) {
                        overdue.add(new Overdue(
                                delivery.get(0).text(), delivery.get(1).text().equals("dead")));
                    }
                }
            }
        }
        return overdue;
    }

    /** A backlog, a pause, a receiver that is away or a refused queue would, and each of those is named elsewhere. So would a retry that waits in place. */
    private boolean nothingElseExplains(Overdue overdue) {
        return topology.problems().isEmpty()
                && (overdue.dead()
                        || !(consumers.receiversAway().containsKey(overdue.queue())
                                || settings.queue(overdue.queue())
                                        .filter(QueueSettings::waitsInPlace)
                                        .isPresent()))
                && counts.of(overdue.dead() ? settings.deadLetterQueue() : overdue.queue())
                        .filter(target -> target.ready() == 0 && target.consumers() > 0)
                        .isPresent();
    }
}
