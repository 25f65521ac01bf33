package dev.waybill.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.waybill.rig.NoServers;
import dev.waybill.rig.Rig;
import dev.waybill.topology.TopologySettings;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.scheduling.annotation.Async;

/** Listeners that would void the promises. */
class ListenerRulesTest {

    static class OnAnotherQueueToo {
        @RabbitListener(queues = {"its-own", "work"})
        void handle(String body) {}
    }

    static class WithNoDatabase {
        @RabbitListener(queues = "exact")
        void handle(String body) {}
    }

    static class BesideAWebhook {
        @RabbitListener(queues = "hooked")
        void handle(String body) {}
    }

    @Async
    static class InAnAsyncClass {
        @RabbitListener(queues = "work")
        void handle(String body) {}
    }

    static class Plain {
        @RabbitListener(queues = "work")
        void handle(String body) {}
    }

    @Async
    static class InheritedByAnAsyncClass extends Plain {}

    static class Several {
        @RabbitListener(queues = "work", batch = "true")
        void inBatches(List<String> bodies) {}

        @RabbitListener(queues = "work", exclusive = true)
        void alone(String body) {}

        @RabbitListener(queues = "work", priority = "5")
        void preferred(String body) {}
    }

    static class Twice {
        @RabbitListener(queues = "work")
        @RabbitListener(queues = "work")
        void handle(String body) {}
    }

    @Test
    void allThatCannotBeTakenAreNamedAtOnce() {
        NoServers.runner(Rig.work())
                .withUserConfiguration(Several.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContainingAll(
                                "Several.inBatches takes batches",
                                "Take one message at a time",
                                "Several.alone is exclusive",
                                "Several.preferred is exclusive, or has a priority"));
    }

    @Test
    void aQueueFallsBackOnTheDefaults() {
        NoServers.runner("defaults: {requeues: 7, retry-delays: [], concurrency: 9}\n"
                        + Rig.queues(Rig.queue("work"), Rig.queue("own", "requeues: 0", "retry-delays: [1s]")))
                .withUserConfiguration(Plain.class)
                .run(context -> assertThat(
                                context.getBean(TopologySettings.class).queues())
                        .extracting("requeues", "retryDelays", "concurrency", "prefetch")
                        .containsExactly(tuple(7, List.of(), 9, 50), tuple(0, List.of(Duration.ofSeconds(1)), 9, 50)));
    }

    @ParameterizedTest
    @CsvSource({
        "OnAnotherQueueToo, which is not in waybill.queues",
        "Twice, which has another listener",
        "BesideAWebhook, its own queue",
        "InAnAsyncClass, Remove @Async",
        "InheritedByAnAsyncClass, Remove @Async"
    })
    void theStartStopsAndShowsTheCure(String listener, String cure) throws ClassNotFoundException {
        NoServers.runner(Rig.queues(Rig.queue("work"), Rig.queue("hooked", "webhook: {url: 'http://127.0.0.1:1/'}")))
                .withUserConfiguration(Class.forName(getClass().getName() + "$" + listener))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining(listener.replace("InheritedByAnAsyncClass", "Plain") + ".handle")
                        .hasStackTraceContaining(cure));
    }

    @Test
    void aTransactionalQueueNeedsTheDatabase() {
        NoServers.runner(Rig.queues(Rig.queue("exact", "transactional: true")))
                .withUserConfiguration(WithNoDatabase.class)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining("transactional needs waybill.database.enabled"));
    }
}
