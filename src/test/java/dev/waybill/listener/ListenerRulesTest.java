package dev.waybill.listener;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waybill.rig.NoServers;
import dev.waybill.rig.Rig;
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

    static class WithAFactory {
        @RabbitListener(queues = "work", containerFactory = "dev.waybill.listener.ListenerContainers")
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

    static class WithAChannel {
        @RabbitListener(queues = "work")
        void handle(String body, Channel channel) {}
    }

    static class WithAResult {
        @RabbitListener(queues = "work")
        String handle(String body) {
            return body;
        }
    }

    static class WithAutomaticAcks {
        @RabbitListener(queues = "work", ackMode = "NONE")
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

    @ParameterizedTest
    @CsvSource({
        "OnAnotherQueueToo, must name one queue",
        "WithAFactory, Remove containerFactory",
        "BesideAWebhook, its own queue",
        "WithAChannel, Remove the parameter",
        "WithAResult, Make it void",
        "WithAutomaticAcks, sets ackMode",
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
