package dev.waybill.rig;

import static dev.waybill.rig.Patience.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.servers.Unchecked;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;

/** Publishers that post new ids to {@code work.load}, at a bounded rate, until they are closed. */
public final class Load implements AutoCloseable {
    private final Set<String> accepted = ConcurrentHashMap.newKeySet();
    private final Queue<Integer> refusals = new ConcurrentLinkedQueue<>();
    private final AtomicInteger numbers = new AtomicInteger();
    private final ScheduledExecutorService publishers = Executors.newScheduledThreadPool(4);

    public Load(String payload, Api... instances) {
        for (int publisher = 0; publisher < 4; publisher++) {
            publishers.scheduleWithFixedDelay(() -> post(payload, instances), 0, 20, MILLISECONDS);
        }
    }

    /** The ids that got a 2xx. */
    public Set<String> accepted() {
        return Set.copyOf(accepted);
    }

    /** The other statuses, with 0 for no answer. */
    public List<Integer> refusals() {
        return List.copyOf(refusals);
    }

    public void awaitMore(int count) {
        int wanted = accepted.size() + count;
        eventually(() -> assertThat(accepted.size()).isGreaterThanOrEqualTo(wanted));
    }

    @Override
    public void close() {
        publishers.shutdown();
        assertThat(Unchecked.call(() -> publishers.awaitTermination(90, SECONDS)))
                .isTrue();
    }

    private void post(String payload, Api... instances) {
        int number = numbers.incrementAndGet();
        String id = "load-" + number;
        try {
            int status = instances[number % instances.length]
                    .publish(Api.message(id, "work.load", payload))
                    .status();
            if (status / 100 == 2) {
                accepted.add(id);
            } else {
                refusals.add(status);
            }
        } catch (IllegalStateException noAnswer) {
            refusals.add(0);
        }
    }
}
