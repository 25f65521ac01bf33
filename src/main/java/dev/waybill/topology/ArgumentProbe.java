package dev.waybill.topology;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import dev.waybill.topology.Binder.BindingArguments;
import dev.waybill.topology.BrokerRequests.ChannelRefusal;
import dev.waybill.topology.LossRisk.QueueSetup;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Learns the arguments of another owner's queue that is ordered, or adopted with no bean. AMQP has no call that reads them, but a declaration that
 * differs is refused with the first difference and its present value. So the probe declares a guess, and corrects it
 * by each refusal until it fits.
 */
final class ArgumentProbe {
    /** No queue can be made with this, and it is not compared, so the probe never creates a queue that has just gone. */
    private static final Map<String, Object> NEVER_CREATES = Map.of("x-max-age", "Waybill only looks");

    private static final int MOST_ARGUMENTS = 25;
    private static final Duration PAUSE_WHEN_UNREADABLE = Duration.ofMinutes(5);

    private static final Pattern DIFFERENCE = Pattern.compile(
            "inequivalent arg '([\\w-]+)' for queue .* but current is (?:none|(?:the value )?'(.*?)'(?: of type '\\w+')?)$");

    /** What fitted last. It is tried first, since each refusal is an error in the broker's log. */
    private final Map<String, Map<String, String>> guesses = new HashMap<>();

    /** When the broker last told nothing of a queue: Waybill lacks the permission, or so long a name crowds out the value. */
    private final Map<String, Long> unreadableAt = new HashMap<>();

    private final Map<String, QueueSetup> lastSeen = new HashMap<>();

    /** While the broker does not tell, what it told last still holds. Empty if it never has. */
    Optional<QueueSetup> setupOf(String queue, BrokerRequests broker) throws IOException {
        Long refusedAt = unreadableAt.get(queue);
        if (refusedAt == null || System.nanoTime() - refusedAt > PAUSE_WHEN_UNREADABLE.toNanos()) {
            probe(queue, broker).ifPresent(setup -> lastSeen.put(queue, setup));
        }
        return Optional.ofNullable(lastSeen.get(queue));
    }

    private Optional<QueueSetup> probe(String queue, BrokerRequests broker) throws IOException {
        Map<String, String> guess = guesses.computeIfAbsent(
                queue, unused -> new HashMap<>(Map.of("durable", "true", "auto_delete", "false")));
        for (int tries = 0; tries < MOST_ARGUMENTS; tries++) {
            ChannelRefusal refusal = broker.attempt(channel -> declare(queue, guess, channel));
            if (refusal == null) {
                return Optional.of(setup(guess));
            }
            Matcher difference = DIFFERENCE.matcher(refusal.text());
            if (!difference.find()) {
                boolean lasting =
                        refusal.code() == AMQP.ACCESS_REFUSED || refusal.text().contains("inequivalent");
                if (lasting) {
                    unreadableAt.put(queue, System.nanoTime());
                }
                break;
            }
            guess.compute(difference.group(1), (name, wrong) -> difference.group(2));
            // A stream compares NEVER_CREATES, and a broker may refuse any declaration of a transient queue.
            if (difference.group(1).equals("x-max-age")) {
                guess.put("x-queue-type", "stream");
            }
            if ("stream".equals(guess.get("x-queue-type")) || "false".equals(guess.get("durable"))) {
                return Optional.of(setup(requireNonNull(guesses.remove(queue))));
            }
        }
        return Optional.empty();
    }

    private static void declare(String queue, Map<String, String> guess, Channel channel) throws IOException {
        Map<String, Object> arguments = new HashMap<>(NEVER_CREATES);
        guess.forEach((name, value) -> {
            if (name.startsWith("x-")) {
                arguments.put(name, name.startsWith("x-dead-letter-") ? value : BindingArguments.parse(value));
            }
        });
        QueueSetup setup = setup(guess);
        channel.queueDeclare(queue, setup.durable(), false, setup.autoDelete(), arguments);
    }

    private static QueueSetup setup(Map<String, String> guess) {
        Map<String, String> arguments = new HashMap<>();
        guess.forEach((name, value) -> arguments.put(name.replaceFirst("^x-", ""), value));
        return new QueueSetup(
                "true".equals(arguments.remove("durable")),
                "true".equals(arguments.remove("auto_delete")),
                arguments,
                Map.of(),
                0);
    }
}
