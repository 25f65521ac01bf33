package dev.waybill.rabbit;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.waybill.message.Message;
import dev.waybill.message.Verdict;
import dev.waybill.rabbit.AttemptQueue.PublishAttempt;
import dev.waybill.rabbit.ConfirmMode.BatchConfirms;
import dev.waybill.rabbit.ConfirmMode.SingleConfirms;
import dev.waybill.rig.Amqp;
import dev.waybill.rig.Rig;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The client's wait for confirms can miss a nack and report it one wait later. Here it always does. */
class LateNackIT {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    @AutoClose
    final Rig rig = new Rig();

    @ParameterizedTest
    @EnumSource(names = {"SINGLE", "BATCH"})
    void theNackIsTheVerdictOfTheMessageThatWasRefused(PublishSettings.Mode mode) {
        rig.amqp().declare("roomy", Map.of());
        rig.amqp().declare("full", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));

        rig.amqp().run(real -> {
            Channel channel = reportingOneWaitLate(real);
            ConfirmMode sender = mode == PublishSettings.Mode.SINGLE
                    ? new SingleConfirms(channel, TIMEOUT)
                    : new BatchConfirms(channel, TIMEOUT);

            assertThat(List.of(send(sender, "full"), send(sender, "roomy"), send(sender, "full")))
                    .containsExactly(Verdict.NACKED, Verdict.CONFIRMED, Verdict.NACKED);
        });
    }

    private static Verdict send(ConfirmMode sender, String queue) throws Exception {
        CompletableFuture<Verdict> verdict = new CompletableFuture<>();
        sender.send(List.of(new PublishAttempt(new Message("", queue, Amqp.withId("a"), new byte[0]), verdict, false)));
        return verdict.getNow(null);
    }

    private static Channel reportingOneWaitLate(Channel real) {
        AtomicBoolean previous = new AtomicBoolean(true);
        return (Channel) Proxy.newProxyInstance(
                Channel.class.getClassLoader(), new Class<?>[] {Channel.class}, (proxy, method, arguments) -> {
                    Object result = method.invoke(real, arguments);
                    return method.getName().equals("waitForConfirms") ? previous.getAndSet((Boolean) result) : result;
                });
    }
}
