package dev.waybill.adoption;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.ImmediateAcknowledgeAmqpException;
import org.springframework.amqp.core.AmqpTemplate;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Declarable;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.FanoutExchange;
import org.springframework.amqp.core.HeadersExchange;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.annotation.Argument;
import org.springframework.amqp.rabbit.annotation.RabbitHandler;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.annotation.RabbitListenerConfigurer;
import org.springframework.amqp.rabbit.config.DirectRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.config.RetryInterceptorBuilder;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.rabbit.retry.RejectAndDontRequeueRecoverer;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.amqp.support.converter.Jackson2JsonMessageConverter;
import org.springframework.amqp.support.converter.SimpleMessageConverter;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Payload;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** Further ways in which applications are written. This one names its broker in code, and has no converter bean. */
@EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
@EnableAsync
@Import({Journal.class, Forms.Listeners.class})
class Forms {

    record Mail(String to) implements Serializable {}

    @Bean
    @Primary
    CachingConnectionFactory connections(
            @Value("${forms.port}") int port, @Value("${waybill.namespace}") String virtualHost) {
        var factory = new CachingConnectionFactory("127.0.0.1", port);
        factory.setVirtualHost(virtualHost);
        return factory;
    }

    @Bean
    CachingConnectionFactory otherConnections(
            @Value("${forms.port}") int port, @Value("${waybill.namespace}") String virtualHost) {
        return connections(port, virtualHost + "-other");
    }

    @Bean
    @Primary
    AmqpTemplate mails(ConnectionFactory connections) {
        RabbitTemplate template = new RabbitTemplate(connections);
        template.setRetryTemplate(new RetryTemplate());
        template.setBeforePublishPostProcessors(message -> {
            message.getMessageProperties().setHeader("signed", "yes");
            return message;
        });
        return template;
    }

    @Bean
    RabbitTemplate transacted(ConnectionFactory connections) {
        RabbitTemplate template = new RabbitTemplate(connections);
        template.setChannelTransacted(true);
        return template;
    }

    @Bean
    RabbitTemplate elsewhere(@Qualifier("otherConnections") ConnectionFactory connections) {
        return new RabbitTemplate(connections);
    }

    @Bean
    InitializingBean sendsWhileItStarts(AmqpTemplate mails, @Qualifier("amqpAdmin") Object admin, Declarables queues) {
        return () -> mails.convertAndSend("early", "before the start");
    }

    @Bean
    Declarables queues() {
        List<Declarable> all = new ArrayList<>();
        for (String name :
                "early java json twice unsettled finally stateful dropping handled-by direct in-code by-hand exclusive shared committed relayed async-ack fragments fatal pulled wrecks bounced nacking"
                        .split(" ", -1)) {
            all.add(new Queue(name));
        }
        all.add(QueueBuilder.durable("expiring")
                .ttl(60_000)
                .deadLetterExchange("")
                .deadLetterRoutingKey("expired")
                .build());
        all.add(QueueBuilder.durable("expired").maxLength(10).maxPriority(5).build());
        all.add(QueueBuilder.durable("quorum").quorum().build());
        all.add(new Queue("transient", false));
        all.add(QueueBuilder.durable("single").singleActiveConsumer().build());
        FanoutExchange both = new FanoutExchange("both");
        all.add(both);
        for (String name : List.of("one", "another")) {
            Queue queue = QueueBuilder.durable(name)
                    .deadLetterExchange("")
                    .deadLetterRoutingKey("wrecks")
                    .build();
            all.addAll(List.of(queue, BindingBuilder.bind(queue).to(both)));
        }
        HeadersExchange byHeader = new HeadersExchange("by-header");
        all.addAll(List.of(
                byHeader,
                BindingBuilder.bind(new Queue("transient"))
                        .to(byHeader)
                        .where("signed")
                        .matches("yes")));
        return new Declarables(all);
    }

    private static SimpleRabbitListenerContainerFactory factory(
            ConnectionFactory connections, Consumer<SimpleRabbitListenerContainerFactory> setUp) {
        var factory = new SimpleRabbitListenerContainerFactory() {};
        factory.setConnectionFactory(connections);
        setUp.accept(factory);
        return factory;
    }

