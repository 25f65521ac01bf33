package dev.waybill.operations;

import dev.waybill.config.Schedules;
import dev.waybill.inbox.Consumers;
import dev.waybill.inbox.Subscriptions;
import dev.waybill.message.Digest;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import tools.jackson.databind.json.JsonMapper;

/** What the instances say of the queues that they consume. The broker cannot tell why a consumer holds its deliveries. */
final class QueueReports {
    private static final Script WRITE = Script.named("operations/report");
    private static final Script READ = Script.named("operations/reports");

    /** How long an instance that has died is still counted. */
    private static final Duration HOLDS_FOR = Duration.ofSeconds(4);

    /**
     * One queue on one instance, or on all.
     *
     * @param consumer listener or webhook
     */
    record Report(
            String queue,
            long held,
            String consumer,
            @Nullable String waitingFor) {
        Report plus(Report other) {
            return new Report(queue, held + other.held, consumer, waitingFor == null ? other.waitingFor : waitingFor);
        }
    }

    private final String instance = Digest.random();
    private final Store store;
    private final Consumers consumers;
    private final Subscriptions subscriptions;
    private final TopologySettings settings;

    QueueReports(Store store, Consumers consumers, Subscriptions subscriptions, TopologySettings settings) {
        this.store = store;
        this.consumers = consumers;
        this.subscriptions = subscriptions;
        this.settings = settings;
    }

    /** By each queue that some instance consumes. This instance's part is of now, and the others' up to a second old. */
    Map<String, Report> all() {
        return Stream.concat(own().stream(), ofOthers())
                .collect(Collectors.toMap(Report::queue, report -> report, Report::plus));
    }

    Stream<Report> ofOthers() {
        return store.ask(READ, Partitions.FIRST, instance).list().stream()
                .flatMap(text -> Stream.of(JsonMapper.shared().readValue(text.bytes(), Report[].class)));
    }

    @Scheduled(fixedDelay = 1000, scheduler = Schedules.NAME)
    void report() {
        List<Report> own = own();
        if (!own.isEmpty()) {
            store.ask(
                    WRITE,
                    Partitions.FIRST,
                    instance,
                    JsonMapper.shared().writeValueAsString(own),
                    HOLDS_FOR.toMillis());
        }
    }

    private boolean hasWebhook(String queue) {
        return settings.queue(queue).map(QueueSettings::webhook).isPresent();
    }

    /** Those of this instance. */
    List<Report> own() {
        Map<String, String> reasons = new HashMap<>();
        consumers
                .waitingForMemory()
                .forEach(queue -> reasons.put(queue, "room in Redis, which is at 80% of maxmemory"));
        consumers.orderedQueuesStopped().forEach((queue, why) -> reasons.put(queue, "room: " + why));
        consumers
                .receiversAway()
                .forEach((queue, why) ->
                        reasons.put(queue, "its receiver, which is away" + (hasWebhook(queue) ? ": " + why : "")));
        subscriptions
                .stopped()
                .forEach((queue, why) ->
                        reasons.put(queue, "an operator, since its first message breaks the connection: " + why));
        return consumers.held().entrySet().stream()
                .map(held -> new Report(
                        held.getKey(),
                        held.getValue(),
                        hasWebhook(held.getKey()) ? "webhook" : "listener",
                        reasons.get(held.getKey())))
                .toList();
    }
}
