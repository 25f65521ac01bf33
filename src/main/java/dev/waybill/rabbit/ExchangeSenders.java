package dev.waybill.rabbit;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import dev.waybill.message.Message;
import dev.waybill.message.Verdict;
import dev.waybill.rabbit.AttemptQueue.PublishAttempt;
import dev.waybill.rabbit.ConfirmMode.BatchConfirms;
import dev.waybill.rabbit.ConfirmMode.SingleConfirms;
import dev.waybill.rabbit.ConfirmMode.TransactionCommits;
import dev.waybill.rabbit.Topology.SendClearance;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.amqp.rabbit.connection.ChannelProxy;
import org.springframework.amqp.rabbit.connection.RabbitUtils;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.util.function.ThrowingFunction;

/** Gives each exchange an {@link ExchangeSender} with a thread and a channel, so that a missing exchange closes no other's. */
final class ExchangeSenders {
    /** An adopted application may send to any number of exchanges. */
    private static final int MOST_SENDERS = 200;

    private final PublisherConnection connection;
    private final Topology topology;
    private final SendClearance clearance;
    private final PublishSettings settings;
    private final RabbitTemplate template;
    private final ConfirmMode correlated;

    /** The one that was used longest ago comes first. */
    private final Map<String, ExchangeSender> senders = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<ExchangeSender, Thread> threads = new HashMap<>();
    private boolean closed;

    ExchangeSenders(
            PublisherConnection connection,
            Topology topology,
            SendClearance clearance,
            PublishSettings settings,
            RabbitTemplate template,
            ConfirmMode correlated) {
        this.connection = connection;
        this.topology = topology;
        this.clearance = clearance;
        this.settings = settings;
        this.template = template;
        this.correlated = correlated;
    }

    synchronized CompletableFuture<Verdict> add(Message message) {
        if (senders.size() >= MOST_SENDERS && !senders.containsKey(message.exchange())) {
            // What it still has is sent again, with no attempt spent.
            ExchangeSender oldest =
                    requireNonNull(senders.remove(senders.keySet().iterator().next()));
            oldest.closed().set(true);
            threads.remove(oldest);
        }
        return closed
                ? CompletableFuture.completedFuture(ExchangeSender.CLOSED)
                : senders.computeIfAbsent(message.exchange(), this::start).add(message);
    }

    synchronized void reopen() {
        closed = false;
    }

    private ExchangeSender start(String exchange) {
        AttemptQueue attempts = new AttemptQueue(this::isOverdue);
        ChannelFailures failures = new ChannelFailures(
                attempts,
                this::isOverdue,
                settings.confirmTimeout(),
                connection::answers,
                refusal -> topology.exchangeIsMissing(exchange, refusal));
        ExchangeSender sender =
                new ExchangeSender(template, this::modeOn, clearance, attempts, failures, new AtomicBoolean());
        Thread thread = new Thread(sender, "publisher-" + exchange);
        thread.setDaemon(true);
        thread.start();
        threads.put(sender, thread);
        return sender;
    }

    void close() {
        Map<ExchangeSender, Thread> running;
        synchronized (this) {
            closed = true;
            running = Map.copyOf(threads);
            senders.clear();
            threads.clear();
        }
        running.keySet().forEach(sender -> sender.closed().set(true));
        if (connection.state() == BrokerState.BLOCKED
                || !running.values().stream().allMatch(ExchangeSenders::endsSoon)) {
            connection.closeSocket();
            running.values().forEach(ExchangeSenders::endsSoon);
        }
        connection.close();
    }

    /** Time in which the broker blocks publishers does not count. A mode that waits may wake a little early. */
    private boolean isOverdue(PublishAttempt attempt) {
        return connection.unblockedSince(attempt.sentAt())
                >= settings.confirmTimeout().toNanos() * 0.99;
    }

    private ConfirmMode modeOn(Channel channel) throws IOException {
        return switch (settings.mode()) {
            case CORRELATED -> correlated;
            case BATCH -> new BatchConfirms(channel, settings.confirmTimeout());
            case SINGLE -> new SingleConfirms(channel, settings.confirmTimeout());
            case TRANSACTION -> new TransactionCommits(channel);
        };
    }

    private static boolean endsSoon(Thread thread) {
        try {
            thread.join(500);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return !thread.isAlive();
    }

    /** The loop that sends one exchange's messages on one channel, and replaces that channel after any fault on it. */
    private record ExchangeSender(
            RabbitTemplate template,
            ThrowingFunction<Channel, ConfirmMode> modes,
            SendClearance clearance,
            AttemptQueue attempts,
            ChannelFailures failures,
            AtomicBoolean closed)
            implements Runnable {
        static final Verdict CLOSED = Verdict.outage("the service is shutting down");

        CompletableFuture<Verdict> add(Message message) {
            CompletableFuture<Verdict> verdict = new CompletableFuture<>();
            attempts.add(new PublishAttempt(message, verdict, failures.mayCloseTheConnection(message)));
            return verdict;
        }

        @Override
        public void run() {
            while (!closed.get()) {
                try {
                    if (!attempts.awaitWork()) {
                        continue;
                    }
                    if (clearance.isConnected()) {
                        // A long invoke keeps one channel. It does not survive a reconnect, so any failure leaves it.
                        template.invoke(scope -> scope.execute(this::sendUntilItFails));
                    } else {
                        attempts.endAll(Verdict.outage("RabbitMQ is not connected"));
                    }
                } catch (InterruptedException | RuntimeException | Error e) {
                    failures.noChannel(e);
                }
            }
            attempts.endAll(CLOSED);
        }

        private boolean sendUntilItFails(Channel proxy) {
            // The proxy would replace a closed channel unnoticed, and closing it only puts it in a cache.
            Channel channel = ((ChannelProxy) proxy).getTargetChannel();
            ConfirmMode mode = modes.apply(channel);
            try {
                while (!closed.get() && channel.isOpen() && clearance.isConnected() && !attempts.anyIsOverdue()) {
                    List<PublishAttempt> group = attempts.nextGroup(clearance::obstacle);
                    if (!group.isEmpty()) {
                        mode.send(group);
                    }
                }
                failures.blame(channel, null);
            } catch (IOException | InterruptedException | TimeoutException | RuntimeException | Error e) {
                failures.blame(channel, e);
            } finally {
                // A send that threw has shifted the confirm numbers, and one that timed out may still be answered.
                RabbitUtils.closeChannel(channel);
            }
            return true;
        }
    }
}
