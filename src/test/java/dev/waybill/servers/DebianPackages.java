package dev.waybill.servers;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** Gets programs by unpacking the system's own Debian packages, which needs no root. */
final class DebianPackages {

    // The system's hooks are cleared because they act on the system's own package lists and cache.
    private static final String APT_CONF = """
            Dir::State::Lists "%1$s/lists";
            Dir::State::extended_states "%1$s/extended_states";
            Dir::Cache "%1$s";
            Dir::Cache::Archives "%1$s/archives";
            Dir::Log "%1$s";
            Debug::NoLocking "true";
            APT::Install-Recommends "false";
            #clear APT::Update::Pre-Invoke;
            #clear APT::Update::Post-Invoke;
            #clear APT::Update::Post-Invoke-Success;
            #clear APT::Update::Post-Invoke-Stats;
            """;

    private DebianPackages() {}

    static Programs programs() {
        Path entry = Cache.entry("debian", DebianPackages::fill);
        Path lib = entry.resolve("usr/lib");
        return new Programs(
                "Debian's packages (" + entry + ")",
                Lookup.one(lib.resolve("rabbitmq/lib"), "rabbitmq_server-*").resolve("sbin"),
                Lookup.one(lib.resolve("erlang"), "erts-*").resolve("bin"),
                entry.resolve("usr/bin/redis-server"),
                Map.of("LD_LIBRARY_PATH", libraryPath(entry)));
    }

    static String libraryPath(Path entry) {
        return Stream.of(entry.resolve("usr/lib"), entry.resolve("lib"))
                .filter(Files::isDirectory)
                .flatMap(folder -> Lookup.all(folder, "*-linux-*").stream())
                .map(Path::toString)
                .collect(joining(":"));
    }

    /** Unpacks the packages, and those that they need and the system lacks. */
    static void unpack(Path folder, String what, String... packages) throws IOException {
        String aptGet = Lookup.program("apt-get").toString();
        Path apt = folder.resolve("apt");
        Files.createDirectories(apt.resolve("lists/partial"));
        Files.createDirectories(apt.resolve("archives/partial"));
        String conf = Files.writeString(apt.resolve("apt.conf"), APT_CONF.formatted(apt))
                .toString();

        System.out.println("Downloading " + what + " from Debian's packages into " + folder + ", once");
        run(aptGet, "-c", conf, "-qq", "update");
        run(Stream.concat(
                        Stream.of(aptGet, "-c", conf, "-qq", "install", "--download-only", "--reinstall"),
                        Stream.of(packages))
                .toArray(String[]::new));
        for (Path archive : Lookup.all(apt.resolve("archives"), "*.deb")) {
            run("dpkg", "-x", archive.toString(), folder.toString());
        }
        Scratch.remove(apt);
    }

    private static void fill(Path folder) throws IOException {
        // apt leaves out what is installed, but Erlang must be whole under one root.
        unpack(
                folder,
                "RabbitMQ and Redis",
                "rabbitmq-server",
                "redis-server",
                "redis-tools",
                "?and(?installed,?name(^erlang-))");
        Path erlang = folder.resolve("usr/lib/erlang");
        String script = Files.readString(erlang.resolve("bin/erl")).replace("/usr/lib/erlang", "\"" + erlang + "\"");
        Files.writeString(Lookup.one(erlang, "erts-*").resolve("bin/erl"), script);
    }

    private static void run(String... command) {
        Child.run(new ProcessBuilder(command), Cache.DOWNLOAD_LIMIT);
    }
}