    @Bean
    SimpleRabbitListenerContainerFactory rabbitListenerContainerFactory(ConnectionFactory connections) {
        var converter = new SimpleMessageConverter();
        converter.addAllowedListPatterns("dev.waybill.*");
        return factory(connections, factory -> factory.setMessageConverter(converter));
    }

    @Bean
    @SuppressWarnings("removal")
    SimpleRabbitListenerContainerFactory jackson2(ConnectionFactory connections) {
        return factory(connections, factory -> {
            factory.setMessageConverter(new Jackson2JsonMessageConverter());
            factory.setPrefetchCount(0);
            factory.setContainerCustomizer(container -> container.setMissingQueuesFatal(false));
        });
    }

    @Bean
    SimpleRabbitListenerContainerFactory stateful(ConnectionFactory connections) {
        return factory(
                connections,
                factory -> factory.setAdviceChain(RetryInterceptorBuilder.stateful()
                        .maxRetries(7)
                        .backOffOptions(1, 1, 1)
                        .recoverer(new RejectAndDontRequeueRecoverer())
                        .build()));
    }

    @Bean
    SimpleRabbitListenerContainerFactory stateless(ConnectionFactory connections) {
        return factory(
                connections,
                factory -> factory.setAdviceChain(
                        RetryInterceptorBuilder.stateless().build()));
    }

    @Bean
    SimpleRabbitListenerContainerFactory noRequeue(ConnectionFactory connections) {
        return factory(connections, factory -> factory.setDefaultRequeueRejected(false));
    }

    @Bean
    SimpleRabbitListenerContainerFactory ownErrorHandler(ConnectionFactory connections, Journal journal) {
        return factory(
                connections,
                factory -> factory.setErrorHandler(thrown -> {
                    journal.note("handled-by", "the error handler");
                    throw new AmqpRejectAndDontRequeueException(thrown);
                }));
    }

    @Bean
    SimpleRabbitListenerContainerFactory stopsOnFatal(ConnectionFactory connections) {
        var handler = new org.springframework.amqp.listener.ConditionalRejectingErrorHandler();
        handler.setStopListenerOnFatal(true);
        return factory(connections, factory -> factory.setErrorHandler(handler));
    }

    @Bean
    SimpleRabbitListenerContainerFactory transactedFactory(ConnectionFactory connections) {
        return factory(connections, factory -> factory.setChannelTransacted(true));
    }

    @Bean
    SimpleRabbitListenerContainerFactory otherFactory(@Qualifier("otherConnections") ConnectionFactory connections) {
        return factory(connections, factory -> {});
    }

    @Bean
    DirectRabbitListenerContainerFactory directFactory(ConnectionFactory connections) {
        var factory = new DirectRabbitListenerContainerFactory();
        factory.setConnectionFactory(connections);
        factory.setConsumersPerQueue(2);
        return factory;
    }

    @Bean
    RabbitListenerConfigurer inCode(Journal journal) {
        return registrar -> {
            var endpoint = new SimpleRabbitListenerEndpoint();
            endpoint.setId("in-code");
            endpoint.setQueueNames("in-code");
            endpoint.setMessageListener(message -> journal.note("in-code", new String(message.getBody(), UTF_8)));
            registrar.registerEndpoint(endpoint);
        };
    }

    @Bean
    SimpleMessageListenerContainer byHand(ConnectionFactory connections, Journal journal) {
        var container = new SimpleMessageListenerContainer(connections);
        container.setQueueNames("by-hand");
        container.setMessageListener(message -> journal.note("by-hand", new String(message.getBody(), UTF_8)));
        return container;
    }

    static class Listeners {

        private final Journal journal;
        private final RabbitTemplate transacted;

        Listeners(Journal journal, @Qualifier("transacted") RabbitTemplate transacted) {
            this.journal = journal;
            this.transacted = transacted;
        }

        @RabbitListener(queues = "java", ackMode = "MANUAL")
        void serialized(org.springframework.messaging.Message<Mail> message, Channel channel) throws IOException {
            journal.note(
                    "java",
                    message.getPayload().to() + " " + message.getHeaders().get("signed") + " "
                            + channel.messageCount("java"));
            channel.basicAck((Long) message.getHeaders().get(AmqpHeaders.DELIVERY_TAG), false);
        }

        @RabbitListener(queues = "json", containerFactory = "jackson2")
        @RabbitHandler
        Object asAList(@Payload List<Map<String, Long>> payload) {
            journal.note("json", payload);
            return null;
        }

