package dev.waybill.lessons;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Quorum queues in the place of mirrored ones. */
class QuorumQueuesIT extends Lesson {

    @Test
    void aMirroringPolicyIsRefusedFromRabbitMq4() {
        String[] mirror = {"set_policy", "mirror", "^mirrored$", "{\"ha-mode\": \"all\"}"};

        if (isRabbitMq3()) {
            assertThat(broker.ctl(mirror)).contains("Setting policy");
        } else {
            assertThatThrownBy(() -> broker.ctl(mirror)).hasMessageContaining("not recognised policy settings");
        }
    }

    @Test
    void aQuorumQueueCannotBeTransient() {
        assertThatThrownBy(() -> channel.queueDeclare("transient-quorum", /* durable= */ false, false, false, QUORUM))
                .isInstanceOf(IOException.class);

        assertThat(closeReason(channel)).contains("invalid property 'non-durable'");
    }

    @Test
    void aClassicQueueCannotBeRedeclaredAsAQuorumQueue() throws Exception {
        String queue = queue(CLASSIC);

        assertThatThrownBy(() -> channel.queueDeclare(queue, true, false, false, QUORUM))
                .isInstanceOf(IOException.class);

        assertThat(closeReason(channel)).contains("inequivalent arg 'x-queue-type'");
    }
}
