package dev.waybill.test;

import dev.waybill.topology.QueueEntry;
import dev.waybill.topology.TopologySettings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** What {@link SkipRetryDelays} does to the settings. */
final class ShortDelays implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof TopologySettings.Given given)) {
            return bean;
        }
        QueueEntry.Defaults all = given.defaults();
        return new TopologySettings.Given(
                given.enabled(),
                given.adopt(),
                given.namespace(),
                given.exchanges(),
                given.queues().stream().map(ShortDelays::shortened).toList(),
                new QueueEntry.Defaults(
                        all.requeues(),
                        shortened(all.retryDelays()),
                        all.handlerTimeout(),
                        all.concurrency(),
                        all.prefetch(),
                        all.acceptLoss(),
                        all.transactional()));
    }

    private static QueueEntry shortened(QueueEntry queue) {
        return new QueueEntry(
                queue.name(),
                queue.bindings(),
                queue.declare(),
                queue.requeues(),
                queue.retryDelays() == null ? null : shortened(queue.retryDelays()),
                queue.handlerTimeout(),
                queue.concurrency(),
                queue.prefetch(),
                queue.webhook(),
                queue.acceptLoss(),
                queue.transactional(),
                queue.ordered(),
                queue.onDead());
    }

    private static List<Duration> shortened(List<Duration> delays) {
        return Collections.nCopies(delays.size(), Duration.ofMillis(1));
    }
}
