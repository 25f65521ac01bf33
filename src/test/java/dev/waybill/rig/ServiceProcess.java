package dev.waybill.rig;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.servers.Child;
import dev.waybill.servers.Ports;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An instance of the built jar, as a process that can be killed and started again. */
public final class ServiceProcess extends Api implements AutoCloseable {
    /** For a process that lives for seconds, and should start in few. */
    public static final List<String> QUICK = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m");

    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private final ProcessBuilder command;
    private final Path log;
    private volatile Child child;

    /** Test classes join the jar as a user's listeners would, through {@code loader.path}. */
    public ServiceProcess(List<String> jvmOptions, List<String> arguments, Path log) {
        this(Path.of("target/waybill.jar"), jvmOptions, arguments, log);
    }

    /** The jar of another release. */
    public ServiceProcess(Path jar, List<String> jvmOptions, List<String> arguments, Path log) {
        this(
                jvmOptions,
                List.of(
                        "-Dloader.path=" + Path.of("target/test-classes").toAbsolutePath(),
                        "-jar",
                        jar.toAbsolutePath().toString()),
                arguments,
                log);
    }

    /** Another Spring Boot program in the jar's place. */
    public ServiceProcess(List<String> jvmOptions, List<String> program, List<String> arguments, Path log) {
        super(Ports.free());
        this.log = log.toAbsolutePath();
        this.command = new ProcessBuilder(JAVA).directory(this.log.getParent().toFile());
        command.command().addAll(jvmOptions);
        command.command().addAll(program);
        command.command().add("--server.port=" + port());
        command.command().addAll(arguments);
    }

    /** The arguments that run a main class of the tests, with those jars of their class path whose names pass. */
    public static List<String> program(Class<?> main, Predicate<String> jars) {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath())
                .filter(entry -> Files.isDirectory(entry)
                        || entry.getFileName().toString().startsWith("waybill")
                        || jars.test(entry.getFileName().toString()))
                .map(Path::toString)
                .collect(joining(File.pathSeparator));
        return List.of("-cp", classPath, main.getName());
    }

    public ServiceProcess withVariable(String name, String value) {
        command.environment().put(name, value);
        return this;
    }

    /** Starts it unless it runs, and does not wait. */
    public synchronized void spawn() {
        if (!isAlive()) {
            child = new Child(command, log);
        }
    }

    /** Starts it unless it runs, and returns when it answers. */
    public ServiceProcess start() {
        spawn();
        Patience.onceStarted(() -> assertThat(!isAlive() || answers()).isTrue());
        assertThat(isAlive()).as(this::log).isTrue();
        return this;
    }

    public boolean isAlive() {
        return child != null && child.isAlive();
    }

    public long pid() {
        return child.pid();
    }

    public void signal(String name) {
        child.signal(name);
    }

    public void kill() {
        child.end("KILL");
    }

    /** Sends SIGTERM, and returns when the process has ended. */
    public void stop() {
        child.end("TERM");
    }

    public String log() {
        return Child.read(log);
    }

    @Override
    public void close() {
        if (isAlive()) {
            kill();
        }
    }

    private boolean answers() {
        try {
            return get("/actuator/health/liveness").status() == 200;
        } catch (IllegalStateException notListening) {
            return false;
        }
    }
}
