package dev.waybill.rig;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What a plain consumer has been given so far. */
public record Tap(Collection<Delivery> deliveries) {
    public List<String> ids() {
        return deliveries.stream()
                .map(delivery -> delivery.getProperties().getMessageId())
                .toList();
    }

    public Delivery awaitOne(String id) {
        eventually(() -> assertThat(ids()).contains(id));
        return deliveries.stream()
                .filter(delivery -> id.equals(delivery.getProperties().getMessageId()))
                .findFirst()
                .orElseThrow();
    }

    /** Each arrives, perhaps more than once. */
    public void awaitAll(Collection<String> wanted) {
        eventually(() -> {
            Set<String> missing = new HashSet<>(wanted);
            ids().forEach(missing::remove);
            assertThat(missing).as("the ids that have not arrived").isEmpty();
        });
    }

    /** Each arrives once, and no other does. */
    public void awaitExactly(Collection<String> wanted) {
        awaitAll(wanted);
        steadily(
                ofMillis(300),
                () -> assertThat(deliveries.size()).as("deliveries").isEqualTo(wanted.size()));
    }
}
