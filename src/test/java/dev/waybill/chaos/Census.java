package dev.waybill.chaos;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Amqp;
import dev.waybill.rig.Answer;
import dev.waybill.rig.Api;
import dev.waybill.rig.Tap;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** After the healing: waits until nothing moves, and reads where each message is through the public API. */
final class Census {
    /** With messages missing, this long with no change ends the wait. It is several leases and timeouts. */
    private static final long PATIENCE_MILLIS = 25_000;

    private static final long CALM_MILLIS = 1500;

    // Each queue's leader is asked. The management API's counts lag, and can include those of a deposed leader.
    private static final String COUNTS = """
            [begin
               {Name, _} = amqqueue:get_pid(Queue),
               {ok, {_, Overview}, _} = ra:leader_query({Name, node()}, fun rabbit_fifo:overview/1),
               {element(4, amqqueue:get_name(Queue)), maps:get(num_messages, Overview)}
             end || Queue <- rabbit_amqqueue:list()].
            """;
    private static final Pattern COUNT = Pattern.compile("<<\"(.+?)\">>,\\s*(\\d+)");

    static final String MISSED = "messages missed";

    private final Site site;
    private final People people;

    Census(Site site) {
        this.site = site;
        this.people = new People(site);
    }

    History take(List<History.Post> posts, List<History.Strike> strikes, boolean withWaybills) {
        Tap witness;
        Map<String, Long> left;
        try (Amqp amqp = new Amqp(site.brokers.get(0), "/")) {
            witness = amqp.tap(Site.WITNESS_QUEUE);
            left = awaitRest(
                    posts.stream().filter(post -> post.acceptedAt() > 0).count());
        }
        Map<String, Long> parked = new HashMap<>();
        forEach(
                "/api/messages?state=parked",
                item -> parked.put(
                        item.path("id").asString(),
                        checksumOf("/api/messages/" + item.path("id").asString())));
        Map<String, Long> dead = new HashMap<>();
        forEach(
                "/api/dead-letters?",
                item -> dead.put(
                        item.path("id").asString(),
                        checksumOf("/api/dead-letters/" + item.path("key").asString())));
        Map<String, History.Receipt> waybills = new HashMap<>();
        forEach(
                "/api/messages?correlationId=" + Traffic.CORRELATION_ID,
                item -> waybills.put(item.path("id").asString(), receipt(item)));
        return new History(
                posts,
                Handler.effectsIn(site.folder),
                parked,
                dead,
                Set.copyOf(witness.ids()),
                left,
                withWaybills ? waybills : null,
                strikes);
    }

    /** What Waybill and the broker say of themselves, for whoever has to explain a failed run. */
    String states() {
        Api api = site.instances.get(0);
        return api.get("/api/overview").text() + "\n"
                + api.get("/actuator/health").text() + "\n"
                + site.brokers.get(0).ctl("eval", COUNTS.replace("maps:get(num_messages, Overview)", "Overview"));
    }

    /** How often each was taken in the last hour. */
    Map<String, Long> rarePaths() {
        JsonNode counts = get("/api/rates").json().path("counts");
        Map<String, Long> paths = new TreeMap<>();
        Map.of(
                        "repeats",
                        "repeats filtered",
                        "takeovers",
                        "leases taken over",
                        "missing",
                        MISSED,
                        "found",
                        "false alarms withdrawn")
                .forEach((event, path) -> paths.put(
                        path,
                        counts.path(event)
                                .valueStream()
                                .mapToLong(JsonNode::asLong)
                                .sum()));
        return paths;
    }

    /** Returns what is left on the broker. */
    private Map<String, Long> awaitRest(long accepted) {
        Handler.Progress progress = new Handler.Progress(site.folder);
        String before = "";
        long changedAt = 0;
        while (true) {
            JsonNode counts = get("/api/overview").json().path("counts");
            long ended = progress.runs()
                    + counts.path("parked").asLong(0)
                    + counts.path("deadLetters").asLong(0);
            long waiting = Stream.of("pending", "scheduled", "depth", "retrying", "inLine")
                            .flatMap(name -> counts.findValues(name).stream())
                            .mapToLong(count -> count.asLong(1))
                            .sum()
                    + (long) site.instances.get(0).metric("waybill_missing{")
                    + Collections.frequency(get("/api/replays?limit=500").each("/items", "/state"), "running");
            String now = ended + " " + waiting;
            changedAt = now.equals(before) ? changedAt : System.currentTimeMillis();
            before = now;
            long still = System.currentTimeMillis() - changedAt;
            if (still >= (ended >= accepted && waiting == 0 ? CALM_MILLIS : PATIENCE_MILLIS)) {
                // A delivery that a lease holds back is in none of Waybill's counts, but its waybill is not final.
                Map<String, Long> left = leftOnTheBroker();
                if (left.isEmpty() || still >= PATIENCE_MILLIS) {
                    return left;
                }
            }
            Clock.pause(1000);
        }
    }

    private Map<String, Long> leftOnTheBroker() {
        Map<String, Long> left = new TreeMap<>();
        COUNT.matcher(site.brokers.get(0).ctl("eval", COUNTS))
                .results()
                .forEach(count -> left.put(count.group(1), Long.valueOf(count.group(2))));
        assertThat(left).containsKeys(Site.LISTENER_QUEUE, Site.WEBHOOK_QUEUE);
        left.values().removeIf(messages -> messages == 0);
        return left;
    }

    private void forEach(String list, Consumer<JsonNode> reader) {
        String cursor = "";
        do {
            JsonNode page = get(list + (list.endsWith("?") ? "" : "&") + "limit=500&cursor=" + cursor)
                    .json();
            page.path("items").forEach(reader);
            cursor = page.path("next").isString() ? page.path("next").asString() : "";
        } while (!cursor.isEmpty());
    }

    private long checksumOf(String path) {
        return History.checksum(get(path + "/payload").bytes());
    }

    private static History.Receipt receipt(JsonNode waybill) {
        String states = Stream.concat(
                        Stream.of(waybill), waybill.path("deliveries").valueStream())
                .map(part -> part.path("state").asString())
                .collect(joining(" "));
        return new History.Receipt(states, timeOf(waybill, "confirmed"), timeOf(waybill, "handled"));
    }

    private static long timeOf(JsonNode waybill, String event) {
        return waybill.path("timeline")
                .valueStream()
                .filter(step -> step.path("event").asString().equals(event))
                .mapToLong(step -> Instant.parse(step.path("at").asString()).toEpochMilli())
                .findFirst()
                .orElse(0);
    }

    private Answer get(String path) {
        return people.insist(api -> api.get(path));
    }
}
