package dev.waybill.listener;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.waybill.client.AmqpSends;
import dev.waybill.config.BrokerConnector;
import dev.waybill.config.Telemetry;
import dev.waybill.inbox.Handler;
import dev.waybill.inbox.Handler.HandlerTransactions;
import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.inbox.ReceiverUnavailableException;
import dev.waybill.listener.ListenerChannel.Answer;
import dev.waybill.message.Require;
import dev.waybill.topology.QueueSettings;
import java.time.Duration;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.util.ReflectionUtils;

/**
 * Runs one of the application's listeners for a delivery. From the outside in, a run has: the container's transaction, its
 * post-processors, its advice, Waybill's transaction, and the listener. Waybill's is inside the advice so that each try of a
 * retry interceptor has its own, and what a recoverer sends is not rolled back with the last.
 */
final class Listener {

    /** What all listeners share. */
    record Shared(
            Handler.Registry consumers,
            AmqpSends sends,
            BrokerConnector broker,
            Telemetry telemetry,
            ObjectProvider<PlatformTransactionManager> transactionManager) {}

    private static final ThreadLocal<@Nullable Run> CURRENT = new ThreadLocal<>();

    final SpringContainer spring;
    final ContainerHandle handle;

    private final boolean adopted;
    private final Shared shared;
    private final ListenerView view;
    private final ListenerFailures failures;
    private final boolean answersItself;
    private final boolean rollsBackItsAnswers;
    private final Set<String> transactionalQueues = ConcurrentHashMap.newKeySet();

    /** In Spring a listener's consumers are shared by all its queues, and it may rely on that to be called by one thread. */
    private final Semaphore consumers;

    private final Deque<ListenerChannel> idleChannels = new ConcurrentLinkedDeque<>();
    private final Map<String, TransactionOperations> containersTransactions = new ConcurrentHashMap<>();
    private @Nullable Handler inWaybillsTransaction;

    Listener(SpringContainer spring, boolean adopted, Shared shared) {
        this.spring = spring;
        this.adopted = adopted;
        this.shared = shared;
        this.handle = new ContainerHandle(spring);
        this.view = new ListenerView(spring.propertiesConverter(), adopted);
        this.failures = new ListenerFailures(spring, adopted, handle::refuseFurtherRuns);
        this.answersItself = spring.answersItself();
        this.rollsBackItsAnswers = spring.container().isChannelTransacted()
                || spring.setting("transactionManager", Object.class).isPresent();
        boolean limited =
                adopted || (spring.queues().size() > 1 && spring.endpoint().getConcurrency() != null);
        this.consumers = new Semaphore(limited ? spring.consumersOfAllQueues() : Integer.MAX_VALUE / 2, true);
    }

    /** Throws an {@code IllegalArgumentException} if its effects could not commit together with the note of its message. */
    void useTransactions(HandlerTransactions database) {
        Require.that(
                !spring.listener().isAsyncReplies(),
                "The listener " + spring.name(),
                "returns a future or a Mono, whose work no transaction covers. Make it void, or remove the queue's transactional: true");
        inWaybillsTransaction = database.around(
                admission -> requireNonNull(CURRENT.get()).workInTransaction(), spring.methods(), spring.type());
    }

    /** An entry in waybill.queues may give a queue more than the container has. */
    void listenTo(QueueSettings queue, int itsShare) {
        if (queue.transactional()) {
            transactionalQueues.add(queue.name());
        }
        containersTransactions.put(
                queue.name(),
                spring.transactionsUnless(
                        queue.transactional() ? shared.transactionManager().getIfUnique() : null));
        consumers.release(Math.max(0, itsShare - consumers.availablePermits()));
    }

    void prepare() {

        if (!adopted) {
            // Waybill has timers of its own.
            spring.container().setMicrometerEnabled(false);
        }
        spring.prepare(
                (MethodInterceptor) call -> requireNonNull(CURRENT.get(), "advice has left the listener's thread")
                        .aroundListener(call),
                failures::ofAFuture);
    }

    boolean retriesAfterAnException() {
        return failures.requeuesByDefault;
    }

    boolean isFree() {
        return consumers.availablePermits() > 0;
    }

    boolean isDatabaseAway() {
        return inWaybillsTransaction != null && inWaybillsTransaction.isReceiverAway();
    }

    /** As {@link Handler#handle}. */
    boolean run(Admission admission) throws Exception {
        consumers.acquire();
        if (!handle.enter()) {
            consumers.release();
            throw new Handler.NotTried(Duration.ofMillis(50));
        }
        Run run = new Run(admission);
        CURRENT.set(run);
        try {
            Handler.observed(run.queue, shared.telemetry(), same -> run.toTheEnd())
                    .handle(admission);
            return run.isFirstTime;
        } finally {
            CURRENT.remove();
            run.letTheNextIn();
            run.channel.forget(run.tag);
            handle.leave();
        }
    }

    /** One attempt at one delivery. */
    private final class Run {

        private final Admission admission;
        private final String queue;
        private final ListenerChannel channel = requireNonNullElseGet(idleChannels.poll(), this::newChannel);
        private final long tag = channel.nextTag();

