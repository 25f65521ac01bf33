package dev.waybill;

import dev.waybill.servers.RabbitServer;
import dev.waybill.servers.RedisServer;
import dev.waybill.servers.Servers;
import java.io.IOException;
import java.util.List;

/** What {@code scripts/example} runs: each example's own build, on servers from the launcher, so that it needs no Docker. */
public final class ExampleBuild {

    private ExampleBuild() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        int status = 0;
        try (RabbitServer broker = Servers.rabbit();
                RedisServer redis = Servers.redis()) {
            for (String example : List.of("examples/plain", "examples/shop")) {
                ProcessBuilder maven = new ProcessBuilder(
                                "./mvnw", "--batch-mode", "--no-transfer-progress", "--file", example, "verify")
                        .inheritIO();
                maven.command().addAll(List.of(args));
                maven.environment().put("SPRING_RABBITMQ_ADDRESSES", broker.host() + ":" + broker.port());
                maven.environment().put("SPRING_DATA_REDIS_URL", "redis://" + redis.host() + ":" + redis.port());
                status = Math.max(status, maven.start().waitFor());
            }
        }
        System.exit(status);
    }
}
