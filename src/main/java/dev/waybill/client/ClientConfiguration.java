package dev.waybill.client;

import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** The beans of this package, but for the {@link Destination}. */
@Import({WaybillTemplate.class, MessageWriter.class, AmqpSends.class})
class ClientConfiguration {

    private ClientConfiguration() {}

    @Bean
    @ConditionalOnBooleanProperty("waybill.adopt")
    static AdoptedTemplates waybillAdoptedTemplates(ListableBeanFactory beans) {
        return new AdoptedTemplates(beans);
    }
}
