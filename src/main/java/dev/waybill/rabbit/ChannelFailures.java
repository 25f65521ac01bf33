package dev.waybill.rabbit;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.message.Durations;
import dev.waybill.message.Message;
import dev.waybill.message.Verdict;
import dev.waybill.rabbit.AttemptQueue.PublishAttempt;
import dev.waybill.topology.BrokerRequests.ChannelRefusal;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives verdicts to the attempts that were unanswered when their channel failed. A message spends an attempt only if it
 * was alone on the channel, and so never for an outage or for another message's fault.
 */
final class ChannelFailures {
    private static final Verdict OUTAGE = Verdict.outage("the channel was given up before the confirm");

    /** More than one instance has under way. */
    private static final int MOST_REMEMBERED = 20_000;

    private static final Logger log = LoggerFactory.getLogger(ChannelFailures.class);

    private final AttemptQueue attempts;
    private final Predicate<PublishAttempt> overdue;
    private final Verdict timeout;
    private final Predicate<Connection> brokerAnswers;
    private final Function<ChannelRefusal, Verdict> exchangeMissing;

    /**
     * The ids of messages that were under way when the broker closed the connection for an error. They go back to the
     * outbox until there is a new connection, and must be known as suspects when they return.
     */
    private final Set<String> atBrokerError = ConcurrentHashMap.newKeySet();

    ChannelFailures(
            AttemptQueue attempts,
            Predicate<PublishAttempt> overdue,
            Duration confirmTimeout,
            Predicate<Connection> brokerAnswers,
            Function<ChannelRefusal, Verdict> exchangeMissing) {
        this.attempts = attempts;
        this.overdue = overdue;
        this.timeout = new Verdict(Verdict.Kind.TIMEOUT, "no confirm within " + Durations.format(confirmTimeout));
        this.brokerAnswers = brokerAnswers;
        this.exchangeMissing = exchangeMissing;
    }

    boolean mayCloseTheConnection(Message message) {
        return atBrokerError.contains(String.valueOf(message.properties().getMessageId()));
    }

    void blame(Channel channel, @Nullable Throwable thrown) {
        blame(ChannelEnd.of(channel, thrown), () -> brokerAnswers.test(channel.getConnection()));
    }

    /** A confirm that is late counts only against a broker that answers otherwise, which takes a round trip to learn. */
    void blame(ChannelEnd end, BooleanSupplier brokerIsThere) {
        List<PublishAttempt> unanswered = attempts.takeUnanswered();
        List<PublishAttempt> late = unanswered.stream().filter(overdue).toList();
        switch (end.kind()) {
            case EXCHANGE_MISSING -> endAll(unanswered, exchangeMissing.apply(requireNonNull(end.refusal())));
            case REFUSED -> blameOne(unanswered, end.refused());
            case OWN_FAULT -> {
                log.error("A send threw. The message that causes it spends an attempt", end.thrown());
                blameOne(unanswered, end.refused());
            }
            case BROKER_ERROR -> {
                // All exchanges share the connection, so being alone on the channel once proves nothing.
                boolean again = unanswered.size() == 1 && unanswered.get(0).isSuspect();
                remember(unanswered);
                endAll(unanswered, again ? end.refused() : OUTAGE);
            }
            case GROUP_TIMED_OUT -> {
                if (late.size() == unanswered.size() && brokerIsThere.getAsBoolean()) {
                    blameOne(unanswered, timeout);
                } else {
                    endAll(unanswered, OUTAGE);
                }
            }
            case GIVEN_UP -> {
                if (!late.isEmpty() && brokerIsThere.getAsBoolean()) {
                    endAll(late, timeout);
                }
                endAll(unanswered, OUTAGE);
            }
        }
    }

    void noChannel(Throwable thrown) {
        if (!ChannelEnd.isConnectionFault(thrown)) {
            log.error("A sender could not get a channel", thrown);
        }
        attempts.endAll(Verdict.outage(thrown.toString()));
    }

    private void blameOne(List<PublishAttempt> unanswered, Verdict verdict) {
        if (unanswered.size() == 1) {
            unanswered.get(0).end(verdict);
        } else {
            attempts.retryAsSuspects(unanswered);
        }
    }

    private void remember(List<PublishAttempt> unanswered) {
        if (atBrokerError.size() > MOST_REMEMBERED) {
            atBrokerError.clear();
        }
        unanswered.forEach(attempt ->
                atBrokerError.add(String.valueOf(attempt.message().properties().getMessageId())));
    }

    /** An attempt that has a verdict already keeps it. */
    private static void endAll(List<PublishAttempt> attempts, Verdict verdict) {
        attempts.forEach(attempt -> attempt.end(verdict));
    }

    /**
     * Why a sender gave up its channel.
     *
     * @param refusal the broker's, where it closed the channel or the connection
     * @param thrown what a send threw, if one did
     */
    record ChannelEnd(
            Kind kind,
            @Nullable ChannelRefusal refusal,
            @Nullable Throwable thrown) {
        enum Kind {
            EXCHANGE_MISSING,
            /** The broker closed the channel over one of the messages. */
            REFUSED,
            /** The broker closed the whole connection for an error of its own, which a message can provoke. */
            BROKER_ERROR,
            /** Waybill or the client threw, on a channel that is still open. */
            OWN_FAULT,
            /** A mode that waits for a whole group waited in vain. */
            GROUP_TIMED_OUT,
            /** A confirm is overdue, the connection is lost, or the service stops. */
            GIVEN_UP
        }

        static ChannelEnd of(Channel channel, @Nullable Throwable thrown) {
            ChannelRefusal refusal = ChannelRefusal.of(channel);
            if (refusal != null) {
                return new ChannelEnd(refusal.isNotFound() ? Kind.EXCHANGE_MISSING : Kind.REFUSED, refusal, thrown);
            }
            ShutdownSignalException closed = channel.getCloseReason();
            if (closed != null
                    && closed.getReason() instanceof AMQP.Connection.Close close
                    && close.getReplyCode() == AMQP.INTERNAL_ERROR) {
                return new ChannelEnd(
                        Kind.BROKER_ERROR, new ChannelRefusal(close.getReplyCode(), close.getReplyText()), thrown);
            }
            if (thrown != null && channel.isOpen() && !isConnectionFault(thrown)) {
                return new ChannelEnd(Kind.OWN_FAULT, null, thrown);
            }
            return new ChannelEnd(
                    thrown instanceof TimeoutException ? Kind.GROUP_TIMED_OUT : Kind.GIVEN_UP, null, thrown);
        }

        static boolean isConnectionFault(Throwable thrown) {
            return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                    .limit(20)
                    .anyMatch(cause -> cause instanceof IOException
                            || cause instanceof ShutdownSignalException
                            || cause instanceof TimeoutException
                            || cause instanceof InterruptedException);
        }

        /** The verdict on the message that caused it. */
        Verdict refused() {
            return new Verdict(Verdict.Kind.REFUSED, refusal == null ? String.valueOf(thrown) : refusal.words());
        }
    }
}
