package dev.waybill.listener;

import static java.util.Objects.requireNonNull;

import dev.waybill.client.AdoptedTemplates;
import dev.waybill.inbox.Handler;
import dev.waybill.inbox.Handler.HandlerTransactions;
import dev.waybill.inbox.InboxSettings;
import dev.waybill.inbox.InboxStore.Admission;
import dev.waybill.message.Require;
import dev.waybill.message.Text;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.core.MessageListenerContainer;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.AbstractRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.RabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.adapter.MessagingMessageListenerAdapter;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/**
 * Decides who consumes for each listener. Waybill takes those of {@code waybill.queues}, and under {@code waybill.adopt} all
 * that it can. What it must take and cannot stops the start, and the rest stays with Spring.
 */
public final class Listeners implements SmartLifecycle {

    /** With a bean of this, as in the service, every listener is one that Waybill must take. */
    public record TakeAll() {}

    private static final Logger log = LoggerFactory.getLogger(Listeners.class);

    private final TopologySettings settings;
    private final ListenerRules rules;
    private final Listener.Shared shared;
    private final ListableBeanFactory beans;
    private final JsonParameters json;

    private final Map<String, QueueListeners> byQueue = new HashMap<>();
    private final List<String> refusals = new ArrayList<>();
    private final List<String> report = new ArrayList<>();

    /** By queue, since a second listener changes what the first has made of it. */
    private final Map<String, String> adoptions = new TreeMap<>();

    private boolean started;
    private volatile boolean running;

    Listeners(ListenerRules rules, Listener.Shared shared, ListableBeanFactory beans, InboxSettings bodies) {
        this.settings = rules.settings();
        this.rules = rules;
        this.shared = shared;
        this.beans = beans;
        this.json = new JsonParameters(
                beans.getBeanProvider(JsonMapper.class).getIfUnique(JsonMapper::shared), bodies.maxInflatedBytes());
    }

    /** The container for Spring's registry: the application's own, or one that stands for Waybill's consumer. */
    synchronized MessageListenerContainer containerFor(
            RabbitListenerEndpoint endpoint, RabbitListenerContainerFactory<?> factory) {
        boolean namesAConverter = endpoint.getMessageConverter() != null;
        MessageListenerContainer built = factory.createListenerContainer(endpoint);
        List<String> queues = built instanceof AbstractMessageListenerContainer known
                ? List.of(known.getQueueNames())
                : endpoint instanceof AbstractRabbitListenerEndpoint named
                        ? List.copyOf(named.getQueueNames())
                        : List.of();
        boolean mustTake = queues.stream().anyMatch(rules::isConfigured)
                || (!settings.given().adopt() && beans.getBeanNamesForType(TakeAll.class).length > 0);
        MessageListenerContainer container = built;
        if (mustTake || settings.given().adopt()) {
            SpringContainer listener = built instanceof AbstractMessageListenerContainer known
                    ? new SpringContainer(known, endpoint)
                    : null;
            List<String> obstacles = listener == null
                    ? List.of("has a container of another kind than Spring's simple and direct ones. Use one of those")
                    : obstacles(listener, factory);
            String name = listener == null ? String.valueOf(endpoint.getId()) : listener.name();
            if (listener != null && obstacles.isEmpty()) {
                container = take(listener, namesAConverter);
            } else if (mustTake) {
                obstacles.forEach(obstacle -> refusals.add("The listener " + name + " " + obstacle));
            } else {
                report.add("Left %s on %s to Spring: it %s"
                        .formatted(name, String.join(", ", queues), String.join("; it ", obstacles)));
            }
        }
        if (!(container instanceof ContainerHandle) && !shared.consumers().hasBroker()) {
            container.setAutoStartup(false);
        }
        if (started) {
            announce();
        }
        return container;
    }

    private List<String> obstacles(SpringContainer listener, RabbitListenerContainerFactory<?> factory) {
        String usual = "rabbitListenerContainerFactory";
        List<String> obstacles = new ArrayList<>(rules.obstacles(
                listener, beans.containsBean(usual) && beans.getBean(usual).equals(factory)));
        listener.queues().stream()
                .filter(queue -> byQueue.containsKey(queue) && rules.isConfigured(queue))
                .forEach(
                        queue -> obstacles.add(
                                "listens to " + queue
                                        + ", which has another listener, and each would get only some messages. Give each its own queue"));
        return obstacles;
    }

