package dev.waybill.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** An installed Chrome or Chromium, or else Debian's in the cache. {@code -Dchromium=PATH} names another. */
public record Chromium(Path program, Map<String, String> environment) {
    private static final String[] USUAL_FOLDERS = {
        "/Applications/Google Chrome.app/Contents/MacOS",
        "/Applications/Chromium.app/Contents/MacOS",
        System.getenv("ProgramFiles") + "/Google/Chrome/Application"
    };

    public static Chromium find() {
        return Optional.ofNullable(System.getProperty("chromium"))
                .map(Path::of)
                .or(() -> Stream.of(
                                "google-chrome",
                                "chromium",
                                "chromium-browser",
                                "Google Chrome",
                                "Chromium",
                                "chrome.exe")
                        .flatMap(name -> Lookup.programs(name, USUAL_FOLDERS))
                        .findFirst())
                .map(installed -> new Chromium(installed, System.getenv()))
                .orElseGet(Chromium::fromDebian);
    }

    private static Chromium fromDebian() {
        Path entry;
        try {
            entry = Cache.entry("debian-chromium", Chromium::fill);
        } catch (IllegalStateException e) {
            throw new IllegalStateException(
                    "Found no browser. Install Chrome or Chromium, or name one with -Dchromium=PATH", e);
        }
        Map<String, String> environment = new HashMap<>(System.getenv());
        String libraries = DebianPackages.libraryPath(entry);
        // Debian keeps a library that Chromium needs in a folder of PulseAudio's own.
        environment.put("LD_LIBRARY_PATH", libraries + ":" + libraries.replaceAll("(?=:|$)", "/pulseaudio"));
        environment.put("FONTCONFIG_FILE", entry.resolve("fonts.conf").toString());
        return new Chromium(entry.resolve("usr/lib/chromium/chromium"), environment);
    }

    private static void fill(Path folder) throws IOException {
        DebianPackages.unpack(folder, "Chromium", "chromium", "chromium-common", "fonts-liberation");
        Files.writeString(folder.resolve("fonts.conf"), """
                <fontconfig>
                  <dir>%1$s/usr/share/fonts</dir>
                  <cachedir>%1$s/font-cache</cachedir>
                  <alias><family>monospace</family><prefer><family>Liberation Mono</family></prefer></alias>
                  <match><edit name="family" mode="append_last"><string>Liberation Sans</string></edit></match>
                </fontconfig>
                """.formatted(folder));
    }
}
