package dev.waybill.chaos;

import java.io.IOException;
import java.nio.file.Path;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.beans.factory.annotation.Value;

/** The Java consumer. It joins the built jar. */
class RecordingListener {
    private final int instance;
    private final Handler handler;

    RecordingListener(@Value("${chaos.instance}") int instance, @Value("${chaos.folder}") String folder) {
        this.instance = instance;
        this.handler = new Handler(Site.LISTENER_QUEUE, Path.of(folder, "listener-" + instance + ".effects"));
    }

    @RabbitListener(queues = Site.LISTENER_QUEUE)
    void handle(byte[] body, @org.springframework.messaging.handler.annotation.Header(AmqpHeaders.MESSAGE_ID) String id)
            throws IOException {
        if (!handler.handle(id, body, instance)) {
            throw new IllegalStateException("poison");
        }
    }
}
