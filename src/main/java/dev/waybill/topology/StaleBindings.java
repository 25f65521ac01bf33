package dev.waybill.topology;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.config.BrokerConnector;
import dev.waybill.config.Schedules;
import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles.TroubleSource;
import dev.waybill.message.Digest;
import dev.waybill.message.Refusal;
import dev.waybill.message.Text;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import dev.waybill.topology.Binder.BindingArguments;
import dev.waybill.topology.BrokerRequests.ChannelRefusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.scheduling.annotation.Scheduled;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Finds the bindings that Waybill made and that are no longer configured. AMQP cannot list bindings, so each instance
 * keeps noting its own in Redis. None is removed unasked: a mistake in the settings would then lose messages.
 */
public final class StaleBindings implements TroubleSource {
    private static final Script NOTE = Script.named("topology/bindings");
    private static final Script FORGET = Script.named("topology/forget-binding");

    /** Three of the notes below. In a rolling restart, other instances may still have the binding. */
    private static final long QUIET_MILLIS = 6000;

    private final Store store;
    private final CachingConnectionFactory connections;
    private final Object[] noteArguments;
    private volatile List<StaleBinding> lastSeen = List.of();

    StaleBindings(Store store, TopologySettings settings, BrokerConnector broker) {
        this.store = store;
        this.connections = broker.shared();
        List<Object> arguments = new ArrayList<>(List.of(QUIET_MILLIS));
        for (QueueSettings queue : settings.queues()) {
            for (QueueSettings.Binding binding : queue.bindings()) {
                BindingArguments.of(binding)
                        .forEach(form -> arguments.add(
                                new StaleBinding(queue.name(), binding.exchange(), binding.routingKey(), form).json()));
            }
        }
        this.noteArguments = arguments.toArray();
    }

    /** Notes this instance's own, and gives the stale ones. */
    @Scheduled(fixedDelay = 2000, scheduler = Schedules.NAME)
    List<StaleBinding> all() {
        lastSeen = store.ask(NOTE, Partitions.FIRST, noteArguments).list().stream()
                .map(json -> StaleBinding.read(json.text()))
                .toList();
        return lastSeen;
    }

    /** Unbinds it, if it is still on the broker, and forgets it. */
    public StaleBinding remove(String id) {
        StaleBinding binding = all().stream()
                .filter(stale -> stale.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        Refusal.Reason.NOT_FOUND,
                        "no binding with the id %s has left the settings of all instances; the overview names those that have"
                                .formatted(Text.oneLine(id))));
        unbind(binding);
        store.ask(FORGET, Partitions.FIRST, binding.json());
        all();
        return binding;
    }

    @Override
    public List<Trouble> troubles() {
        return lastSeen.stream()
                .map(binding -> Trouble.Level.NOTABLE
                        .of(Trouble.Subject.BROKER, "binding " + binding.id(), binding.problem(), binding.cure())
                        .shownTo(scope -> scope.hasQueue(binding.queue()) && scope.hasExchange(binding.exchange())))
                .toList();
    }

    private void unbind(StaleBinding binding) {
        ChannelRefusal refusal;
        try (BrokerRequests broker =
                new BrokerRequests(requireNonNull(connections.createConnection().getDelegate()))) {
            refusal = broker.attempt(channel -> channel.queueUnbind(
                    binding.queue(), binding.exchange(), binding.routingKey(), binding.arguments()));
        } catch (IOException | ShutdownSignalException | AmqpException e) {
            throw new Refusal(
                    Refusal.Reason.UNAVAILABLE, "RabbitMQ is not available, so the binding may still be there");
        }
        if (refusal != null && !refusal.isNotFound()) {
            throw new Refusal(Refusal.Reason.NOT_TAKEN, "RabbitMQ refused to remove the binding: " + refusal.words());
        }
    }

    /** A binding that Waybill has made. Its JSON is stored, so its fields stay as they are. */
    public record StaleBinding(String queue, String exchange, String routingKey, Map<String, Object> arguments) {
        public String id() {
            return Digest.of(json());
        }

        public String problem() {
            return "The queue %s is still bound to the exchange %s by the routing key '%s'%s, which is no longer in the settings"
                    .formatted(
                            queue,
                            exchange,
                            routingKey,
                            arguments.isEmpty()
                                    ? ""
                                    : " and the arguments "
                                            + JsonMapper.shared().writeValueAsString(arguments));
        }

        public String cure() {
            return "It goes on delivering until an operator removes it with DELETE api/bindings/" + id();
        }

        String json() {
            return JsonMapper.shared().writeValueAsString(this);
        }

        /** Whole numbers come back as they were bound, since the broker finds a binding by the types of its arguments too. */
        static StaleBinding read(String json) {
            return JsonMapper.shared()
                    .readerFor(StaleBinding.class)
                    .with(DeserializationFeature.USE_LONG_FOR_INTS)
                    .readValue(json);
        }
    }
}
