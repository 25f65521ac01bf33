package dev.waybill.rig;

import dev.waybill.boot.WaybillApplication;
import dev.waybill.servers.Child;
import dev.waybill.servers.Scratch;
import dev.waybill.servers.Unchecked;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The built jar, unpacked and with an archive of its classes, from which a process starts in less than half the time. */
final class UnpackedJar {

    private static final Path BUILT = Path.of("target/waybill.jar").toAbsolutePath();
    private static final Path FOLDER = Path.of("target/unpacked").toAbsolutePath();
    private static final Path JAR = FOLDER.resolve("waybill.jar");
    private static final Path ARCHIVE = FOLDER.resolve("classes.jsa");
    private static final Path READY = FOLDER.resolve("ready");

    private UnpackedJar() {}

    /** The arguments that run the service with the tests' classes beside it. */
    static synchronized List<String> program() {
        if (READY.toFile().lastModified() < BUILT.toFile().lastModified()) {
            unpack();
        }
        String classPath =
                JAR + File.pathSeparator + Path.of("target/test-classes").toAbsolutePath();
        return List.of("-XX:SharedArchiveFile=" + ARCHIVE, "-cp", classPath, WaybillApplication.class.getName());
    }

    private static void unpack() {
        Scratch.remove(FOLDER);
        java("-Djarmode=tools", "-jar", BUILT.toString(), "extract", "--destination", FOLDER.toString());
        try {
            // It ends before it would connect to anything.
            java(
                    "-XX:ArchiveClassesAtExit=" + ARCHIVE,
                    "-Dspring.context.exit=onRefresh",
                    "-jar",
                    JAR.toString(),
                    "--server.port=0");
        } catch (IllegalStateException e) {
            System.out.println(
                    "This JDK made no archive of classes, so processes start more slowly: " + e.getMessage());
        }
        Unchecked.call(() -> Files.createFile(READY));
    }

    private static void java(String... arguments) {
        List<String> command = Stream.of(List.of(ServiceProcess.JAVA), ServiceProcess.QUICK, List.of(arguments))
                .flatMap(List::stream)
                .toList();
        Child.run(new ProcessBuilder(command), Duration.ofMinutes(5));
    }
}
