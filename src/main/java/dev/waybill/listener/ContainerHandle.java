package dev.waybill.listener;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.config.StageThreads;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.MessageListener;
import org.springframework.amqp.core.MessagePostProcessor;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ErrorHandler;

/**
 * What Spring's registry has for a listener that Waybill has taken. It opens no channel: starting and stopping it starts and
 * stops Waybill's consumer on this instance. It has this class because applications cast to that.
 */
final class ContainerHandle extends SimpleMessageListenerContainer {

    private final AbstractMessageListenerContainer springs;
    private final long stopMillis;
    private final Object runs = new Object();
    private int open;

    ContainerHandle(SpringContainer spring) {
        this.springs = spring.container();
        this.stopMillis = spring.setting("shutdownTimeout", Long.class).orElseThrow();
        setConnectionFactory(springs.getConnectionFactory());
        super.setQueueNames(springs.getQueueNames());
        setListenerId(springs.getListenerId());
        setAutoStartup(springs.isAutoStartup());
        setPhase(springs.getPhase());
        setAcknowledgeMode(springs.getAcknowledgeMode());
        super.setMessageListener(spring.listener());
        spring.setting("applicationContext", ApplicationContext.class).ifPresent(this::setApplicationContext);
    }

    /** False once it is stopped. Otherwise the run must {@link #leave}. */
    boolean enter() {
        synchronized (runs) {
            open += isRunning() ? 1 : 0;
            return isRunning();
        }
    }

    void leave() {
        synchronized (runs) {
            open--;
            runs.notifyAll();
        }
    }

    @Override
    public void afterPropertiesSet() {}

    @Override
    public void start() {
        synchronized (runs) {
            SpringContainer.setRunning(this);
        }
    }

    /** As in Spring, it waits a few seconds for the messages that are running. */
    @Override
    public void stop() {
        refuseFurtherRuns();
        awaitRuns();
    }

    private void awaitRuns() {
        long deadline = System.nanoTime() + MILLISECONDS.toNanos(stopMillis);
        synchronized (runs) {
            try {
                while (open > 0 && deadline - System.nanoTime() > 0) {
                    NANOSECONDS.timedWait(runs, deadline - System.nanoTime());
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** At a shutdown the consumers drain in a phase of their own, so nothing is waited for here. */
    @Override
    public void stop(Runnable stopped) {
        refuseFurtherRuns();
        if (isApplicationContextClosed()) {
            stopped.run();
        } else {
            CompletableFuture.runAsync(
                            this::awaitRuns,
                            work -> StageThreads.named("listener-stop-")
                                    .newThread(work)
                                    .start())
                    .thenRun(stopped);
        }
    }

    @Override
    public void shutdown(@Nullable Runnable stopped) {
        stop(requireNonNullElse(stopped, () -> {}));
    }

    void refuseFurtherRuns() {
        synchronized (runs) {
            setNotRunning();
        }
    }

    @Override
    public void destroy() {
        refuseFurtherRuns();
        springs.destroy();
    }

    @Override
    public void setAfterReceivePostProcessors(MessagePostProcessor... processors) {
        springs.setAfterReceivePostProcessors(processors);
    }

    @Override
    public void addAfterReceivePostProcessors(MessagePostProcessor... processors) {
        springs.addAfterReceivePostProcessors(processors);
    }

    @Override
    public void setErrorHandler(ErrorHandler handler) {
        springs.setErrorHandler(handler);
    }

    @Override
    public void setMessageListener(MessageListener listener) {
        super.setMessageListener(listener);
        springs.setMessageListener(listener);
    }

    @Override
    public void setConcurrentConsumers(int consumers) {
        logger.warn("Changing the concurrency of " + getListenerId() + " has no effect, since Waybill consumes for it");
    }

    @Override
    public void setMaxConcurrentConsumers(int consumers) {
        setConcurrentConsumers(consumers);
    }

    @Override
    public void setPrefetchCount(int prefetch) {
        logger.warn("Changing the prefetch of " + getListenerId() + " has no effect, since Waybill consumes for it");
    }

    @Override
    public void setQueueNames(String... queues) {
        throw queuesAreFixed();
    }

    @Override
    public void addQueues(Queue... queues) {
        throw queuesAreFixed();
    }

    @Override
    public void addQueueNames(String... queues) {
        throw queuesAreFixed();
    }

    @Override
    public boolean removeQueueNames(String... queues) {
        throw queuesAreFixed();
    }

    private UnsupportedOperationException queuesAreFixed() {
        return new UnsupportedOperationException("Waybill consumes for the listener " + getListenerId()
                + ", so its queues cannot change. Give queues that come and go a container bean of their own");
    }
}
