package dev.waybill.rabbit;

import dev.waybill.message.Message;
import dev.waybill.message.Verdict;
import dev.waybill.rabbit.AttemptQueue.PublishAttempt;
import dev.waybill.rabbit.Topology.SendClearance;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.ReturnedMessage;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.beans.factory.DisposableBean;

/**
 * Publishes through {@link RabbitTemplate}, and gives each message one {@link Verdict} from its two callbacks.
 *
 * <ul>
 *   <li>An ack alone is {@code CONFIRMED}.
 *   <li>A return, which an ack then follows, is {@code UNROUTABLE}. If the settings bind a queue for the message, someone
 *       has deleted something that Waybill makes again, and it is {@code HELD} instead.
 *   <li>A nack is {@code NACKED}.
 *   <li>With no answer, {@link ChannelFailures} decides. It is an {@code OUTAGE} if the connection is lost, {@code REFUSED}
 *       if the broker has closed the channel over this message, and {@code TIMEOUT} if a live broker says nothing for
 *       {@code confirm-timeout}. A queue may have the message all the same: an ack that comes after the verdict is ignored,
 *       the message is sent again, and the consumer's inbox filters the copy.
 * </ul>
 *
 * <p>That is the default {@code publish.mode}. In the others a {@link ConfirmMode} hears acks and returns on the channel
 * itself, and gives the same verdicts.
 */
public final class RabbitPublisher
        implements RabbitTemplate.ConfirmCallback, RabbitTemplate.ReturnsCallback, DisposableBean {

    private final PublisherConnection connection;
    private final Topology topology;
    private final RabbitTemplate template;
    private final ExchangeSenders senders;
    private final Map<String, PublishAttempt> unconfirmed = new ConcurrentHashMap<>();
    private final AtomicLong attemptIds = new AtomicLong();

    /** The connection's factory has {@code ConfirmType.CORRELATED} and {@code publisherReturns}. */
    RabbitPublisher(
            PublisherConnection connection, Topology topology, SendClearance clearance, PublishSettings settings) {
        this.connection = connection;
        this.topology = topology;
        this.template = new RabbitTemplate(connection.factory());
        template.setMessagePropertiesConverter(new RawProperties());
        if (settings.mode() == PublishSettings.Mode.CORRELATED) {
            // Without mandatory, the broker drops a message that no queue is bound for, and acks it.
            template.setMandatory(true);
            template.setReturnsCallback(this);
            template.setConfirmCallback(this);
        }
        this.senders = new ExchangeSenders(connection, topology, clearance, settings, template, this::send);
    }

    /** Never blocks and never fails. What depends on the verdict runs on a shared thread and must not block. */
    public CompletableFuture<Verdict> publish(Message message) {
        return senders.add(message)
                .thenApply(verdict ->
                        verdict.kind() == Verdict.Kind.UNROUTABLE ? topology.returned(message, verdict) : verdict);
    }

    /**
     * Sends without waiting. The exchange's own thread calls this inside {@link RabbitTemplate#invoke}, or each send would
     * hold a channel and a thread until its confirm.
     */
    private void send(List<PublishAttempt> group) {
        for (PublishAttempt attempt : group) {
            // An id per attempt, not per message: a late answer must not be taken for the next attempt's.
            CorrelationData correlation = new CorrelationData(Long.toString(attemptIds.incrementAndGet()));
            Message message = attempt.message();
            unconfirmed.put(correlation.getId(), attempt);
            try {
                template.send(message.exchange(), message.routingKey(), RawProperties.wrap(message), correlation);
            } catch (RuntimeException e) {
                unconfirmed.remove(correlation.getId());
                throw e;
            }
        }
    }

    /** Both callbacks run on one thread, so this comes before the ack that follows. */
    @Override
    public void returnedMessage(ReturnedMessage returned) {
        PublishAttempt attempt = unconfirmed.get(RawProperties.correlationOf(returned.getMessage()));
        if (attempt != null) {
            attempt.returned(returned.getReplyCode(), returned.getReplyText());
        }
    }

    @Override
    public void confirm(@Nullable CorrelationData correlation, boolean ack, @Nullable String cause) {
        PublishAttempt attempt = correlation == null ? null : unconfirmed.remove(correlation.getId());
        if (attempt == null) {
            return;
        }
        if (ack) {
            attempt.acked();
        } else if (cause == null) {
            attempt.end(Verdict.NACKED);
        }
        // A nack with a cause is not the broker's: Spring makes one up for everything pending on a closed channel, so
        // nothing stays unconfirmed here. ChannelFailures knows why the channel closed, and gives those verdicts.
    }

    public BrokerState state() {
        return connection.state();
    }

    /** Whether a message published now would be sent. */
    public boolean isReady() {
        return state() == BrokerState.CONNECTED && topology.isDeclared();
    }

    /** Takes messages again after {@link #destroy}, for a context that is stopped and started. */
    public void reopen() {
        senders.reopen();
    }

    /** Ends all attempts as an outage, at once, even while a send is blocked. */
    @Override
    public void destroy() {
        senders.close();
    }
}
