package dev.waybill.rig;

import dev.waybill.servers.Child;
import dev.waybill.servers.Unchecked;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** An instance of Waybill in the tests' own JVM. */
public final class Service extends Api implements AutoCloseable {
    private static final Path LOG = Path.of("target/services.log");

    static {
        Unchecked.call(() -> Files.deleteIfExists(LOG));
    }

    private final ConfigurableApplicationContext context;

    private Service(ConfigurableApplicationContext context) {
        super(context.getEnvironment().getProperty("local.server.port", Integer.class, 0));
        this.context = context;
    }

    /** One at a time, because a start sets up the JVM's logging. */
    static synchronized Service start(Class<?> source, List<String> arguments) {
        SpringApplication application = new SpringApplication(source);
        application.setRegisterShutdownHook(false);
        application.addInitializers(starting ->
                starting.getBeanFactory().registerSingleton("documentsBetweenStarts", documentsBetweenStarts()));
        application.setDefaultProperties(Map.of(
                "server.port",
                0,
                "server.address",
                "127.0.0.1",
                "logging.threshold.console",
                "off",
                "logging.file.name",
                LOG.toString(),
                "logging.logback.rollingpolicy.max-file-size",
                "1GB"));
        return new Service(application.run(arguments.toArray(String[]::new)));
    }

    /** Each start adds to lists that springdoc keeps for the whole JVM, and that it reads to make the OpenAPI document. */
    private static Filter documentsBetweenStarts() {
        return (request, response, chain) -> {
            if (!((HttpServletRequest) request).getRequestURI().contains("/v3/api-docs")) {
                chain.doFilter(request, response);
                return;
            }
            synchronized (Service.class) {
                chain.doFilter(request, response);
            }
        };
    }

    /** What all instances in this JVM have logged. */
    public static String log() {
        return Child.read(LOG);
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public ConfigurableApplicationContext context() {
        return context;
    }

    @Override
    public void close() {
        context.close();
    }
}
