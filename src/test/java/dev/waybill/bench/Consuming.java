package dev.waybill.bench;

import static dev.waybill.rig.Patience.eventually;
import static dev.waybill.rig.Patience.steadily;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Api;
import dev.waybill.rig.ServiceProcess;

/** The trials that consume, with a handler that does nothing. */
final class Consuming {
    private final Stage stage;
    private final Figures figures;
    private final Publishing publishing;

    Consuming(Stage stage, Figures figures, Publishing publishing) {
        this.stage = stage;
        this.figures = figures;
        this.publishing = publishing;
    }

    void plainListener(ServiceProcess textbook) {
        int count = Math.max(5000, figures.countFor(Report.PLAIN));
        publishing.publishDirectly("plain", count, Publishing.KIB);
        drain(Report.PLAIN, textbook, "plain", count);
        textbook.post("/api/queues/plain/pause").is(200);
    }

    /** The messages are Waybill's own, so each has a waybill to be kept up. */
    void inbox(ServiceProcess waybill) {
        int count = Math.max(5000, figures.countFor(Report.INBOX));
        double before = waybill.metric("waybill_handled_total");
        waybill.post("/api/queues/work/pause").is(200);
        Stage.until(() -> stage.amqp.ask(channel -> channel.consumerCount("work")) == 0);
        Publishing.post(waybill, "work", count);
        Stage.until(() -> stage.pendingIn("waybill") == 0);
        drain(Report.INBOX, waybill, "work", count);
        awaitHandled(waybill, before + count);
        stage.clear();
    }

    void wholeWay(Api waybill) {
        postAndAwaitHandled(waybill);
        stage.clear();
    }

    void wholeWayAndItsMemory(Api waybill) {
        double memory = stage.redis.info("used_memory");
        int count = postAndAwaitHandled(waybill);
        // Redis gives its clients' buffers back within seconds, and they are not the messages' cost.
        steadily(ofSeconds(3), () -> assertThat(stage.amqp.depth("work")).isZero());
        figures.note(Report.MEMORY, (stage.redis.info("used_memory") - memory) / count);
        stage.clear();
    }

    private int postAndAwaitHandled(Api waybill) {
        int count = Math.max(5000, figures.countFor(Report.WHOLE_WAY));
        double before = waybill.metric("waybill_handled_total");
        long start = System.nanoTime();
        Publishing.post(waybill, "work", count);
        Stage.until(() -> stage.pendingIn("waybill") == 0 && stage.amqp.depth("work") == 0);
        awaitHandled(waybill, before + count);
        figures.note(Report.WHOLE_WAY, count * 1e9 / (System.nanoTime() - start));
        return count;
    }

    /** Timed from when the queue first shrinks, so that the consumer's start does not count. */
    private void drain(String name, ServiceProcess service, String queue, int count) {
        stage.awaitDepth(queue, count);
        service.post("/api/queues/" + queue + "/resume").is(200);
        Stage.until(() -> stage.amqp.depth(queue) < count);
        double[] before = stage.cpuSeconds(service);
        long left = stage.amqp.depth(queue);
        long start = System.nanoTime();
        Stage.until(() -> stage.amqp.depth(queue) == 0);
        figures.note(name, left * 1e9 / (System.nanoTime() - start));
        figures.noteCpu(name, before, stage.cpuSeconds(service), left);
    }

    private static void awaitHandled(Api waybill, double total) {
        eventually(() -> assertThat(waybill.metric("waybill_handled_total")).isEqualTo(total));
    }
}
