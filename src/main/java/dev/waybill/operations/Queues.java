package dev.waybill.operations;

import dev.waybill.deadletter.DeadLetters;
import dev.waybill.inbox.Pauses;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.Scope;
import dev.waybill.message.Text;
import dev.waybill.order.KeyLines;
import dev.waybill.rabbit.QueueCounts;
import dev.waybill.rabbit.Topology;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The configured queues: what the broker and Redis say of each, and pause and resume. */
public final class Queues {

    static final String NO_CONSUMER = "none";

    /**
     * One queue. The broker's figures are null while it cannot be asked, or the queue is missing.
     *
     * @param depth the messages that wait for a consumer, without those that one has prefetched
     * @param retrying the messages that wait out a retry delay
     * @param inLine the messages of an ordered queue that Redis holds in their keys' lines
     * @param held the deliveries that instances have taken and not finished
     * @param consumer listener, webhook, or none if no running instance consumes it
     * @param waitingFor why it does not move
     * @param waiting depth, and those in lines that are not dead
     * @param missing those of its dead letters that RabbitMQ has lost
     * @param adopted whether it is the application's own
     * @param deadLetterExchange an adopted queue's own, which gets its rejected messages
     */
    @Schema(name = "QueueStatus")
    public record Status(
            String name,
            @Nullable Long depth,
            @Nullable Integer consumers,
            @Nullable Long retrying,
            long deadLetters,
            boolean paused,
            boolean ordered,
            long inLine,
            long blockedKeys,
            long held,
            String consumer,
            @Nullable String waitingFor,
            @Nullable Long waiting,
            long missing,
            boolean adopted,
            @Nullable String deadLetterExchange) {}

    private record InRedis(
            DeadLetters.Totals dead,
            Map<String, String> paused,
            Map<String, KeyLines.Totals> lines,
            Map<String, QueueReports.Report> reports) {}

    private final TopologySettings settings;
    private final QueueCounts counts;
    private final DeadLetters letters;
    private final Pauses pauses;
    private final KeyLines lines;
    private final QueueReports reports;
    private final Topology topology;

    Queues(
            TopologySettings settings,
            QueueCounts counts,
            DeadLetters letters,
            Pauses pauses,
            KeyLines lines,
            QueueReports reports,
            Topology topology) {
        this.reports = reports;
        this.topology = topology;
        this.lines = lines;
        this.settings = settings;
        this.counts = counts;
        this.letters = letters;
        this.pauses = pauses;
    }

    /** In the order of the configuration. A cursor is the place of the page's first queue. */
    public Page<Status> list(Scope scope, @Nullable String name, @Nullable String cursor, int limit) {
        if (cursor != null && !cursor.matches("\\d{1,6}")) {
            throw Refusal.invalid("cursor is not one that a list gave; pass the value of next as it is");
        }
        int from = cursor == null ? 0 : Integer.parseInt(cursor);
        List<QueueSettings> queues = settings.queues().stream()
                .filter(queue -> scope.hasQueue(queue.name()) && (name == null || name.equals(queue.name())))
                .toList();
        InRedis redis = askRedis();
        return new Page<>(
                queues.stream()
                        .skip(from)
                        .limit(limit)
                        .map(queue -> status(queue, redis))
                        .toList(),
                from + limit < queues.size() ? Integer.toString(from + limit) : null);
    }

    /** A queue outside the scope is refused just as one that is unknown. */
    public Status setPaused(Scope scope, String name, boolean paused) {
        QueueSettings queue = settings.queue(name)
                .filter(known -> scope.hasQueue(name))
                .orElseThrow(() -> new Refusal(
                        Refusal.Reason.NOT_FOUND, "waybill.queues has no queue named " + Text.oneLine(name)));
        pauses.set(name, paused);
        return status(queue, askRedis());
    }

    private InRedis askRedis() {
        return new InRedis(letters.totals(), pauses.reasons(), lines.totals(), reports.all());
    }

    private Status status(QueueSettings queue, InRedis redis) {
        String name = queue.name();
        KeyLines.Totals inLine = redis.lines().getOrDefault(name, KeyLines.Totals.NONE);
        QueueReports.Report report =
                redis.reports().getOrDefault(name, new QueueReports.Report(name, 0, NO_CONSUMER, null));
        Optional<QueueCounts.Count> count = counts.of(name);
        return new Status(
                name,
                count.map(QueueCounts.Count::ready).orElse(null),
                count.map(QueueCounts.Count::consumers).orElse(null),
                count.map(reachable -> retrying(queue)).orElse(null),
                redis.dead().byQueue().getOrDefault(name, 0L),
                redis.paused().containsKey(name),
                queue.ordered(),
                inLine.messages(),
                inLine.blockedKeys(),
                report.held(),
                report.consumer(),
                waitingFor(report, count, redis.paused().get(name)),
                count.map(figures -> figures.ready() + inLine.waiting()).orElse(null),
                redis.dead().missing().getOrDefault(name, 0L),
                queue.adopted(),
                topology.deadLetterExchangeOf(name));
    }

    private @Nullable String waitingFor(
            QueueReports.Report report, Optional<QueueCounts.Count> count, @Nullable String pausedBecause) {
        // A pause stops only Waybill's own consumers.
        if (pausedBecause != null && !report.consumer().equals(NO_CONSUMER)) {
            return Waits.resume(pausedBecause);
        }
        if (!topology.isConnected()) {
            return "RabbitMQ, which cannot be reached";
        }
        String problem =
                topology.isUsable(report.queue()) ? null : topology.problems().get("queue " + report.queue());
        if (problem != null || report.waitingFor() != null) {
            return problem != null ? "an operator: " + problem : report.waitingFor();
        }
        return count.filter(figures -> figures.ready() > 0 && figures.consumers() == 0)
                .map(idle -> "a consumer")
                .orElse(null);
    }

    private long retrying(QueueSettings queue) {
        return queue.retryQueues().stream()
                .flatMap(name -> counts.of(name).stream())
                .mapToLong(QueueCounts.Count::ready)
                .sum();
    }
}