        private CompletableFuture<Answer> answer = channel.expectAnswer(tag);
        private boolean hasConsumer = true;
        private boolean listenerHasReturned;
        private boolean isFirstTime = true;

        /** What runs in Waybill's transaction, while one is open. */
        private @Nullable Runnable work;

        /** Such as a database that is away. */
        private @Nullable RuntimeException notItsFault;

        Run(Admission admission) {
            this.admission = admission;
            this.queue = admission.delivery().queued().queue();
        }

        /** Throws unless the message is handled. */
        void toTheEnd() throws Exception {
            Optional<RuntimeException> failure = Optional.empty();
            boolean succeeded = false;
            try {
                Message message = view.of(admission.delivery(), admission.attempts() + 1, tag);
                Runnable call = () -> requireNonNull(containersTransactions.get(queue))
                        .executeWithoutResult(status -> execute(message));
                // The parts of a BatchingRabbitTemplate's message have one note between them.
                if (transactionalQueues.contains(queue) && spring.holdsSeveral(message)) {
                    inTransaction(call);
                } else {
                    call.run();
                }
                succeeded = true;
            } catch (RuntimeException thrown) {
                failure = failures.of(thrown);
                if (rollsBackItsAnswers && !isAckedByItsOwnRollback(thrown)) {
                    takeBackAnAck();
                }
                listenerHasReturned = false;
            } finally {
                if (hasConsumer) {
                    channel.endTransaction(succeeded && notItsFault == null);
                }
            }
            if (notItsFault != null) {
                throw notItsFault;
            }
            awaitAnswer();
            Optional<RuntimeException> outcome = answer.isDone() ? ListenerFailures.of(answer.join()) : failure;
            if (outcome.isPresent()) {
                throw outcome.get();
            }
        }

        /** As in Spring, an exception that asks for an ack commits the container's transaction. */
        private void execute(Message message) {
            try {
                spring.execute(channel.channel, message);
            } catch (RuntimeException thrown) {
                if (!ListenerFailures.asksForAnAck(thrown)) {
                    throw thrown;
                }
                answer.complete(new Answer(Answer.Kind.ACK, "", thrown));
            }
        }

        /** Its effects are gone, so its ack must not stand. */
        private void takeBackAnAck() {
            if (answer.isDone() && answer.join().kind() == Answer.Kind.ACK) {
                answer = channel.expectAnswer(tag);
            }
        }

        @Nullable
        Object aroundListener(MethodInvocation call) {
            Runnable listener = () -> {
                listenerHasReturned = false;
                try {
                    call.proceed();
                } catch (Throwable thrown) {
                    ReflectionUtils.rethrowRuntimeException(thrown);
                }
                listenerHasReturned = true;
            };
            if (transactionalQueues.contains(queue) && work == null) {
                inTransaction(listener);
            } else {
                listener.run();
            }
            return null;
        }

        /** The application's advice sees what the listener throws, and neither a nack nor a database that is away. */
        private void inTransaction(Runnable given) {
            work = given;
            try {
                isFirstTime = requireNonNull(inWaybillsTransaction).handle(admission);
            } catch (Nacked rolledBack) {
                // The answer stands.
            } catch (Exception thrown) {
                if (isAckedByItsOwnRollback(thrown)) {
                    return;
                }
                takeBackAnAck();
                listenerHasReturned = false;
                if (thrown instanceof ReceiverUnavailableException || thrown instanceof Handler.NotTried) {
                    notItsFault = (RuntimeException) thrown;
                } else {
                    ReflectionUtils.rethrowRuntimeException(thrown);
                }
            } finally {
                work = null;
            }
        }

        /** Whether it has asked for an ack by an exception, for which its own {@code @Transactional} has rolled back. */
        private boolean isAckedByItsOwnRollback(Exception thrown) {
            return thrown instanceof UnexpectedRollbackException
                    && answer.isDone()
                    && answer.join().kind() == Answer.Kind.ACK
                    && answer.join().cause() != null;
        }

        boolean workInTransaction() throws Exception {
            answer = channel.expectAnswer(tag);
            try {
                requireNonNull(work).run();
            } catch (RuntimeException thrown) {
                if (!ListenerFailures.asksForAnAck(thrown)) {
                    throw thrown;
                }
                answer.complete(new Answer(Answer.Kind.ACK, "", thrown));
            }
            awaitAnswer();
            if (answer.isDone() && answer.join().kind() != Answer.Kind.ACK) {
                throw new Nacked();
            }
            return true;
        }

        private void awaitAnswer() throws InterruptedException, ExecutionException, TimeoutException {
            if (answersItself && listenerHasReturned && !answer.isDone()) {
                letTheNextIn();
                shared.consumers().awaitAside(admission, answer);
            }
        }

        void letTheNextIn() {
            if (hasConsumer) {
                hasConsumer = false;
                idleChannels.addFirst(channel);
                consumers.release();
            }
        }

        private ListenerChannel newChannel() {
            return new ListenerChannel(
                    shared.sends(), shared.broker().shared(), spring.container().isChannelTransacted());
        }
    }

    /** Rolls Waybill's transaction back. */
    private static final class Nacked extends RuntimeException {

        private static final long serialVersionUID = 1L;

        Nacked() {
            super(null, null, false, false);
        }
    }
}
