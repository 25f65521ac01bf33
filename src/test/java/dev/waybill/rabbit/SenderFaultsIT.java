package dev.waybill.rabbit;

import static dev.waybill.rig.Amqp.withId;
import static dev.waybill.rig.Api.ids;
import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.message.Message;
import dev.waybill.message.Verdict;
import dev.waybill.rig.Rig;
import dev.waybill.rig.Service;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exceptions on the threads that send and take verdicts, and messages that make the broker close the connection. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SenderFaultsIT {
    @AutoClose
    private final Rig rig = new Rig();

    private final Service service = rig.start(Rig.work("retry-delays: []") + "publish: {max-attempts: 1}");

    /** Outbox cannot refuse it, since every other kind of queue takes it. RabbitMQ 3 puts it in a stream too. */
    @Test
    void aMessageThatAStreamCannotConvertHoldsBackNoOther() {
        rig.amqp().declare("stream", Map.of("x-queue-type", "stream"));
        rig.amqp().bind("stream", "stream");

        service.publish("{\"id\": \"mislabelled\", \"routingKey\": \"stream\", \"type\": \"amqp-1.0\", \"payload\": 1}")
                .is(202);
        service.publishAll(ids("good", 20), "work.a", "1");

        ids("good", 20)
                .forEach(id -> assertThat(service.awaitState(id, "confirmed").at("/attempts"))
                        .isEqualTo("1"));
        service.awaitAnswer(
                "/api/messages/mislabelled",
                waybill -> assertThat(waybill.at("/state")).isIn("parked", "confirmed"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theMessageIsBlamedTheTraceIsLoggedAndTheSenderGoesOn(boolean error) {
        String words = "thrown in " + UUID.randomUUID();
        BasicProperties throwing = new BasicProperties() {
            @Override
            public Map<String, Object> getHeaders() {
                if (error) {
                    throw new NoClassDefFoundError(words);
                }
                throw new IllegalStateException(words);
            }
        };
        RabbitPublisher publisher = service.bean(RabbitPublisher.class);

        List<CompletableFuture<Verdict>> verdicts = Stream.of(withId("before"), throwing, withId("after"))
                .map(properties -> publisher.publish(new Message("waybill", "work.a", properties, new byte[0])))
                .toList();

        eventually(() -> assertThat(verdicts).allMatch(CompletableFuture::isDone));
        assertThat(verdicts.stream().map(verdict -> verdict.join().kind()))
                .containsExactly(Verdict.Kind.CONFIRMED, Verdict.Kind.REFUSED, Verdict.Kind.CONFIRMED);
        assertThat(verdicts.get(1).join().detail()).contains(words);
        assertThat(Service.log()).containsPattern(words + "\\R\\s+at dev.waybill.rabbit.SenderFaultsIT");
    }
}
