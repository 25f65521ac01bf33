package dev.waybill.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.client.Destination.Checked;
import dev.waybill.database.TransactionTracker;
import dev.waybill.message.EventHeaders;
import dev.waybill.message.Headers;
import dev.waybill.message.Limits;
import dev.waybill.message.Message;
import dev.waybill.message.MessageCodec;
import dev.waybill.message.MessageIds;
import dev.waybill.message.Refusal;
import dev.waybill.message.Submission;
import dev.waybill.topology.ApplicationTopology;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.AmqpException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.SmartLifecycle;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Takes what the application would have published on a channel, and puts it into the outbox as it is. Each is a new
 * acceptance whatever its {@code message_id}, since applications publish again what they have received.
 */
public final class AmqpSends implements SmartLifecycle {

    private final Destination destination;
    private final TransactionTracker transactions;
    private final ApplicationTopology application;
    private final ObjectProvider<AdoptedTemplates> templates;

    /** So that it fits a row, as Base64. */
    private final long largest;

    private volatile boolean running;

    AmqpSends(
            Destination destination,
            TransactionTracker transactions,
            ApplicationTopology application,
            ObjectProvider<AdoptedTemplates> templates,
            Limits limits) {
        this.destination = destination;
        this.transactions = transactions;
        this.application = application;
        this.templates = templates;
        this.largest = limits.request().toBytes() / 4 * 3 - 64;
    }

    /**
     * Joins the thread's transaction if it can. Throws an {@link AmqpException}, as Spring's own send would.
     *
     * @param publish the arguments of any of the forms of {@code Channel.basicPublish}
     * @param otherwise runs the send when Spring would have made it, if it cannot join
     */
    public void send(@Nullable Object[] publish, String sender, Executor otherwise) {
        Message message = marked(publish, sender);
        int bytes = MessageCodec.encode(message).length;
        if (bytes > largest) {
            throw new AmqpException("The message has %d bytes, and the outbox takes %d; raise waybill.limits.request"
                    .formatted(bytes, largest));
        }
        List<Checked> checked =
                List.of(Checked.asItIs(new Submission(message, Duration.ZERO, Instant.EPOCH, null), bytes));
        if (!joins(checked)) {
            otherwise.execute(() -> store(checked));
        }
    }

    boolean canJoin() {
        return destination.hasTable() && transactions.canHoldARow();
    }

    boolean isInATransaction() {
        return transactions.standing() != TransactionTracker.Standing.OUTSIDE
                && TransactionSynchronizationManager.isSynchronizationActive();
    }

    private boolean joins(List<Checked> message) {
        if (!canJoin()) {
            return false;
        }
        try {
            destination.insert(message, Map.of());
            return true;
        } catch (IllegalStateException notForwarded) {
            return false;
        }
    }

    private void store(List<Checked> message) {
        try {
            Refusal.await(destination.accept(message));
        } catch (SendException e) {
            throw new AmqpException("The outbox has not taken the message: " + e.getMessage(), e);
        }
    }

    private Message marked(@Nullable Object[] publish, String sender) {
        String exchange = String.valueOf(publish[0]);
        String routingKey = String.valueOf(publish[1]);
        boolean mandatory = Boolean.TRUE.equals(publish[2]);
        var given = (BasicProperties) requireNonNullElse(publish[publish.length - 2], new BasicProperties());
        var body = (byte[]) requireNonNullElse(publish[publish.length - 1], new byte[0]);
        if (exchange.getBytes(UTF_8).length > 255 || routingKey.getBytes(UTF_8).length > 255) {
            throw new AmqpException("The exchange or the routing key is longer than the 255 bytes that AMQP allows");
        }

        Map<String, Object> headers = new HashMap<>(requireNonNullElse(given.getHeaders(), Map.of()));
        // Those of a message that was received tell of its earlier way.
        headers.keySet()
                .removeIf(name -> name.startsWith(Headers.PREFIX)
                        && !name.equals(Headers.ORDERING_KEY)
                        && !name.startsWith(EventHeaders.AS_RECEIVED));
        if (application.queuesFor(exchange, routingKey, headers).isEmpty()) {
            headers.put(Headers.IF_UNROUTABLE, mandatory ? "return" : "drop");
        }
        headers.put(Headers.SENDER, sender);
        String id = given.getMessageId();
        if (id != null) {
            headers.put(Headers.ID, MessageIds.generateFor(id));
        }
        // The caller may change its array once the send has returned.
        return new Message(
                exchange,
                routingKey,
                given.builder()
                        .messageId(id == null ? MessageIds.generate() : id)
                        .headers(headers)
                        .build(),
                body.clone());
    }

    @Override
    public void start() {
        running = true;
        templates.ifAvailable(adopted -> adopted.sendThrough(this));
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    /** Runs for as long as the outbox does. */
    @Override
    public int getPhase() {
        return 250;
    }
}
