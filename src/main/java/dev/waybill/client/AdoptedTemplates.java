package dev.waybill.client;

import static org.springframework.amqp.rabbit.connection.PublisherCallbackChannel.RETURN_LISTENER_CORRELATION_KEY;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Return;
import dev.waybill.config.BrokerConnector;
import dev.waybill.message.Headers;
import dev.waybill.message.Message;
import dev.waybill.message.MessageCodec;
import dev.waybill.outbox.Returns;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.rabbit.core.BatchingRabbitTemplate;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.support.converter.MessageConverter;
import org.springframework.amqp.support.converter.SimpleMessageConverter;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** Under {@code waybill.adopt}, puts a {@link TemplateSends} around each {@code RabbitTemplate} bean. */
public final class AdoptedTemplates implements BeanPostProcessor, Returns.Callbacks {

    private static final Logger log = LoggerFactory.getLogger(AdoptedTemplates.class);

    private final ListableBeanFactory beans;

    /** With their beans' names. Weak, since a prototype has no end. */
    private final Map<RabbitTemplate, String> templates = Collections.synchronizedMap(new WeakHashMap<>());

    /** Set later, since a post-processor is made before any other bean. */
    private volatile @Nullable AmqpSends sends;

    AdoptedTemplates(ListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof RabbitTemplate template)) {
            return bean;
        }
        templates.put(template, name);
        if (whyNoProxy(template) != null) {
            return bean;
        }
        ProxyFactory proxy = new ProxyFactory(template);
        proxy.setProxyTargetClass(true);
        proxy.addAdvice(new TemplateSends(template, name, () -> sends, () -> isOnWaybillsBroker(template)));
        return proxy.getProxy(template.getClass().getClassLoader());
    }

    /** A line for each template, for the log. */
    public List<String> report() {
        return all().map(bean -> {
                    RabbitTemplate template = bean.getKey();
                    String why = isOnWaybillsBroker(template)
                            ? whyNoProxy(template)
                            : "it is for another broker or virtual host";
                    String own = template.getClass() == RabbitTemplate.class
                            ? ""
                            : ", but for those that its own class makes";
                    return why == null
                            ? "Adopted the sends of the template " + bean.getValue() + own
                            : "Left the template %s to Spring: %s".formatted(bean.getValue(), why);
                })
                .distinct()
                .sorted()
                .toList();
    }

    /** To the template that has sent it, or after a restart or on another instance, to one of the same name. */
    @Override
    public boolean tell(Message returned) {
        Optional<RabbitTemplate> sender = all().filter(bean -> bean.getValue().equals(returned.header(Headers.SENDER)))
                .map(Map.Entry::getKey)
                .filter(template -> new DirectFieldAccessor(template).getPropertyValue("returnsCallback") != null)
                .max(Comparator.comparing(
                        template -> template.getUUID().equals(returned.header(RETURN_LISTENER_CORRELATION_KEY))));
        try {
            sender.ifPresent(template -> template.handleReturn(asTheBrokerReturnsIt(returned)));
        } catch (RuntimeException e) {
            log.error("A return callback has thrown for {}, which is resent", returned, e);
            return false;
        }
        return sender.isPresent();
    }

    /** Spring changes the headers, which properties allow only where they have been read from bytes. */
    private static Return asTheBrokerReturnsIt(Message message) {
        Message read = MessageCodec.decode(MessageCodec.encode(message));
        return new Return(
                AMQP.NO_ROUTE, "NO_ROUTE", read.exchange(), read.routingKey(), read.properties(), read.body());
    }

    void sendThrough(AmqpSends outbox) {
        sends = outbox;
    }

    /** That of the application's template, or else its bean. Spring's default, which writes no JSON, does not count. */
    Optional<MessageConverter> converter() {
        return Stream.concat(
                        Stream.ofNullable(beans.getBeanProvider(RabbitTemplate.class)
                                        .getIfUnique())
                                .map(RabbitTemplate::getMessageConverter),
                        Stream.ofNullable(
                                beans.getBeanProvider(MessageConverter.class).getIfUnique()))
                .filter(converter -> converter.getClass() != SimpleMessageConverter.class)
                .findFirst();
    }

    private Stream<Map.Entry<RabbitTemplate, String>> all() {
        synchronized (templates) {
            return Map.copyOf(templates).entrySet().stream();
        }
    }

    private boolean isOnWaybillsBroker(RabbitTemplate template) {
        return beans.getBean(BrokerConnector.class).isReachedBy(template.getConnectionFactory());
    }

    private static @Nullable String whyNoProxy(RabbitTemplate template) {
        if (template instanceof BatchingRabbitTemplate) {
            return "it collects messages in memory";
        }
        return Modifier.isFinal(template.getClass().getModifiers()) || AopUtils.isAopProxy(template)
                ? "its class is final, or it is a proxy"
                : null;
    }
}
