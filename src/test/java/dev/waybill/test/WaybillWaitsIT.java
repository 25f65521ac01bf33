package dev.waybill.test;

import static dev.waybill.rig.Patience.eventually;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.client.WaybillTemplate;
import dev.waybill.rig.Rig;
import dev.waybill.rig.ScriptedListener;
import dev.waybill.rig.Service;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.annotation.Import;

/** The test kit on real servers. */
class WaybillWaitsIT {

    @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
    @AutoConfigureWaybillWaits
    @SkipRetryDelays
    @Import(ScriptedListener.class)
    static class Application {}

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void itWaitsForEachEndAndElseSaysWhereTheMessageIs() {
        Service app = rig.application(Application.class, Rig.work("retry-delays: [1h, 1h]", "handler-timeout: 10m"));
        WaybillTemplate waybill = app.bean(WaybillTemplate.class);
        WaybillWaits waits = app.bean(WaybillWaits.class).atMost(Duration.ofMinutes(2));
        WaybillWaits briefly = waits.atMost(ofMillis(300));

        assertThat(waits.untilHandled(waybill.send("work.a", Map.of("act", "ok")))
                        .deliveries())
                .hasSize(1);
        String failing = waybill.send("work.a", Map.of("act", "fail"));
        assertThat(waits.untilDead(failing).attempts()).isEqualTo(5);
        assertThatThrownBy(() -> briefly.untilHandled(failing))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("in work it is dead after 5 attempts", "scripted failure");
        assertThatThrownBy(() -> briefly.untilDead("unknown")).hasMessageContaining("the outbox does not know it");

        String held = waybill.send("work.a", Map.of("act", "hold"));
        eventually(
                () -> assertThat(waybill.find(held).orElseThrow().deliveries()).isNotEmpty());
        assertThatThrownBy(briefly::untilNothingLeft).hasMessageContaining("1 in work");
        rig.effects().release();
        assertThat(waits.untilNothingLeft()).extracting("id").containsExactly(failing);
        assertThat(waybill.find(held).orElseThrow().deliveries())
                .extracting("state")
                .containsExactly("handled");
    }
}
