package dev.waybill.adoption;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.adoption.Legacy.Order;
import dev.waybill.adoption.Legacy.Refund;
import dev.waybill.test.AutoConfigureTestWaybill;
import dev.waybill.test.TestWaybill;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;

/** The test kit under an adopted application. */
@SpringBootTest(
        classes = Legacy.class,
        webEnvironment = SpringBootTest.WebEnvironment.NONE,
        properties = {
            "waybill.adopt=true",
            "spring.rabbitmq.port=1",
            "spring.data.redis.port=1",
            "logging.threshold.console=off",
            "spring.main.banner-mode=off",
            "spring.autoconfigure.exclude=org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
        })
@AutoConfigureTestWaybill
@DirtiesContext
@Isolated // its start sets up the JVM's logging
class AdoptedWithNoServerTest {

    @Autowired
    TestWaybill waybill;

    @Autowired
    RabbitTemplate rabbit;

    @Autowired
    Journal journal;

    @Test
    void aRabbitTemplatesSendsAreRecordedAndFollowTheApplicationsBindings() {
        rabbit.convertAndSend("shop", "asked", new Order(1L, "tea"));

        assertThat(waybill.sent("asked", Order.class)).containsExactly(new Order(1L, "tea"));
        assertThat(waybill.deliverSent()).extracting("queue").containsExactly("asked", "answers");
        assertThat(waybill.sent("answers", Refund.class)).containsExactly(new Refund(1L));
    }

    @Test
    void itsOwnRetriesAndDeadLetterExchangeHold() {
        assertThat(waybill.deliver("retried", new Order(1L, "bad")).state()).isEqualTo("handled");
        assertThat(journal.of("retried")).hasSize(3);
        assertThat(waybill.sent("errors", Order.class)).hasSize(1);
        assertThat(waybill.deliver("looping", new Order(2L, "tea")))
                .extracting("state", "deadLetterExchange")
                .containsExactly("rejected", "waiting");
    }
}
