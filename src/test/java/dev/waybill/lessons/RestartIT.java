package dev.waybill.lessons;

import static com.rabbitmq.client.MessageProperties.PERSISTENT_BASIC;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import dev.waybill.servers.RabbitServer;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What is left after the gentlest of restarts. All of it is set up first, so that one restart serves every test. */
class RestartIT extends Lesson {

    @BeforeAll
    static void publishAndRestart(RabbitServer broker) throws Exception {
        try (Connection before = connect(broker.host(), broker.port())) {
            Channel setUp = before.createChannel();
            setUp.confirmSelect();

            setUp.queueDeclare("transient", /* durable= */ false, false, false, CLASSIC);
            setUp.queueDeclare("classic", /* durable= */ true, false, false, CLASSIC);
            setUp.queueDeclare("quorum", /* durable= */ true, false, false, QUORUM);
            for (String queue : List.of("transient", "classic", "quorum")) {
                setUp.basicPublish("", queue, MessageProperties.BASIC, "transient".getBytes(UTF_8));
                setUp.basicPublish("", queue, PERSISTENT_BASIC, "persistent".getBytes(UTF_8));
            }
            setUp.waitForConfirmsOrDie(TIMEOUT_MILLIS);

            setUp.exchangeDeclare("transient-exchange", "fanout", /* durable= */ false);
            setUp.exchangeDeclare("durable-exchange", "fanout", /* durable= */ true);
            setUp.queueDeclare("bound", /* durable= */ true, false, false, CLASSIC);
            setUp.queueBind("bound", "durable-exchange", "");
        }
        broker.stop();
        broker.start();
    }

    @Test
    void aTransientExchangeIsGoneOnRabbitMq3() throws Exception {
        channel.confirmSelect();

        channel.basicPublish("transient-exchange", "", PERSISTENT_BASIC, "order".getBytes(UTF_8));

        if (isRabbitMq3()) {
            assertThat(closeReason(channel)).startsWith("NOT_FOUND - no exchange");
        } else {
            // Khepri, where a new 4.2 broker keeps its definitions, stores transient exchanges too.
            assertThat(channel.waitForConfirms(TIMEOUT_MILLIS)).isTrue();
        }
    }

    @Test
    void aDurableExchangeKeepsItsBindings() throws Exception {
        channel.basicPublish("durable-exchange", "", PERSISTENT_BASIC, "order".getBytes(UTF_8));

        assertThat(body(take("bound"))).isEqualTo("order");
    }

    @Test
    void aTransientQueueIsGoneWithItsPersistentMessages() {
        assertThatThrownBy(() -> channel.queueDeclarePassive("transient")).isInstanceOf(IOException.class);

        assertThat(closeReason(channel)).startsWith("NOT_FOUND");
    }

    @Test
    void aDurableClassicQueueLosesItsTransientMessages() throws Exception {
        assertThat(drain("classic")).containsExactly("persistent");
    }

    @Test
    void aQuorumQueueKeepsEveryMessage() throws Exception {
        assertThat(List.of(body(take("quorum")), body(take("quorum")))).containsExactly("transient", "persistent");
    }
}
