package dev.waybill.inbox;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.amqp.rabbit.connection.ChannelProxy;

/**
 * Every {@code basicAck} and {@code basicNack} that Waybill sends. One of these settles one delivery,
 * at most once, by its own tag alone. {@link Outcomes} decides which.
 */
public final class Acknowledger {

    private interface Answer {
        void send() throws IOException;
    }

    private final Channel channel;
    private final long tag;
    private final AtomicBoolean settled = new AtomicBoolean();

    public Acknowledger(Channel channel, long tag) {
        // Spring's proxy may swap in a new channel, on which this tag would mean another message.
        this.channel = channel instanceof ChannelProxy proxy ? proxy.getTargetChannel() : channel;
        this.tag = tag;
    }

    /** The broker forgets the message. Only for one that is recorded as finished, or is safe elsewhere. */
    public void ack() {
        settle(() -> channel.basicAck(tag, false));
    }

    /** The broker delivers it again at once. The inbox counts how often, so that this ends. */
    void requeue() {
        settle(() -> channel.basicNack(tag, false, true));
    }

    /** The broker moves it to the queue's dead-letter target. */
    void deadLetter() {
        settle(() -> channel.basicNack(tag, false, false));
    }

    /** Once the channel has closed, the broker has taken the message back. */
    boolean isOpen() {
        return channel.isOpen();
    }

    private void settle(Answer answer) {
        try {
            if (settled.compareAndSet(false, true)) {
                answer.send();
            }
        } catch (IOException | ShutdownSignalException channelClosed) {
            // The broker delivers it again, and the inbox then knows which answer is owed.
        }
    }
}
