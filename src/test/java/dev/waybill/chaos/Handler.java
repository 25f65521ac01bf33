package dev.waybill.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.waybill.servers.Unchecked;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The work that both consumers do. Its effect is a line in a file, outside Redis and RabbitMQ. */
final class Handler {
    private static final long WORK_NANOS = MILLISECONDS.toNanos(8);

    /** As the number of attempts that a message fails: all, until it is mended. */
    static final int UNTIL_MENDED = 1000;

    private static final Pattern FAILS = Pattern.compile("\"fails\":(\\d+)");

    private final Path folder;
    private final String queue;
    private final OutputStream effects;
    private final File slow;

    Handler(String queue, Path file) {
        this.queue = queue;
        this.folder = file.getParent();
        this.slow = slowSwitch(file.getParent()).toFile();
        this.effects = Unchecked.call(() -> new FileOutputStream(file.toFile(), true));
    }

    /** False for poison, and for an attempt that the message says is to fail. The work goes on before and after the effect, so that a kill can fall on either side. */
    boolean handle(String id, byte[] body, int instance, int attempt) throws IOException {
        long startedAt = System.currentTimeMillis();
        LockSupport.parkNanos(slow.exists() ? SECONDS.toNanos(1) : WORK_NANOS / 2);
        String text = new String(body, UTF_8);
        Matcher fails = FAILS.matcher(text);
        if (text.contains(History.Kind.POISON.name())
                || (fails.find()
                        && attempt <= Integer.parseInt(fails.group(1))
                        && !Files.exists(mendedSwitch(folder, id)))) {
            return false;
        }
        effects.write(
                new History.Effect(id, queue, History.checksum(body), instance, startedAt, System.currentTimeMillis())
                        .line()
                        .getBytes(UTF_8));
        LockSupport.parkNanos(WORK_NANOS / 2);
        return true;
    }

    /** While this file exists, the work takes a second. */
    static Path slowSwitch(Path folder) {
        return folder.resolve("slow");
    }

    static Path mendedSwitch(Path folder, String id) {
        return folder.resolve(id + ".mended");
    }

    static List<History.Effect> effectsIn(Path folder) {
        return Unchecked.call(() -> {
            List<History.Effect> all = new ArrayList<>();
            try (var files = Files.newDirectoryStream(folder, "*.effects")) {
                for (Path file : files) {
                    String text = Files.readString(file);
                    // The last line may be being written.
                    text.substring(0, text.lastIndexOf('\n') + 1)
                            .lines()
                            .map(History.Effect::parse)
                            .forEach(all::add);
                }
            }
            return all;
        });
    }

    /** Counts the effects, and reads each line once. */
    static final class Progress {
        private final Path folder;
        private final Map<Path, Long> read = new HashMap<>();
        private long runs;

        Progress(Path folder) {
            this.folder = folder;
        }

        synchronized long runs() {
            return Unchecked.call(() -> {
                try (var files = Files.newDirectoryStream(folder, "*.effects")) {
                    for (Path file : files) {
                        try (InputStream in = Files.newInputStream(file)) {
                            in.skipNBytes(read.getOrDefault(file, 0L));
                            byte[] added = in.readAllBytes();
                            read.merge(file, (long) added.length, Long::sum);
                            runs += IntStream.range(0, added.length)
                                    .filter(at -> added[at] == '\n')
                                    .count();
                        }
                    }
                }
                return runs;
            });
        }
    }
}
