package dev.waybill.test;

import dev.waybill.database.ListenerTransaction;
import dev.waybill.database.TransactionTracker;
import dev.waybill.inbox.Handler.HandlerTransactions;
import dev.waybill.inbox.InboxSettings;
import dev.waybill.topology.ApplicationTopology;
import dev.waybill.topology.ConsumedQueues;
import dev.waybill.topology.QueueSettings;
import dev.waybill.topology.TopologySettings;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;

/** The real template and the real glue to the listeners, between stand-ins for the outbox and the inbox. */
@EnableConfigurationProperties({TopologySettings.Given.class, InboxSettings.class})
@Import({
    RecordedSends.class,
    DirectDeliveries.class,
    TestWaybill.class,
    TopologySettings.class,
    ApplicationTopology.class,
    ConsumedQueues.class,
    TransactionTracker.class,
    NoServersConfiguration.Parts.class
})
class NoServersConfiguration {

    /** As text, since they are not public. */
    static final class Parts implements ImportSelector {
        @Override
        public String[] selectImports(AnnotationMetadata importer) {
            return new String[] {
                "dev.waybill.config.HostConfiguration",
                "dev.waybill.client.ClientConfiguration",
                "dev.waybill.listener.ListenerConfiguration"
            };
        }
    }

    /** By its name, so that the starter does not depend on spring-test. */
    @Bean
    ApplicationListener<ApplicationEvent> waybillForgetsAfterEachTest(ObjectProvider<TestWaybill> waybill) {
        return event -> {
            if (event.getClass().getName().equals("org.springframework.test.context.event.AfterTestMethodEvent")) {
                waybill.getObject().reset();
            }
        };
    }

    /** A transaction as the listener asks for it, with no note in a table. */
    @Bean
    @ConditionalOnBooleanProperty("waybill.database.enabled")
    HandlerTransactions waybillTestTransactions(BeanFactory application) {
        return (handler, listeners, type) -> {
            PlatformTransactionManager manager = application.getBean(PlatformTransactionManager.class);
            ListenerTransaction asked = ListenerTransaction.of(listeners, type, manager, application);
            return admission -> {
                TransactionStatus transaction = manager.getTransaction(asked.within(QueueSettings.LONGEST_HELD));
                try {
                    handler.handle(admission);
                } catch (Exception | Error thrown) {
                    if (asked.commitsAfter(thrown) && !transaction.isRollbackOnly()) {
                        manager.commit(transaction);
                    } else {
                        manager.rollback(transaction);
                    }
                    throw thrown;
                }
                manager.commit(transaction);
                return true;
            };
        };
    }
}
