package dev.waybill.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.boot.WaybillAutoConfiguration;
import dev.waybill.servers.Ports;
import dev.waybill.servers.Unchecked;
import org.springframework.boot.amqp.autoconfigure.RabbitAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.io.ByteArrayResource;

/** The starter in a context with nothing else, whose servers are not there. For what is decided at the start. */
public final class NoServers {

    private NoServers() {}

    public static ApplicationContextRunner runner() {
        int nobody = Ports.free();
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        SslAutoConfiguration.class, RabbitAutoConfiguration.class, WaybillAutoConfiguration.class))
                .withPropertyValues("spring.rabbitmq.port=" + nobody, "spring.data.redis.port=" + nobody);
    }

    /** With the YAML under {@code waybill:}. */
    public static ApplicationContextRunner runner(String yaml) {
        var file = new ByteArrayResource(("waybill:\n" + yaml.indent(2)).getBytes(UTF_8));
        return runner().withInitializer(
                        context -> Unchecked.call(() -> new YamlPropertySourceLoader().load("yaml", file))
                                .forEach(context.getEnvironment().getPropertySources()::addFirst));
    }
}
