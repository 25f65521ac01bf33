package dev.waybill;

import dev.waybill.boot.WaybillApplication;
import dev.waybill.servers.RabbitServer;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.SpringApplication;

/** What {@code ./mvnw spring-boot:test-run} starts: the service with the demo profile, on servers of its own. */
public final class TestWaybillApplication {

    private static final String WELCOME = """

            Waybill is running. Send a message:

              curl -i localhost:%1$s/api/messages -H 'Content-Type: application/json' \
            -d '{"id": "order-1", "routingKey": "order.created", "payload": {"sku": "A-1", "quantity": 2}}'

            Look up its waybill:

              curl localhost:%1$s/api/messages/order-1

            RabbitMQ's management UI is at http://%2$s:%3$d (guest / guest).
            Ctrl-C stops the service, RabbitMQ and Redis.

            """;

    private TestWaybillApplication() {}

    public static void main(String[] args) {
        CompletableFuture<RedisServer> startingRedis = CompletableFuture.supplyAsync(Servers::redis);
        RabbitServer rabbit = Servers.rabbit();
        RedisServer redis = startingRedis.join();

        System.setProperty("spring.rabbitmq.host", rabbit.host());
        System.setProperty("spring.rabbitmq.port", String.valueOf(rabbit.port()));
        System.setProperty("spring.data.redis.host", redis.host());
        System.setProperty("spring.data.redis.port", String.valueOf(redis.port()));
        // Unlike a JVM hook of its own, this runs only when the service has stopped, or has failed to start.
        SpringApplication.getShutdownHandlers().add(() -> {
            rabbit.close();
            redis.close();
        });

        String port = SpringApplication.from(WaybillApplication::main)
                .withAdditionalProfiles("demo")
                .run(args)
                .getApplicationContext()
                .getEnvironment()
                .getProperty("local.server.port");
        System.out.print(WELCOME.formatted(port, rabbit.host(), rabbit.managementPort()));
    }
}