    private ContainerHandle take(SpringContainer spring, boolean namesAConverter) {
        boolean adopted = spring.queues().stream().anyMatch(rules::isAdopted);
        if (!namesAConverter && spring.listener() instanceof MessagingMessageListenerAdapter adapter) {
            adapter.setMessageConverter(new ListenerConverter(
                    json,
                    spring.endpoint().getMessageConverter(),
                    settings.given().adopt(),
                    adopted,
                    spring.handlerTypes()));
        }
        if (ListenerRules.declaresItsQueue(spring)) {
            rules.application().relyOn();
        }
        Listener listener = new Listener(spring, adopted, shared);
        for (String name : spring.queues()) {
            QueueListeners all = byQueue.computeIfAbsent(name, unused -> new QueueListeners());
            all.listeners.add(listener);
            QueueSettings queue = rules.settingsOf(
                    name, all.listeners.stream().map(one -> one.spring).toList(), isTransactional(name, listener));
            listener.listenTo(queue, all.listeners.size() == 1 ? queue.concurrency() : 0);
            if (!started || all.listeners.size() == 1) {
                settings.put(queue);
                shared.consumers().add(queue, all);
            }
            describe(listener, queue, all);
        }
        listener.prepare();
        return listener.handle;
    }

    /** A default does not apply to an adopted listener that it does not fit. */
    private boolean isTransactional(String queue, Listener listener) {
        if (!rules.wantsATransaction(queue)) {
            return false;
        }
        HandlerTransactions database =
                beans.getBeanProvider(HandlerTransactions.class).getIfAvailable();
        Require.that(
                database != null,
                "waybill.queues[" + queue + "].transactional",
                "needs waybill.database.enabled: true");
        try {
            listener.useTransactions(requireNonNull(database));
            return true;
        } catch (IllegalArgumentException unfit) {
            if (rules.isAdopted(queue)) {
                report.add(queue + " is not transactional: " + unfit.getMessage());
            } else {
                refusals.add(String.valueOf(unfit.getMessage()));
            }
            return false;
        }
    }

    private void describe(Listener taken, QueueSettings queue, QueueListeners all) {
        SpringContainer listener = taken.spring;
        boolean ownRetries = listener.ownRetries(queue.adopted()) != SpringContainer.OwnRetries.NONE;
        if (queue.adopted()) {
            adoptions.put(
                    queue.name(),
                    "Adopted %s for %s: %s, %s%s"
                            .formatted(
                                    queue.name(),
                                    all.listeners.stream()
                                            .map(one -> one.spring.name())
                                            .collect(Collectors.joining(" and ")),
                                    queue.retries() == QueueSettings.Retries.SERIAL
                                            ? "one at a time and in order"
                                            : queue.concurrency() + " at a time",
                                    ownRetries
                                            ? "with its own retries"
                                            : !taken.retriesAfterAnException()
                                                    ? "with no retry after an exception"
                                                    : "up to "
                                                            + Text.several(
                                                                    1L
                                                                            + queue.requeues()
                                                                            + queue.retryDelays()
                                                                                    .size(),
                                                                    "attempt"),
                                    queue.transactional() ? ", in a transaction" : ""));
        } else if (ownRetries) {
            report.add("%s has retries of its own, so Waybill adds none after an exception on %s"
                    .formatted(listener.name(), queue.name()));
        }
        List<String> unused = rules.withNoEffect(listener, queue);
        if (!unused.isEmpty()) {
            report.add("Waybill consumes %s for %s, so this has no effect: %s"
                    .formatted(queue.name(), listener.name(), String.join(", ", unused)));
        }
    }

    private void announce() {
        List<String> refused = List.copyOf(refusals);
        refusals.clear();
        Assert.state(refused.isEmpty(), () -> String.join("\n", refused));
        report.addAll(0, adoptions.values());
        adoptions.clear();
        if (!report.isEmpty()) {
            log.info(
                    "What Waybill does with this application's listeners and templates:\n  {}",
                    String.join("\n  ", report));
            report.clear();
        }
    }

    /** All listeners are known by now, and nothing has started. */
    @Override
    public synchronized void start() {
        if (!started) {
            beans.getBeanProvider(AdoptedTemplates.class).ifAvailable(templates -> {
                beans.getBeansOfType(MessageListenerContainer.class, false, false)
                        .keySet()
                        .forEach(name -> report.add(
                                "Left the container %s to Spring: it is a bean of its own, and no @RabbitListener"
                                        .formatted(name)));
                report.addAll(templates.report());
            });
            announce();
        }
        started = true;
        running = true;
    }

    @Override
    public void stop() {
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return 0;
    }

    /** The listeners of one queue. As at the broker, each message goes to the next one that is free. */
    private static final class QueueListeners implements Handler {

        private final List<Listener> listeners = new CopyOnWriteArrayList<>();
        private final AtomicInteger turns = new AtomicInteger();

        @Override
        public boolean handle(Admission admission) throws Exception {
            List<Listener> inTurn = new ArrayList<>(listeners);
            Collections.rotate(inTurn, turns.decrementAndGet());
            return Collections.max(
                            inTurn,
                            Comparator.comparing((Listener one) -> one.handle.isRunning())
                                    .thenComparing(Listener::isFree))
                    .run(admission);
        }

        @Override
        public boolean isReceiverAway() {
            return listeners.stream().anyMatch(Listener::isDatabaseAway);
        }

        @Override
        public boolean isStarted() {
            return listeners.stream().anyMatch(listener -> listener.handle.isRunning());
        }
    }
}
