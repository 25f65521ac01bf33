package dev.waybill.topology;

import dev.waybill.topology.BrokerRequests.ChannelRefusal;
import dev.waybill.topology.Declaration.TopologyProblem;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Binds the queues. If an exchange is deleted while a bind is under way, RabbitMQ 4.2 may store that binding and never
 * route by it, not even once the exchange is back and it has been bound again. So each bind is followed by a look at its
 * exchange. If that is gone, the binding is in doubt, and is removed before it is made the next time.
 */
final class Binder {
    private record Bind(String queue, QueueSettings.Binding binding, Map<String, Object> arguments) {
        String exchange() {
            return binding.exchange();
        }

        String key() {
            return binding.routingKey();
        }
    }

    private final List<Bind> binds;
    private final Set<Bind> inDoubt = new HashSet<>();

    Binder(List<QueueSettings> queues) {
        this.binds = queues.stream()
                .flatMap(queue -> queue.bindings().stream()
                        .flatMap(binding -> BindingArguments.of(binding).stream()
                                .map(arguments -> new Bind(queue.name(), binding, arguments))))
                .toList();
    }

    boolean hasDoubts() {
        return !inDoubt.isEmpty();
    }

    boolean hasDoubtsAbout(String exchange) {
        return inDoubt.stream().anyMatch(bind -> bind.exchange().equals(exchange));
    }

    void bindAll(BrokerRequests broker, Declaration found) throws IOException {
        List<Bind> possible = binds.stream()
                .filter(bind -> found.isConsumable(bind.queue()) && !found.isHeld(bind.exchange()))
                .toList();
        for (Bind bind : possible) {
            if (inDoubt.contains(bind)) {
                unbind(bind, broker);
            }
        }
        for (Bind bind : possible) {
            bind(bind, broker, found);
        }
    }

    private void unbind(Bind bind, BrokerRequests broker) throws IOException {
        ChannelRefusal refusal = broker.attempt(channel -> {
            channel.queueUnbind(bind.queue(), bind.exchange(), bind.key(), bind.arguments());
            // With its exchange gone again, the broker agrees and removes nothing.
            channel.exchangeDeclarePassive(bind.exchange());
        });
        if (refusal == null) {
            inDoubt.remove(bind);
        }
    }

    private void bind(Bind bind, BrokerRequests broker, Declaration found) throws IOException {
        ChannelRefusal refusal = broker.attempt(
                channel -> channel.queueBind(bind.queue(), bind.exchange(), bind.key(), bind.arguments()));
        if (refusal != null) {
            String subject = "binding of " + bind.queue() + " to " + bind.exchange();
            found.holdBinding(bind.queue(), bind.binding(), TopologyProblem.refused(subject, refusal));
            return;
        }
        ChannelRefusal look = broker.attempt(channel -> channel.exchangeDeclarePassive(bind.exchange()));
        if (look != null && look.isNotFound()) {
            inDoubt.add(bind);
        }
    }

    /** A headers exchange matches a value only if its type matches too: the number 2 is not the text "2". */
    static final class BindingArguments {
        private BindingArguments() {}

        /**
         * The arguments with their types, and the same as text where that differs. Each is bound, so that a publisher may
         * send either. A message that matches both still arrives once.
         */
        static List<Map<String, Object>> of(QueueSettings.Binding binding) {
            Map<String, Object> asText = new TreeMap<>(binding.arguments());
            Map<String, Object> typed = new TreeMap<>(asText);
            typed.replaceAll(
                    (name, text) -> typedValue(binding.typedArguments(), name).orElse(text));
            if (typed.equals(asText)) {
                // Properties, variables and command lines have no types, so there the text says what a value is.
                typed.replaceAll((name, text) -> parse(text.toString()));
            }
            return Stream.of(asText, typed).distinct().toList();
        }

        /** A whole number, a decimal or a boolean, if the text is one as JSON writes it; or else the text. */
        static Object parse(String text) {
            if (text.matches("0|-?[1-9]\\d{0,17}")) {
                return Long.valueOf(text);
            }
            if (text.matches("-?(0|[1-9]\\d*)\\.\\d+")) {
                return Double.valueOf(text);
            }
            return text.matches("(?i)true|false") ? Boolean.valueOf(text) : text;
        }

        /** Spring binds a name with dots, such as {@code app.version}, as maps within maps. */
        private static Optional<Object> typedValue(Map<?, ?> values, String name) {
            Object value = values.get(name);
            if (value instanceof Integer || value instanceof Long) {
                return Optional.of(((Number) value).longValue());
            }
            if (value instanceof Double || value instanceof Boolean) {
                return Optional.of(value);
            }
            String[] parts = name.split("\\.", 2);
            return parts.length == 2 && values.get(parts[0]) instanceof Map<?, ?> inner
                    ? typedValue(inner, parts[1])
                    : Optional.empty();
        }
    }
}
