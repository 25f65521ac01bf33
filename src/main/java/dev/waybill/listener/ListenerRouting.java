package dev.waybill.listener;

import org.springframework.amqp.core.MessageListenerContainer;
import org.springframework.amqp.rabbit.annotation.RabbitListenerConfigurer;
import org.springframework.amqp.rabbit.listener.RabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistrar;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.factory.ObjectProvider;

/** Lets each listener's own factory build its container, and then shows that to {@link Listeners}, which may take it. */
record ListenerRouting(Listeners listeners, ObjectProvider<RabbitListenerEndpointRegistry> springs)
        implements RabbitListenerConfigurer {

    @Override
    public void configureRabbitListeners(RabbitListenerEndpointRegistrar registrar) {
        RabbitListenerEndpointRegistry chosen = registrar.getEndpointRegistry();
        RabbitListenerEndpointRegistry registry = chosen != null ? chosen : springs.getObject();
        registrar.setEndpointRegistry(new RabbitListenerEndpointRegistry() {
            @Override
            public void registerListenerContainer(
                    RabbitListenerEndpoint endpoint, RabbitListenerContainerFactory<?> factory, boolean startNow) {
                RabbitListenerContainerFactory<MessageListenerContainer> waybills =
                        same -> listeners.containerFor(endpoint, factory);
                registry.registerListenerContainer(endpoint, waybills, startNow);
            }
        });
    }
}
