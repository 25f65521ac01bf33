package dev.waybill.listener;

import dev.waybill.topology.TopologySettings;
import org.springframework.amqp.rabbit.annotation.RabbitListenerConfigurer;
import org.springframework.amqp.rabbit.listener.AbstractRabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.RabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpoint;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistrar;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.beans.factory.ObjectProvider;

/**
 * Gives the listeners of {@code waybill.queues} to {@link ListenerContainers}, and leaves every other with the factory
 * that it would have without Waybill.
 */
record ListenerRouting(
        TopologySettings settings,
        ListenerContainers containers,
        ObjectProvider<RabbitListenerEndpointRegistry> springs)
        implements RabbitListenerConfigurer {

    @Override
    public void configureRabbitListeners(RabbitListenerEndpointRegistrar registrar) {
        RabbitListenerEndpointRegistry chosen = registrar.getEndpointRegistry();
        RabbitListenerEndpointRegistry registry = chosen != null ? chosen : springs.getObject();
        registrar.setEndpointRegistry(new RabbitListenerEndpointRegistry() {
            @Override
            public void registerListenerContainer(
                    RabbitListenerEndpoint endpoint, RabbitListenerContainerFactory<?> factory, boolean startNow) {
                registry.registerListenerContainer(endpoint, isWaybills(endpoint) ? containers : factory, startNow);
            }
        });
    }

    private boolean isWaybills(RabbitListenerEndpoint endpoint) {
        return endpoint instanceof AbstractRabbitListenerEndpoint listener
                && ListenerRules.queueNames(listener).stream()
                        .anyMatch(name -> settings.queue(name).isPresent());
    }
}
