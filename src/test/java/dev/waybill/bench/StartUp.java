package dev.waybill.bench;

import dev.waybill.rig.ServiceProcess;
import dev.waybill.servers.Child;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.LongSupplier;

/** The trials that run from the start of a process until the first message that it was sent is confirmed. */
final class StartUp {
    private static final String NAME = "start";

    private final Stage stage;
    private final Figures figures;

    StartUp(Stage stage, Figures figures) {
        this.stage = stage;
        this.figures = figures;
    }

    void textbook() {
        time(Report.START_TEXTBOOK, stage.textbook(), stage::pendingInTextbook);
    }

    void jar() {
        waybill(Report.START_JAR, List.of("-jar", stage.jar.toString()));
    }

    /** Unpacked and started as the Dockerfile does it. */
    void image() {
        Path unpacked = stage.folder.resolve("unpacked");
        if (Files.notExists(unpacked)) {
            List<String> extract = List.of(
                    ServiceProcess.JAVA,
                    "-Djarmode=tools",
                    "-jar",
                    stage.jar.toString(),
                    "extract",
                    "--launcher",
                    "--destination",
                    unpacked.toString());
            Child.run(new ProcessBuilder(extract), Duration.ofMinutes(1));
        }
        waybill(
                Report.START_IMAGE,
                List.of("-cp", unpacked.toString(), "org.springframework.boot.loader.launch.PropertiesLauncher"));
    }

    private void waybill(String name, List<String> program) {
        time(
                name,
                new ServiceProcess(
                        List.of(),
                        program,
                        stage.arguments(NAME, Stage.SHARED_SINK),
                        stage.folder.resolve(NAME + ".log")),
                () -> stage.pendingIn(NAME));
    }

    private void time(String name, ServiceProcess service, LongSupplier pending) {
        String message = "{\"routingKey\": \"sink\", \"payload\": 1}";
        try (service) {
            long start = System.nanoTime();
            service.spawn();
            Stage.until(() -> listens(service.port()));
            Stage.until(() -> service.post("/api/messages", message).status() == 202);
            Stage.until(() -> pending.getAsLong() == 0);
            figures.note(name, (System.nanoTime() - start) / 1e9);
        }
        stage.awaitDepth("sink", 1);
        stage.clear();
    }

    private static boolean listens(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }
}
