package dev.waybill.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import org.jspecify.annotations.Nullable;

/** Reads the broker's reason for closing a channel. */
final class Refusals {

    private Refusals() {}

    /** The broker's refusal, or null when the channel is open, was closed by us, or went with its connection. */
    static AMQP.Channel.@Nullable Close of(@Nullable ShutdownSignalException closed) {
        return closed != null
                        && !closed.isInitiatedByApplication()
                        && closed.getReason() instanceof AMQP.Channel.Close close
                ? close
                : null;
    }

    static Verdict verdict(AMQP.Channel.Close refusal) {
        return new Verdict(Verdict.Kind.REFUSED, words(refusal));
    }

    static String words(AMQP.Channel.Close refusal) {
        return refusal.getReplyCode() + " " + refusal.getReplyText();
    }
}
