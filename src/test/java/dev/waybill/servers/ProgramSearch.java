package dev.waybill.servers;

import java.lang.module.ModuleDescriptor.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Takes the first source whose programs are recent enough, or says why each one failed. */
final class ProgramSearch {

    private ProgramSearch() {}

    static Programs find(Settings settings) {
        if (Lookup.programs("bash").findAny().isEmpty()) {
            throw new IllegalStateException("Found no way to run RabbitMQ and Redis: private processes need bash on"
                    + " Linux or macOS. Install and start Docker.");
        }
        Map<String, Supplier<Programs>> sources = new LinkedHashMap<>();
        sources.put("installed programs", ProgramSearch::installed);
        sources.put("conda-forge", () -> CondaPackages.programs(settings.rabbitVersionToFetch()));
        sources.put("Debian's packages", DebianPackages::programs);

        StringBuilder reasons = new StringBuilder();
        for (var source : sources.entrySet()) {
            try {
                return checked(source.getValue().get(), settings);
            } catch (IllegalStateException e) {
                reasons.append("\n- ").append(source.getKey()).append(": ").append(e.getMessage());
            }
        }
        throw new IllegalStateException("Found no way to run RabbitMQ and Redis. Install one of: Docker; micromamba;"
                + " or RabbitMQ 3.10 or later with Redis 7 or later." + reasons);
    }

    private static Programs installed() {
        // Debian and Red Hat put a wrapper on the PATH that switches to the system broker's user.
        Path scripts = Lookup.programs("rabbitmq-server", "/usr/lib/rabbitmq/bin")
                .map(ProgramSearch::realFolder)
                .filter(folder -> Files.exists(folder.resolve("rabbitmq-env")))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("rabbitmq-server is not on the PATH"));
        Path erlang = realFolder(Lookup.program("erl"));
        return new Programs("installed programs", scripts, erlang, Lookup.program("redis-server"), Map.of());
    }

    private static Path realFolder(Path program) {
        return Unchecked.call(program::toRealPath).getParent();
    }

    private static Programs checked(Programs programs, Settings settings) {
        String rabbit = programs.rabbitVersion();
        settings.rabbitVersion().ifPresent(wanted -> {
            if (!(rabbit + ".").startsWith(wanted + ".")) {
                throw new IllegalStateException("RabbitMQ is " + rabbit + ", but rabbitmq.version is " + wanted);
            }
        });
        requireAtLeast("RabbitMQ", rabbit, "3.10");
        requireAtLeast("Redis", programs.redisVersion(), "7");
        return programs;
    }

    private static void requireAtLeast(String server, String version, String oldest) {
        if (Version.parse(version).compareTo(Version.parse(oldest)) < 0) {
            throw new IllegalStateException(server + " " + version + " is older than " + oldest);
        }
    }
}
