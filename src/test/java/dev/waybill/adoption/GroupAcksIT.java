package dev.waybill.adoption;

import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.TcpProxy;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** A listener that acks only every third message, when the third does not come. */
class GroupAcksIT {

    @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
    @Import(Journal.class)
    static class Application {

        @org.springframework.beans.factory.annotation.Autowired
        Journal journal;

        @Bean
        Queue groups() {
            return new Queue("groups");
        }

        @RabbitListener(queues = "groups", ackMode = "MANUAL")
        void collects(Message message, Channel channel) throws IOException {
            journal.note("groups", message.getMessageProperties().getMessageId());
            if (message.getMessageProperties().getMessageId().endsWith("3")) {
                channel.basicAck(message.getMessageProperties().getDeliveryTag(), true);
            }
        }
    }

    @AutoClose
    private final Rig rig = new Rig();

    private void publish(String id) {
        rig.amqp().run(channel -> channel.basicPublish("", "groups", Amqp.withId(id), new byte[1]));
    }

    @Test
    void theOpenOnesGoBackAtAStopAndAfterACrashRunBesideEachOther() {
        rig.amqp().declare("groups", Map.of());
        TcpProxy redis = rig.redisProxy();
        Service first = rig.application(Application.class, "adopt: true\ninbox: {lease: 2s}");
        var listeners = first.bean(RabbitListenerEndpointRegistry.class);
        Stream.of("m1", "m2").forEach(this::publish);
        first.bean(Journal.class).await("groups", "m1", "m2");

        listeners.stop();
        eventually(() -> assertThat(rig.amqp().depth("groups")).isEqualTo(2));
        listeners.start();
        first.bean(Journal.class).await("groups", "m1", "m2", "m1", "m2");

        // To Redis and the broker, it has now died with both running.
        redis.refuse();
        first.bean(dev.waybill.inbox.Consumers.class).destroy();
        listeners.stop(() -> {});
        Service second = rig.direct().application(Application.class, "adopt: true");
        publish("m3");
        second.bean(Journal.class).await("groups", "m1", "m2", "m3");
        redis.heal();
    }
}
