package dev.waybill;

import dev.waybill.message.Require;
import java.util.List;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Stops the start for a setting of Spring's that contradicts the promises. Waybill needs none of them to be set. */
@Component
final class SpringSettings implements BeanFactoryPostProcessor {

    private record Rule(String setting, String allowed, String because) {}

    private static final String CONFIRMS = "Waybill needs confirms and returns to know that a queue has a message";
    private static final String ACKS = "Waybill acks a delivery only when its outcome is recorded";
    private static final String RETRIES =
            "Waybill counts attempts itself; use requeues and retry-delays in waybill.queues";

    private static final List<Rule> RULES = List.of(
            new Rule("spring.rabbitmq.publisher-confirm-type", "correlated", CONFIRMS),
            new Rule("spring.rabbitmq.publisher-returns", "true", CONFIRMS),
            new Rule("spring.rabbitmq.template.mandatory", "true", CONFIRMS),
            new Rule("spring.rabbitmq.listener.simple.acknowledge-mode", "manual", ACKS),
            new Rule("spring.rabbitmq.listener.direct.acknowledge-mode", "manual", ACKS),
            new Rule("spring.rabbitmq.listener.simple.retry.enabled", "false", RETRIES),
            new Rule("spring.rabbitmq.listener.direct.retry.enabled", "false", RETRIES),
            new Rule(
                    "spring.rabbitmq.cache.connection.mode",
                    "channel",
                    "Waybill watches one connection for publishing and one for consuming"),
            new Rule("spring.main.lazy-initialization", "false", "the resend and the consumers would never start"),
            new Rule(
                    "spring.threads.virtual.enabled",
                    "false",
                    "the size of the thread pools is what bounds requests in progress"));

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        Binder settings = Binder.get(beans.getBean(Environment.class));
        for (Rule rule : RULES) {
            settings.bind(rule.setting(), String.class)
                    .ifBound(value -> Require.that(
                            value.strip().equalsIgnoreCase(rule.allowed()),
                            rule.setting(),
                            "is %s, but %s. Remove it, or set it to %s"
                                    .formatted(value, rule.because(), rule.allowed())));
        }
    }
}
