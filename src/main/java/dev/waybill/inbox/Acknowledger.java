package dev.waybill.inbox;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.inbox.Delivery.Answerable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.amqp.rabbit.connection.ChannelProxy;

/** Every {@code basicAck} and {@code basicNack} that Waybill sends. One of these answers for one delivery, at most once. */
public final class Acknowledger implements Answerable {
    private interface Answer {
        void send() throws IOException;
    }

    private final Channel channel;
    private final long tag;
    private final NavigableSet<Long> unanswered;
    private final Runnable releaseBytes;
    private final AtomicBoolean settled = new AtomicBoolean();

    /** {@code unanswered} is the channel's, and has the tag of each delivery from its arrival until its answer is sent.
     * {@code releaseBytes} runs once the answer has been sent, or could not be. */
    public Acknowledger(Channel channel, long tag, NavigableSet<Long> unanswered, Runnable releaseBytes) {
        // Spring's proxy may swap in a new channel, on which this tag would mean another message.
        this.channel = channel instanceof ChannelProxy proxy ? proxy.getTargetChannel() : channel;
        this.tag = tag;
        this.unanswered = unanswered;
        this.releaseBytes = releaseBytes;
    }

    /** The broker forgets the message. Only for one that is recorded as finished, or is safe elsewhere. */
    @Override
    public void ack() {
        settle(() -> channel.basicAck(tag, false));
    }

    /** Acks them all, as far as possible with one frame. That spares a quorum queue a write for each. */
    public static void ackAll(List<? extends Answerable> finished) {
        Map<Channel, NavigableMap<Long, Acknowledger>> byChannel = new HashMap<>();
        for (Answerable delivery : finished) {
            if (delivery instanceof Acknowledger own) {
                byChannel
                        .computeIfAbsent(own.channel, unused -> new TreeMap<>())
                        .put(own.tag, own);
            }
        }
        byChannel.values().forEach(Acknowledger::ackOldest);
        finished.forEach(Answerable::ack);
    }

    /** {@code multiple} acks every earlier delivery too, so it must stop short of the first that is not finished. */
    private static void ackOldest(NavigableMap<Long, Acknowledger> finished) {
        long unfinished = finished.firstEntry().getValue().unanswered.stream()
                .filter(tag -> !finished.containsKey(tag))
                .findFirst()
                .orElse(Long.MAX_VALUE);
        Map.Entry<Long, Acknowledger> last = finished.lowerEntry(unfinished);
        if (last != null) {
            last.getValue().settle(() -> {
                last.getValue().channel.basicAck(last.getKey(), true);
                finished.headMap(last.getKey()).values().forEach(covered -> covered.settle(() -> {}));
            });
        }
    }

    /** The broker delivers it again at once. The inbox counts failed attempts, so that this ends. */
    @Override
    public void requeue() {
        settle(() -> channel.basicNack(tag, false, true));
    }

    /** The broker moves it to the queue's dead-letter target. */
    public void deadLetter() {
        settle(() -> channel.basicNack(tag, false, false));
    }

    /** Once the channel has closed, the broker has taken the message back. */
    @Override
    public boolean isOpen() {
        return channel.isOpen();
    }

    private void settle(Answer answer) {
        if (settled.compareAndSet(false, true)) {
            try {
                answer.send();
                // Only now, or an ack with multiple could overtake a nack and take its message.
                unanswered.remove(tag);
            } catch (IOException | ShutdownSignalException channelClosed) {
                // The broker delivers it again, and the inbox then knows which answer is owed.
            } finally {
                releaseBytes.run();
            }
        }
    }
}
