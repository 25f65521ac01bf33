package dev.waybill.rabbit;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ChannelContinuationTimeoutException;
import com.rabbitmq.client.Return;
import dev.waybill.message.Message;
import dev.waybill.message.Verdict;
import dev.waybill.rabbit.AttemptQueue.PublishAttempt;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** A way to send messages on one channel and to learn their verdicts. There is one for each publish mode. */
interface ConfirmMode {

    /**
     * Sends the group, and ends its attempts now or as the broker answers. After an exception the
     * {@link ExchangeSender} closes the channel and decides about the attempts that have not ended.
     */
    void send(List<PublishAttempt> group) throws IOException, InterruptedException, TimeoutException;

    /** The {@code batch} mode: send a group and wait until all of it is confirmed. */
    final class BatchConfirms implements ConfirmMode {

        private final MandatoryChannel mandatory;
        private final ConfirmWait confirms;

        BatchConfirms(Channel channel, Duration timeout) throws IOException {
            this.mandatory = new MandatoryChannel(channel);
            this.confirms = new ConfirmWait(channel, timeout);
        }

        @Override
        public void send(List<PublishAttempt> group) throws IOException, InterruptedException, TimeoutException {
            mandatory.publish(group);
            if (confirms.allAreAcked()) {
                group.forEach(PublishAttempt::acked);
            } else if (group.size() == 1) {
                group.get(0).end(Verdict.NACKED);
            } else {
                // The wait does not say which was nacked, so the group goes again, one at a time.
                for (PublishAttempt attempt : group) {
                    send(List.of(attempt.asSuspect()));
                }
            }
        }
    }

    /** The {@code single} mode: send one message and wait for its confirm. The simplest, and one round trip each. */
    final class SingleConfirms implements ConfirmMode {

        private final MandatoryChannel mandatory;
        private final ConfirmWait confirms;

        SingleConfirms(Channel channel, Duration timeout) throws IOException {
            this.mandatory = new MandatoryChannel(channel);
            this.confirms = new ConfirmWait(channel, timeout);
        }

        @Override
        public void send(List<PublishAttempt> group) throws IOException, InterruptedException, TimeoutException {
            for (PublishAttempt attempt : group) {
                mandatory.publish(List.of(attempt));
                if (confirms.allAreAcked()) {
                    attempt.acked();
                } else {
                    attempt.end(Verdict.NACKED);
                }
            }
        }
    }

    /** The {@code transaction} mode: send a group and commit it. The commit is answered once the queues have it. */
    final class TransactionCommits implements ConfirmMode {

        private final Channel channel;
        private final MandatoryChannel mandatory;

        TransactionCommits(Channel channel) throws IOException {
            this.channel = channel;
            this.mandatory = new MandatoryChannel(channel);
            channel.txSelect();
        }

        @Override
        public void send(List<PublishAttempt> group) throws IOException, TimeoutException {
            try {
                mandatory.publish(group);
            } catch (IllegalArgumentException unsendable) {
                channel.txRollback();
                throw unsendable;
            }
            try {
                channel.txCommit();
                // A commit succeeds for an unroutable message too, after its return.
                group.forEach(PublishAttempt::acked);
            } catch (ChannelContinuationTimeoutException e) {
                throw new TimeoutException("tx.commit");
            } catch (IOException e) {
                // A transaction has no nack: when a queue refuses, the broker closes the channel with these words.
                if (group.size() == 1 && String.valueOf(e.getCause()).contains("partial tx completion")) {
                    group.get(0).end(Verdict.NACKED);
                }
                throw e;
            }
        }
    }

    /**
     * Waits for the confirms of a plain channel. It does not trust the result of {@code waitForConfirms}: the client strikes
     * a nacked message off its list before it notes the nack, so a wait that begins in between reports an ack, and the next
     * wait reports the nack. Confirm listeners are called before both steps.
     */
    final class ConfirmWait {

        private final Channel channel;
        private final Duration timeout;
        private final AtomicBoolean nacked = new AtomicBoolean();

        ConfirmWait(Channel channel, Duration timeout) throws IOException {
            this.channel = channel;
            this.timeout = timeout;
            channel.confirmSelect();
            channel.addConfirmListener((number, multiple) -> {}, (number, multiple) -> nacked.set(true));
        }

        /** Waits until all that was sent is answered, and says whether there was no nack since the last wait. */
        boolean allAreAcked() throws InterruptedException, TimeoutException {
            channel.waitForConfirms(timeout.toMillis());
            return !nacked.getAndSet(false);
        }
    }

    /** Publishes with {@code mandatory} on a plain channel, and notes returns, for the modes that wait. */
    final class MandatoryChannel {

        private final Channel channel;
        private volatile List<PublishAttempt> awaited = List.of();

        MandatoryChannel(Channel channel) {
            this.channel = channel;
            // This runs on the thread that later reads the ack, so a return is always noted first.
            channel.addReturnListener(this::returned);
        }

        void publish(List<PublishAttempt> group) throws IOException {
            awaited = group;
            for (PublishAttempt attempt : group) {
                Message message = attempt.message();
                channel.basicPublish(
                        message.exchange(), message.routingKey(), true, message.properties(), message.body());
            }
        }

        /** A return has no sequence number. Messages that it cannot tell apart all count as returned. */
        private void returned(Return returned) {
            for (PublishAttempt attempt : awaited) {
                if (attempt.message().routingKey().equals(returned.getRoutingKey())
                        && Objects.equals(
                                attempt.message().properties().getMessageId(),
                                returned.getProperties().getMessageId())) {
                    attempt.returned(returned.getReplyCode(), returned.getReplyText());
                }
            }
        }
    }
}