        /** In plain Spring the container acks as well, and the broker closes the channel. */
        @RabbitListener(queues = "${forms.queue:twice}")
        void acksUnderAutomaticAcks(String text, Message message, Channel channel) throws IOException {
            journal.note("twice", text);
            channel.basicQos(1);
            channel.basicAck(message.getMessageProperties().getDeliveryTag(), false);
        }

        @RabbitListener(queues = "unsettled", ackMode = "MANUAL")
        void throwsWithNoAnswer(String text, Message message, Channel channel) throws IOException {
            switch (journal.note("unsettled", text)) {
                case 1 -> throw new IllegalStateException("not yet");
                case 2 -> channel.basicRecover();
                case 3 -> channel.basicReject(message.getMessageProperties().getDeliveryTag(), true);
                default -> channel.basicAck(message.getMessageProperties().getDeliveryTag(), true);
            }
        }

        @RabbitListener(queues = "finally", ackMode = "MANUAL")
        void acksWhateverHappens(String text, Message message, Channel channel) throws IOException {
            try {
                journal.note("finally", text);
                throw new IllegalStateException("never mind");
            } finally {
                channel.basicAck(message.getMessageProperties().getDeliveryTag(), false);
            }
        }

        @Async
        @RabbitListener(queues = "async-ack", ackMode = "MANUAL")
        public void acksOnAnExecutor(String text, Message message, Channel channel) throws IOException {
            channel.basicNack(
                    message.getMessageProperties().getDeliveryTag(), false, journal.note("async-ack", text) == 1);
        }

        @RabbitListener(queues = "stateful", containerFactory = "stateful")
        @RabbitListener(queues = "dropping", containerFactory = "noRequeue")
        @RabbitListener(queues = "handled-by", containerFactory = "ownErrorHandler")
        @RabbitListener(queues = "quorum")
        @RabbitListener(
                queues = {"one", "another"},
                containerFactory = "noRequeue")
        void fails(String text, @Header(AmqpHeaders.CONSUMER_QUEUE) String queue) {
            journal.note(queue, text);
            throw new IllegalStateException("out of stock");
        }

        @RabbitListener(id = "fatal", queues = "fatal", containerFactory = "stopsOnFatal")
        void cannotReadText(Mail mail) {
            journal.note("fatal", mail);
        }

        @RabbitListener(queues = {"early", "expired", "transient", "relayed", "fragments", "shared", "wrecks"})
        @RabbitListener(queues = "single", concurrency = "3")
        @RabbitListener(queues = "direct", containerFactory = "directFactory")
        @RabbitListener(queues = "exclusive", exclusive = true)
        @RabbitListener(queues = "java", containerFactory = "otherFactory", id = "other")
        @RabbitListener(
                queuesToDeclare =
                        @org.springframework.amqp.rabbit.annotation.Queue(
                                name = "declared",
                                arguments =
                                        @Argument(name = "x-message-ttl", value = "60000", type = "java.lang.Long")))
        void notes(String text, @Header(AmqpHeaders.CONSUMER_QUEUE) String queue) {
            journal.note(queue.equals("java") ? "other" : queue, text);
        }

        @RabbitListener(queues = "bounced")
        void publishesItAgainPastTheOutbox(Message message) {
            if (journal.note("bounced", "a") < 3) {
                new RabbitTemplate(transacted.getConnectionFactory()).send("bounced", message);
            }
        }

        @RabbitListener(queues = "nacking", containerFactory = "stateless", ackMode = "MANUAL")
        void nacksPastItsRetries(Message message, Channel channel) throws IOException {
            journal.note("nacking", "a");
            channel.basicNack(message.getMessageProperties().getDeliveryTag(), false, true);
        }

        @RabbitListener(queues = "shared")
        void competes(String text) {
            journal.note("shared too", text);
        }

        @RabbitListener(queues = "committed", containerFactory = "transactedFactory")
        void relaysInTheBrokersTransaction(String text) {
            int run = journal.note("committed", text);
            transacted.convertAndSend("relayed", "of run " + run);
            if (run == 1) {
                throw new IllegalStateException("rolled back");
            }
            throw new ImmediateAcknowledgeAmqpException("committed");
        }
    }
}
