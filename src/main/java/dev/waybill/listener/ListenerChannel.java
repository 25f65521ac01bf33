package dev.waybill.listener;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.Channel;
import dev.waybill.client.AmqpSends;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;

/**
 * The {@code Channel} that a listener gets. Its acks and nacks never reach the broker from here: they become the outcome of
 * the run, which the inbox records before the broker is answered. As in Spring, each of a listener's consumers has its own,
 * with its own delivery tags, so {@code multiple} covers no delivery of another.
 */
final class ListenerChannel implements InvocationHandler {

    /** What a listener has said of a delivery, and by which method. The first answer counts. */
    record Answer(Kind kind, String method, @Nullable Throwable cause) {
        enum Kind {
            ACK,
            REQUEUE,
            REJECT
        }
    }

    final Channel channel =
            (Channel) Proxy.newProxyInstance(Channel.class.getClassLoader(), new Class<?>[] {Channel.class}, this);

    private final AmqpSends sends;
    private final ConnectionFactory broker;
    private final boolean transacted;
    private final ConcurrentNavigableMap<Long, CompletableFuture<Answer>> open = new ConcurrentSkipListMap<>();
    private final List<Runnable> uncommitted = new CopyOnWriteArrayList<>();
    private long lastTag;

    ListenerChannel(AmqpSends sends, ConnectionFactory broker, boolean transacted) {
        this.sends = sends;
        this.broker = broker;
        this.transacted = transacted;
    }

    /** Answers for a listener whose future has failed. */
    static void failed(Channel channel, long tag, boolean requeue, Throwable cause) {
        if (channel instanceof Proxy && Proxy.getInvocationHandler(channel) instanceof ListenerChannel own) {
            own.answer(tag, false, new Answer(requeueIf(requeue), "basicReject", cause));
        }
    }

    /** One call at a time has this channel. */
    long nextTag() {
        return ++lastTag;
    }

    /** Forgets any earlier answer for this tag. */
    CompletableFuture<Answer> expectAnswer(long tag) {
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        open.put(tag, answer);
        return answer;
    }

    void forget(long tag) {
        open.remove(tag);
    }

    /** Sends or drops what the listener of a transacted container has published. */
    void endTransaction(boolean commit) {
        List<Runnable> published = List.copyOf(uncommitted);
        uncommitted.clear();
        if (commit) {
            published.forEach(Runnable::run);
        }
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable {
        String name = method.getName();
        switch (name) {
            case "basicAck" -> answer(arguments[0], arguments[1], Answer.Kind.ACK, name);
            case "basicNack" -> answer(arguments[0], arguments[1], requeueIf(arguments[2]), name);
            case "basicReject" -> answer(arguments[0], false, requeueIf(arguments[1]), name);
            case "basicRecover", "close", "abort" -> answer(0L, true, Answer.Kind.REQUEUE, name);
            // Replies come this way too.
            case "basicPublish" -> sends.send(arguments, "a listener", transacted ? uncommitted::add : Runnable::run);
            case "txCommit", "txRollback" -> endTransaction(name.equals("txCommit"));
            // What is published is stored by the time that the call returns, and the prefetch is Waybill's.
            case "confirmSelect", "waitForConfirmsOrDie", "basicQos" -> {}
            default -> {
                return ask(method, arguments);
            }
        }
        return null;
    }

    private @Nullable Object ask(Method method, @Nullable Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "isOpen", "waitForConfirms" -> true;
            case "getChannelNumber" -> 1;
            case "hashCode" -> hashCode();
            case "equals" -> arguments[0] instanceof Proxy other && equals(Proxy.getInvocationHandler(other));
            case "toString" -> "a channel of Waybill's";
            default -> onARealChannel(method, arguments);
        };
    }

    /** For declaring and counting. Nothing that outlasts the call can be done so. */
    private @Nullable Object onARealChannel(Method method, @Nullable Object[] arguments) throws Throwable {
        if (!method.getName().matches("(queue|exchange).*|(message|consumer)Count|getConnection")) {
            throw new UnsupportedOperationException(
                    "Waybill consumes for this listener, so its channel has no %s. Use RabbitTemplate.execute for that"
                            .formatted(method.getName()));
        }
        Channel real = requireNonNull(broker.createConnection().getDelegate()).createChannel();
        try {
            return method.invoke(real, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        } finally {
            real.abort();
        }
    }

    private void answer(@Nullable Object given, @Nullable Object multiple, Answer.Kind kind, String method) {
        answer((Long) requireNonNull(given), Boolean.TRUE.equals(multiple), new Answer(kind, method, null));
    }

    private void answer(long tag, boolean multiple, Answer answer) {
        (multiple ? open.headMap(tag == 0 ? Long.MAX_VALUE : tag, true) : open.subMap(tag, true, tag, true))
                .values()
                .forEach(delivery -> delivery.complete(answer));
    }

    private static Answer.Kind requeueIf(@Nullable Object requeue) {
        return Boolean.TRUE.equals(requeue) ? Answer.Kind.REQUEUE : Answer.Kind.REJECT;
    }
}
