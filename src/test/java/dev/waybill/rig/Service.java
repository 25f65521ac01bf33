package dev.waybill.rig;

import dev.waybill.WaybillApplication;
import java.util.List;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** An instance of Waybill in the tests' own JVM. */
public final class Service extends Api implements AutoCloseable {
    private final ConfigurableApplicationContext context;

    private Service(ConfigurableApplicationContext context) {
        super(context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
        this.context = context;
    }

    /** One at a time, because a start sets up the JVM's logging. */
    static synchronized Service start(List<String> arguments) {
        SpringApplication application = new SpringApplication(WaybillApplication.class);
        application.setRegisterShutdownHook(false);
        application.setDefaultProperties(Map.of(
                "server.port", 0, "logging.threshold.console", "off", "logging.file.name", "target/services.log"));
        return new Service(application.run(arguments.toArray(String[]::new)));
    }

    public ConfigurableApplicationContext context() {
        return context;
    }

    @Override
    public void close() {
        context.close();
    }
}
