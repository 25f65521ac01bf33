package dev.waybill.rig;

import static dev.waybill.rig.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.servers.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** What a {@link ScriptedListener} has done, and the switches that it obeys. They are files, so they outlive its process. */
public record Effects(Path folder) {
    /** The id of each run that has started. */
    public List<String> runs() {
        return lines("runs");
    }

    public int runsOf(String id) {
        return Collections.frequency(runs(), id);
    }

    /** The id of each run that has succeeded. */
    public List<String> handled() {
        return lines("handled");
    }

    public List<String> routingKeys() {
        return lines("keys");
    }

    public void awaitHandled(Collection<String> ids) {
        eventually(() -> assertThat(handled()).containsExactlyInAnyOrderElementsOf(ids));
    }

    public void awaitRuns(String id, int runs) {
        eventually(() -> assertThat(runsOf(id)).isEqualTo(runs));
    }

    public void mend() {
        note("mended", "");
    }

    public void breakAgain() {
        Unchecked.call(() -> Files.deleteIfExists(folder.resolve("mended")));
    }

    public void release() {
        note("released", "");
    }

    void note(String file, String line) {
        Unchecked.call(() -> Files.writeString(
                folder.resolve(file), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND));
    }

    boolean has(String file) {
        return Files.exists(folder.resolve(file));
    }

    private List<String> lines(String file) {
        return has(file) ? Unchecked.call(() -> Files.readAllLines(folder.resolve(file))) : List.of();
    }
}
