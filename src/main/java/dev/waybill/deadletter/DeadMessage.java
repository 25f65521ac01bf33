package dev.waybill.deadletter;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.inbox.Failures;
import dev.waybill.inbox.QueuedMessage;
import dev.waybill.inbox.QueuedMessage.Republishing;
import dev.waybill.message.Failure;
import dev.waybill.message.Message;
import dev.waybill.message.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A message from the dead-letter queue, and where it died.
 *
 * @param brokersError the reason to show if no consumer of Waybill's has recorded one
 */
record DeadMessage(QueuedMessage queued, Failure brokersError) {

    private static final Failure UNEXPLAINED =
            new Failure(Failures.REJECTED, "it was published to the dead-letter queue with no reason");

    static DeadMessage of(Message arrived) {
        // The latest death comes first. x-first-death-queue would name a retry queue.
        if (arrived.headers().get("x-death") instanceof List<?> deaths
                && !deaths.isEmpty()
                && deaths.get(0) instanceof Map<?, ?> latest) {
            return byBroker(arrived, latest, deaths.subList(1, deaths.size()));
        }
        String queue = Text.cut(requireNonNullElse(arrived.header(QueuedMessage.QUEUE), ""), 255);
        return new DeadMessage(QueuedMessage.arrived(queue, arrived), UNEXPLAINED);
    }

    /** The message as it is kept: ready for a replay, under its first exchange and routing key. */
    Message toKeep() {
        Message copy = queued.copyFor(queued.queue(), 0, 0);
        Map<String, Object> headers = new HashMap<>(copy.headers());
        headers.keySet().removeIf(name -> !Republishing.isOwnHeader(name));
        Message original = queued.message();
        return new Message(
                original.exchange(),
                original.routingKey(),
                copy.properties().builder().headers(headers).build(),
                original.body());
    }

    /** Undoes what dead-lettering did to the message. */
    private static DeadMessage byBroker(Message arrived, Map<?, ?> death, List<?> earlierDeaths) {
        List<?> routingKeys = death.get("routing-keys") instanceof List<?> keys && !keys.isEmpty() ? keys : List.of("");
        Map<String, Object> headers = new HashMap<>(arrived.headers());
        headers.remove("x-death");
        if (!earlierDeaths.isEmpty()) {
            headers.put("x-death", earlierDeaths);
        }
        if (routingKeys.size() > 1) {
            headers.putIfAbsent("CC", routingKeys.subList(1, routingKeys.size()));
        }
        BasicProperties properties = arrived.properties()
                .builder()
                .headers(headers)
                .expiration(Objects.toString(death.get("original-expiration"), null))
                .build();
        Message before = new Message(text(death.get("exchange")), text(routingKeys.get(0)), properties, arrived.body());
        return new DeadMessage(
                QueuedMessage.arrived(text(death.get("queue")), before), errorFor(text(death.get("reason"))));
    }

    private static Failure errorFor(String reason) {
        return switch (reason) {
            case "delivery_limit" ->
                new Failure(Failures.CRASHED, "the broker delivered it as often as it may, and got no answer");
            case "expired" -> new Failure(Failures.TIMEOUT, "it expired in the queue");
            default -> new Failure(Failures.REJECTED, "the broker dead-lettered it as " + reason);
        };
    }

    private static String text(@Nullable Object value) {
        return Text.cut(Objects.toString(value, ""), 255);
    }
}
