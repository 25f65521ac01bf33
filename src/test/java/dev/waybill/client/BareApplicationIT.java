package dev.waybill.client;

import static dev.waybill.rig.Patience.onceStarted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.rig.Rig;
import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.Ports;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Lazy;

/** An application with none of Waybill's optional dependencies: no web, actuator, security, tracing or JDBC. */
class BareApplicationIT {

    private static final String OPTIONAL =
            "(spring-boot-(?!amqp|autoconfigure|transaction|persistence|\\d)|spring-(data|webmvc|security|jdbc|orm)|springdoc|swagger|tomcat|jakarta.servlet|opentelemetry|micrometer-(tracing|registry)|hibernate|Hikari|h2).*";

    @AutoClose
    private final Rig rig = new Rig();

    @EnableAutoConfiguration
    @Lazy(false)
    public static class Bare {
        private static final CountDownLatch HANDLED = new CountDownLatch(2);

        @RabbitListener(queues = "work")
        void handle(String text) {
            HANDLED.countDown();
        }

        public static void main(String[] args) throws InterruptedException {
            try (ConfigurableApplicationContext context = SpringApplication.run(Bare.class, args)) {
                WaybillTemplate waybill = context.getBean(WaybillTemplate.class);
                waybill.send("work.a", "before");
                context.stop();
                context.start();
                waybill.send("work.a", "after");
                HANDLED.await();
            }
            System.out.println("Both were handled");
        }
    }

    @Test
    void sendsAndListensOnServersOfWaybillsOwnAndThenEnds() {
        String own = "rabbitmq: {addresses: '127.0.0.1:%d/%s'}\nredis: {url: 'redis://127.0.0.1:%d/2'}\n"
                .formatted(rig.broker().port(), rig.name(), rig.redis().port());
        int nobody = Ports.free();
        rig.set("spring.rabbitmq.port", nobody)
                .set("spring.data.redis.port", nobody)
                .set("spring.data.redis.password", "of-another");
        rig.set("spring.main.lazy-initialization", true);
        ServiceProcess application = rig.own(new ServiceProcess(
                ServiceProcess.QUICK,
                ServiceProcess.program(Bare.class, jar -> !jar.matches(OPTIONAL)),
                rig.arguments(own + Rig.work()),
                rig.folder().resolve("bare.log")));

        application.spawn();

        onceStarted(() -> assertThat(application.isAlive()).as(application::log).isFalse());
        assertThat(application.log()).contains("Both were handled").doesNotContain("ERROR", "Tomcat");
    }
}
