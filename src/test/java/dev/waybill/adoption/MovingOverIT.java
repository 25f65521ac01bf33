package dev.waybill.adoption;

import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.adoption.Legacy.Order;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.TcpProxy;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;

/** The move to Waybill and back, with old and new instances side by side. */
class MovingOverIT {

    @AutoClose
    private final Rig rig = LegacyBehaviour.newRig();

    private static void send(Service from, String key, long id) {
        from.bean(RabbitTemplate.class).convertAndSend("shop", key, new Order(id, "tea"));
    }

    @Test
    void waitingMessagesAreHandledAfterTheMoveAndEachKindOfInstanceReadsTheOthers() {
        Service old = rig.application(Legacy.class, "enabled: false");
        var oldListeners = old.bean(RabbitListenerEndpointRegistry.class);
        oldListeners.stop();
        old.bean(RabbitTemplate.class).invoke(scope -> {
            // With no message id, and the last two alike.
            Stream.of(1L, 2L, 3L, 3L).forEach(id -> scope.convertAndSend("shop", "serial", new Order(id, "tea")));
            return scope.waitForConfirms(60_000);
        });
        send(old, "looping.a", 4);
        eventually(() -> assertThat(rig.amqp().depth("serial") + rig.amqp().depth("looping"))
                .isEqualTo(5));

        TcpProxy broker = rig.brokerProxy();
        Service adopted = rig.application(Legacy.class, "adopt: true");
        adopted.bean(Journal.class).await("serial", "1", "2", "3", "3");
        adopted.bean(Journal.class).await("looping", "looping.a 0", "looping.a 1", "looping.a 2");

        adopted.bean(RabbitListenerEndpointRegistry.class).stop();
        oldListeners.start();
        // In plain Spring these would throw.
        broker.refuse();
        send(adopted, "auto", 5);
        send(adopted, "by-type", 6);
        broker.heal();
        old.bean(Journal.class).await("auto", "5 tea");
        old.bean(Journal.class).await("by-type", "order 6");
    }
}
