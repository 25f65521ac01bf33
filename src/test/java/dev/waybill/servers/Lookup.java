package dev.waybill.servers;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds programs and files. */
final class Lookup {

    private Lookup() {}

    /** Every executable of this name on the PATH, then in the other folders. */
    static Stream<Path> programs(String name, String... otherFolders) {
        String path = System.getenv().getOrDefault("PATH", "");
        return Stream.concat(Stream.of(path.split(File.pathSeparator)), Stream.of(otherFolders))
                .map(folder -> Path.of(folder, name).toAbsolutePath())
                .filter(Files::isExecutable);
    }

    static Path program(String name) {
        return programs(name).findFirst().orElseThrow(() -> new IllegalStateException(name + " is not on the PATH"));
    }

    static List<Path> all(Path folder, String glob) {
        return Unchecked.call(() -> {
            List<Path> found = new ArrayList<>();
            try (var entries = Files.newDirectoryStream(folder, glob)) {
                entries.forEach(found::add);
            }
            return found;
        });
    }

    static Path one(Path folder, String glob) {
        return all(folder, glob).stream()
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(folder + " has no " + glob));
    }
}
