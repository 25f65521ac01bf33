package dev.waybill.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/** Sends from the callbacks of a transaction that has committed, where {@code database.enabled} is off. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AfterCommitIT {

    record Committed(String id, boolean failing) {}

    @EnableAutoConfiguration
    static class Application {

        private final WaybillTemplate waybill;

        Application(WaybillTemplate waybill) {
            this.waybill = waybill;
        }

        @TransactionalEventListener
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public void announce(Committed event) {
            waybill.send(OutgoingMessage.of("work.a", 1).withId(event.id()));
            Assert.state(!event.failing(), "its own transaction rolls back");
        }
    }

    @AutoClose
    private final Rig rig = new Rig().set("spring.main.web-application-type", "none");

    private final Service app = rig.application(Application.class, Rig.work());
    private final WaybillTemplate waybill = app.bean(WaybillTemplate.class);
    private final TransactionTemplate transactions = app.bean(TransactionTemplate.class);

    @Test
    void oneFromASynchronizationGoesAtOnce() {
        transactions.executeWithoutResult(status ->
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        send("direct");
                        waybill.sendAsync(OutgoingMessage.of("work.a", 1).withId("async"))
                                .join();
                        // This joins the transaction that is over.
                        transactions.executeWithoutResult(joined -> send("joined"));
                    }
                }));

        assertThat(List.of("direct", "async", "joined"))
                .allMatch(id -> waybill.find(id).isPresent());
    }

    @Test
    void oneFromAListenerWithATransactionOfItsOwnGoesIfThatCommits() {
        transactions.executeWithoutResult(status -> {
            app.context().publishEvent(new Committed("announced", false));
            app.context().publishEvent(new Committed("rolled-back", true));
        });

        assertThat(waybill.find("announced")).isPresent();
        assertThat(waybill.find("rolled-back")).isEmpty();
    }

    @Test
    void oneBeforeTheCommitIsStillRefused() {
        assertThatThrownBy(() -> transactions.executeWithoutResult(status -> send("early")))
                .hasMessageContaining("waybill.database.enabled: true");
    }

    private void send(String id) {
        waybill.send(OutgoingMessage.of("work.a", 1).withId(id));
    }
}
