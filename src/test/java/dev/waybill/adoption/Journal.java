package dev.waybill.adoption;

import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What an application's listeners have done, by queue and in order. */
public final class Journal {

    private final Map<String, List<String>> entries = new ConcurrentHashMap<>();

    /** Returns how often the queue has this entry now. */
    public int note(String queue, Object what) {
        List<String> all = of(queue);
        all.add(String.valueOf(what));
        return Collections.frequency(all, String.valueOf(what));
    }

    public List<String> of(String queue) {
        return entries.computeIfAbsent(queue, unused -> new java.util.concurrent.CopyOnWriteArrayList<>());
    }

    /** Waits for exactly these, in this order, and sees that no more follow at once. */
    public void await(String queue, String... expected) {
        eventually(() -> assertThat(of(queue)).containsExactly(expected));
        dev.waybill.rig.Patience.steadily(
                Duration.ofMillis(200), () -> assertThat(of(queue)).containsExactly(expected));
    }
}
