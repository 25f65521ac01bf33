package dev.waybill.missing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.config.Schedules;
import dev.waybill.message.Message;
import dev.waybill.outbox.OutboxStore;
import dev.waybill.rabbit.Topology;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.ConsumedQueues;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.Route;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.annotation.Scheduled;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** The queues that any instance of the namespace consumes, and the routes to them. Each instance notes its own in Redis. */
final class WatchedQueues implements OutboxStore.Watchers {

    private static final Script ROUTES = Script.named("missing/routes");

    /**
     * One queue. Its JSON is stored.
     *
     * @param skipsDead whether its keys go on behind a dead letter
     * @param excuse why its messages are not missed, or empty
     */
    record Watched(String name, boolean ordered, boolean skipsDead, String excuse, List<Route> routes) {

        Watched excused(String why) {
            return new Watched(name, ordered, skipsDead, why, routes);
        }
    }

    private record Known(Map<String, Watched> queues, Map<String, String> tags, Map<String, List<Route>> routes) {}

    private final Store store;
    private final ConsumedQueues consumed;
    private final Topology topology;
    private volatile @Nullable Known known;
    private volatile boolean shared;

    WatchedQueues(Store store, ConsumedQueues consumed, Topology topology) {
        this.store = store;
        this.consumed = consumed;
        this.topology = topology;
    }

    /** The broker may drop or hold back a message with one of these marks, or its receiver takes it for another trip. */
    @Override
    public String tokensFor(Message message) {
        if (message.properties().getExpiration() != null
                || message.headers().containsKey("x-delay")
                || message.headers().containsKey("x-death")) {
            return "";
        }
        Known now = known();
        String priority = HexFormat.of()
                .toHexDigits(requireNonNullElse(message.properties().getPriority(), 0)
                        .byteValue());
        StringBuilder tokens = new StringBuilder();
        for (String name :
                Route.queuesReached(now.routes(), message.exchange(), message.routingKey(), message.headers())) {
            Watched queue = now.queues().get(name);
            if (queue != null && queue.excuse().isEmpty()) {
                tokens.append(now.tags().get(name)).append(priority).append(queue.ordered() ? 'o' : 'p');
            }
        }
        return tokens.toString();
    }

    @Override
    public boolean awaits(String tokens, String queue) {
        return tokens.matches("(.{11})*" + tagOf(queue) + ".*");
    }

    @Override
    public boolean isConsumed(String queue) {
        return known().queues().containsKey(queue);
    }

    Collection<Watched> all() {
        return known().queues().values();
    }

    /** Until it has worked once, since the messages that are accepted before that are watched only at this instance's queues. */
    @Scheduled(fixedDelay = 50, scheduler = Schedules.NAME)
    void shareSoon() {
        if (!shared) {
            share();
        }
    }

    /** Others are told of a queue only once it is bound, or they would miss what they have sent before that. */
    @Scheduled(fixedDelay = 1000, scheduler = Schedules.NAME)
    synchronized void share() {
        List<Watched> own = own();
        List<Object> arguments = new ArrayList<>();
        own.stream()
                .filter(queue -> topology.isUsable(queue.name()))
                .forEach(queue -> arguments.addAll(
                        List.of(queue.name(), JsonMapper.shared().writeValueAsString(queue))));
        List<Watched> all = new ArrayList<>();
        for (Reply row :
                store.ask(ROUTES, Partitions.FIRST, arguments.toArray()).list()) {
            Watched queue = JsonMapper.shared()
                    .readerFor(Watched.class)
                    .with(DeserializationFeature.USE_LONG_FOR_INTS)
                    .readValue(row.get(0).bytes());
            all.add(
                    row.get(1).number() == 1
                            ? queue.excused("no instance has consumed its queue for waybill.retention")
                            : queue);
        }
        all.addAll(own);
        known = index(all);
        shared = true;
    }

    private Known known() {
        Known last = known;
        return last != null ? last : index(own());
    }

    private List<Watched> own() {
        return consumed.all().stream()
                .map(queue -> new Watched(
                        queue.name(),
                        queue.ordered(),
                        queue.onDead() == QueueSettings.OnDead.SKIP,
                        queue.acceptLoss()
                                        || topology.declaration()
                                                .filter(found -> found.isMeantToDrop(queue.name()))
                                                .isPresent()
                                ? "its queue is meant to drop messages"
                                : "",
                        consumed.routesTo(queue)))
                .toList();
    }

    /** Of two with one name, the later counts. */
    private static Known index(List<Watched> all) {
        Map<String, Watched> queues = new HashMap<>();
        all.forEach(queue -> queues.put(queue.name(), queue));
        return new Known(
                queues,
                queues.keySet().stream().collect(Collectors.toMap(name -> name, WatchedQueues::tagOf)),
                queues.values().stream()
                        .flatMap(queue -> queue.routes().stream())
                        .distinct()
                        .collect(Collectors.groupingBy(Route::exchange)));
    }

    /** SHA-1 is the one digest that a script can make too. */
    private static String tagOf(String queue) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(queue.getBytes(UTF_8)), 0, 4);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
