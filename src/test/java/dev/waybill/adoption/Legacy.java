package dev.waybill.adoption;

import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.amqp.core.AnonymousQueue;
import org.springframework.amqp.core.Binding;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Declarable;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.FanoutExchange;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.core.TopicExchange;
import org.springframework.amqp.rabbit.config.RetryInterceptorBuilder;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.api.RabbitListenerErrorHandler;
import org.springframework.amqp.rabbit.retry.RepublishMessageRecoverer;
import org.springframework.amqp.support.converter.JacksonJsonMessageConverter;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.boot.amqp.autoconfigure.SimpleRabbitListenerContainerFactoryConfigurer;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** An application on Spring AMQP that knows nothing of Waybill. Its topology and its factories. */
@EnableAutoConfiguration
@Import({Journal.class, LegacyListeners.class, LegacyListeners.ByType.class})
public class Legacy {

    public record Order(Long orderId, String itemName) {}

    public record Refund(Long orderId) {}

    static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    @Bean
    MessageConverter snakeCase() {
        return new JacksonJsonMessageConverter(
                JsonMapper.builder()
                        .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                        .build(),
                "dev.waybill.adoption");
    }

    @Bean
    Declarables simpleQueues() {
        TopicExchange shop = new TopicExchange("shop");
        List<Declarable> all = new ArrayList<>(List.of(shop));
        for (String name :
                "auto immediate acked nacked later future mono asked answers by-type left right stopped guarded serial tenants retried errors batched unconsumed bills receipts"
                        .split(" ", -1)) {
            Queue queue = new Queue(name);
            all.addAll(List.of(queue, BindingBuilder.bind(queue).to(shop).with(name + ".#")));
        }
        return new Declarables(all);
    }

    /** What is rejected waits in looping.wait, and then comes back. */
    @Bean
    Queue looping() {
        return QueueBuilder.durable("looping").deadLetterExchange("waiting").build();
    }

    @Bean
    Declarables retryLoop() {
        FanoutExchange waiting = new FanoutExchange("waiting");
        Queue wait = QueueBuilder.durable("looping.wait")
                .ttl(100)
                .deadLetterExchange("shop")
                .build();
        return new Declarables(
                waiting,
                wait,
                BindingBuilder.bind(wait).to(waiting),
                BindingBuilder.bind(looping()).to(new TopicExchange("shop")).with("looping.#"));
    }

    @Bean
    Queue broadcasts() {
        return new AnonymousQueue();
    }

    @Bean
    Binding broadcastsBinding(Queue broadcasts) {
        return BindingBuilder.bind(broadcasts).to(new TopicExchange("shop")).with("broadcast");
    }

    @Bean
    SimpleRabbitListenerContainerFactory tenantFactory(
            SimpleRabbitListenerContainerFactoryConfigurer configurer, ConnectionFactory connections) {
        var factory = new SimpleRabbitListenerContainerFactory();
        configurer.configure(factory, connections);
        factory.setAfterReceivePostProcessors(message -> {
            message.getMessageProperties().getHeaders().putIfAbsent("tenant", "nobody");
            return message;
        });
        factory.setAdviceChain((MethodInterceptor) call -> {
            TENANT.set(((Message) call.getArguments()[1]).getMessageProperties().getHeader("tenant"));
            try {
                return call.proceed();
            } finally {
                TENANT.remove();
            }
        });
        return factory;
    }

    @Bean
    SimpleRabbitListenerContainerFactory retryingFactory(
            SimpleRabbitListenerContainerFactoryConfigurer configurer,
            ConnectionFactory connections,
            RabbitTemplate rabbit) {
        var factory = new SimpleRabbitListenerContainerFactory();
        configurer.configure(factory, connections);
        factory.setAdviceChain(RetryInterceptorBuilder.stateless()
                .maxRetries(2)
                .backOffOptions(1, 1, 1)
                .recoverer(new RepublishMessageRecoverer(rabbit, "shop", "errors"))
                .build());
        return factory;
    }

    @Bean
    SimpleRabbitListenerContainerFactory batchFactory(
            SimpleRabbitListenerContainerFactoryConfigurer configurer, ConnectionFactory connections) {
        var factory = new SimpleRabbitListenerContainerFactory();
        configurer.configure(factory, connections);
        factory.setConsumerBatchEnabled(true);
        return factory;
    }

    @Bean
    RabbitListenerErrorHandler forgiving(Journal journal) {
        return (message, channel, converted, failure) -> {
            journal.note("guarded", "forgave " + failure.getCause().getMessage());
            return null;
        };
    }
}
