package dev.waybill.inbox;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.message.Digest;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.OrderingKey;
import dev.waybill.message.Text;
import dev.waybill.redis.Partitions;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A message as one queue has it, whether it came straight from its publisher or is a copy that
 * Waybill made for a retry, a dead letter or a replay.
 *
 * @param message has the exchange and routing key that it was first published with
 * @param attempts how many had failed when the copy was made
 * @param generation how often it has been replayed
 */
public record QueuedMessage(String queue, Message message, boolean isCopy, long attempts, long generation) {

    /** Names the queue that a copy was made for. */
    public static final String QUEUE = "waybill-queue";

    private static final String EXCHANGE = "waybill-exchange";
    private static final String ROUTING_KEY = "waybill-routing-key";
    private static final String ATTEMPTS = "waybill-attempts";
    private static final String GENERATION = "waybill-generation";

    /** The headers that only say how a copy travels. */
    static final Set<String> ROUTE_HEADERS = Set.of(QUEUE, EXCHANGE, ROUTING_KEY, ATTEMPTS, GENERATION);

    /**
     * Reads a message that has reached the queue. A handler may forward a copy with all its headers,
     * so they count only where a copy would arrive: in the queue that they name, by the default exchange.
     */
    public static QueuedMessage arrived(String queue, Message arrived) {
        String exchange = arrived.header(EXCHANGE);
        String routingKey = arrived.header(ROUTING_KEY);
        if (!arrived.exchange().isEmpty()
                || !queue.equals(arrived.header(QUEUE))
                || exchange == null
                || routingKey == null) {
            return new QueuedMessage(queue, arrived, false, 0, 0);
        }
        Message original =
                new Message(Text.cut(exchange, 255), Text.cut(routingKey, 255), arrived.properties(), arrived.body());
        return new QueuedMessage(queue, original, true, count(arrived, ATTEMPTS), count(arrived, GENERATION));
    }

    /**
     * For an adopted queue. Applications send a message round, by dead-lettering or by publishing again what they have received,
     * and each time it is new work under the same id and stamp.
     */
    QueuedMessage withItsTrip() {
        if (isCopy || !(message.headers().get("x-death") instanceof List<?> deaths)) {
            return this;
        }
        String trip = Digest.of(
                requireNonNullElse(message.header(Headers.TRIP), ""),
                Headers.HeaderValues.text(deaths.stream()
                        .map(death -> death instanceof Map<?, ?> one ? one.get("queue") + " " + one.get("count") : "")
                        .toList()));
        return new QueuedMessage(queue, message.withHeaders(Map.of(Headers.TRIP, trip)), false, attempts, generation);
    }

    /** The id, if it has one that can tell it from other messages. Bytes that are not UTF-8 all read alike. */
    public @Nullable String id() {
        String id = message.id();
        return id == null || id.isEmpty() || id.contains("\uFFFD") ? null : id;
    }

    /** Hashes the body, so keep the result. */
    public Identity identity() {
        String id = requireNonNullElse(id(), "");
        String given = Text.cut(requireNonNullElse(message.header(Headers.STAMP), ""), 64);
        String trip = message.header(Headers.TRIP);
        String stamp = trip == null ? given : Digest.of(given, trip);
        String digest = message.contentDigest();
        OrderingKey key = OrderingKey.of(message);
        return new Identity(
                id, stamp, digest, Digest.of(queue, id, stamp, digest), queue, key == null ? "" : key.line());
    }

    /** A copy for the default exchange to take to one queue, and to no other that the original reached. */
    public Message copyFor(String target, long failedAttempts, long inGeneration) {
        return new Message("", target, Republishing.properties(message.properties(), isCopy), message.body())
                .withHeaders(Map.of(
                        QUEUE, queue,
                        EXCHANGE, message.exchange(),
                        ROUTING_KEY, message.routingKey(),
                        ATTEMPTS, failedAttempts,
                        GENERATION, inGeneration));
    }

    private static long count(Message message, String header) {
        return message.headers().get(header) instanceof Number number ? Math.max(0, number.intValue()) : 0;
    }

