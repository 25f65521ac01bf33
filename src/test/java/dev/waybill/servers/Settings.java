package dev.waybill.servers;

import java.util.Optional;
import java.util.stream.Stream;

/** The launcher's settings, each from a system property or else from an environment variable. */
record Settings(String way, Optional<String> rabbitVersion) {

    static Settings read() {
        Optional<String> version = setting("rabbitmq.version", "RABBITMQ_VERSION");
        if (version.isPresent() && !version.get().matches("\\d+\\.\\d+(\\.\\d+)?")) {
            throw new IllegalArgumentException("rabbitmq.version must look like 3.10 or 4.2.5, not " + version.get());
        }
        return new Settings(setting("servers", "SERVERS").orElse("auto"), version);
    }

    String rabbitVersionToFetch() {
        return rabbitVersion.orElse("4.2");
    }

    // Maven hands an unset property to spring-boot:test-run as an empty one.
    private static Optional<String> setting(String property, String variable) {
        return Stream.of(System.getProperty(property), System.getenv(variable))
                .filter(value -> value != null && !value.isBlank())
                .findFirst();
    }
}
