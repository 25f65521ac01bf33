package dev.waybill.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A short run of {@code scripts/chaos}. */
@Isolated
@Tag("chaos")
class ChaosIT {
    @Test
    void aShortRunOfFaultsLosesNothing() throws IOException {
        assertThat(new Chaos("--duration", "30s", "--rate", "200").run()).isEmpty();
    }
}