    /**
     * What makes a delivery a repeat of another: the same queue, id, stamp and content.
     *
     * @param id empty when the message has none
     * @param fingerprint stands for all the rest
     * @param line names its ordering key, whose partition has its records; empty when it has none
     */
    public record Identity(String id, String stamp, String digest, String fingerprint, String queue, String line) {

        public int partition(Partitions partitions) {
            return partitions.of(!line.isEmpty() ? line : id.isEmpty() ? fingerprint : id);
        }

        /** A script's item: the five arguments that name the delivery, and then these. */
        public Object[] with(Object... more) {
            Object[] item = Arrays.copyOf(new Object[] {id, stamp, digest, fingerprint, queue}, 5 + more.length);
            System.arraycopy(more, 0, item, 5, more.length);
            return item;
        }
    }

    /** Makes a received message's properties safe to publish again, and changes nothing else about them. */
    public static final class Republishing {

        /** Say how one trip through the broker went, and would be wrong on the next. */
        private static final Set<String> OF_ONE_TRIP = Set.of(
                "x-death",
                "x-delivery-count",
                "x-acquired-count",
                "spring_listener_return_correlation",
                Headers.PUBLISH);

        private Republishing() {}

        /** Whether the header belongs to the message, and not to its trip or to Waybill's routing of it. */
        public static boolean isOwnHeader(String name) {
            return !OF_ONE_TRIP.contains(name)
                    && !name.startsWith("x-first-death-")
                    && !name.startsWith("x-last-death-")
                    && !QueuedMessage.ROUTE_HEADERS.contains(name);
        }

        /** Moves what the broker would act on a second time to {@code waybill-*} headers. */
        static BasicProperties properties(BasicProperties received, boolean isCopy) {
            Map<String, Object> headers = new HashMap<>();
            requireNonNullElse(received.getHeaders(), Map.<String, Object>of()).forEach((name, value) -> {
                // A copy's x-death tells only of Waybill's own retry queues.
                if (name.equals("CC") || name.equals("BCC") || (name.equals("x-death") && !isCopy)) {
                    headers.put(Headers.PREFIX + name.toLowerCase(Locale.ROOT), fitting(value));
                } else if (isOwnHeader(name)) {
                    headers.put(Text.cut(name, 255), fitting(value));
                }
            });
            if (received.getUserId() != null) {
                headers.put("waybill-user-id", received.getUserId());
            }
            if (received.getExpiration() != null) {
                headers.put("waybill-expiration", received.getExpiration());
            }
            return received.builder()
                    .headers(headers)
                    .userId(null)
                    .expiration(null)
                    .deliveryMode(deliveryMode(received))
                    .contentType(fit(received.getContentType()))
                    .contentEncoding(fit(received.getContentEncoding()))
                    .correlationId(fit(received.getCorrelationId()))
                    .replyTo(fit(received.getReplyTo()))
                    .messageId(fit(received.getMessageId()))
                    .type(fit(received.getType()))
                    .appId(fit(received.getAppId()))
                    .clusterId(fit(received.getClusterId()))
                    .build();
        }

        /** Spring throws on any other mode, even while it reads a return, which would then pass for a confirm. */
        public static @Nullable Integer deliveryMode(BasicProperties received) {
            Integer mode = received.getDeliveryMode();
            return mode == null || mode == 1 ? mode : Integer.valueOf(Message.PERSISTENT);
        }

        /** The client reads each byte that is not UTF-8 as a character of three, so a short string can outgrow its limit. */
        private static @Nullable String fit(@Nullable String shortString) {
            return shortString == null ? null : Text.cut(shortString, 255);
        }

        private static @Nullable Object fitting(@Nullable Object value) {
            if (value instanceof Map<?, ?> table) {
                Map<String, @Nullable Object> fitted = new HashMap<>();
                table.forEach((name, inner) -> fitted.put(Text.cut(String.valueOf(name), 255), fitting(inner)));
                return fitted;
            }
            return value instanceof List<?> array
                    ? array.stream().map(Republishing::fitting).toList()
                    : value;
        }
    }
}
