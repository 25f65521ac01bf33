package dev.waybill.adoption;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.client.WaybillTemplate;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** The application as it is without Waybill. */
class PlainSpringIT extends LegacyBehaviour {

    PlainSpringIT() {
        super("enabled: false");
    }

    @Test
    void nothingOfWaybillsRunsAndItsTemplateSaysSo() {
        assertThat(app.context().getBeanDefinitionNames())
                .filteredOn(name -> name.toLowerCase(Locale.ROOT).contains("waybill") && !name.contains("adoption"))
                .containsOnly("dev.waybill.boot.WithoutWaybill", "waybillTemplateThatIsOff");
        assertThat(rig.keys()).isEmpty();
        assertThatThrownBy(() -> app.bean(WaybillTemplate.class).send("a", 1))
                .hasMessageContaining("waybill.enabled is false");
    }
}
