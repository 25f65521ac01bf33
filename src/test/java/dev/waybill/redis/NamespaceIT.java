package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import dev.waybill.servers.Ports;
import dev.waybill.servers.Servers;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two deployments on one Redis, of which nobody has set {@code waybill.namespace}. */
class NamespaceIT {

    @AutoClose
    private final Rig rig = new Rig();

    @BeforeEach
    void leaveTheNamespaceOut() {
        rig.unset("waybill.namespace").use(Servers.redis());
    }

    @ParameterizedTest
    @CsvSource({"spring.rabbitmq.virtual-host", "spring.application.name"})
    void itStaysWithTheFirstApplicationAndVirtualHostUnlessItIsSet(String setting) {
        try (Service first = rig.start("")) {
            first.publish("firsts", "a", "1");
            rig.start("").close();
        }

        rig.set(setting, "second");
        assertThatThrownBy(() -> rig.startUnready(""))
                .rootCause()
                .hasMessageContainingAll("belongs to", rig.name(), "'second'", "Set waybill.namespace");

        rig.startUnready("namespace: second").waybill("firsts").is(404);
        rig.startUnready("namespace: waybill").waybill("firsts").is(200);
    }

    @Test
    void anotherBrokerIsRefusedWhileTheFirstInstanceLives() {
        Service first = rig.start("");
        rig.set("spring.rabbitmq.host", "LOCALHOST").startUnready("").close();

        rig.set("spring.rabbitmq.port", Ports.free());
        assertThatThrownBy(() -> rig.startUnready(""))
                .rootCause()
                .hasMessageContainingAll("in use with the broker at", "Set waybill.namespace");

        first.close();
        rig.startUnready("").publish("moved", "a", "1");
    }
}
