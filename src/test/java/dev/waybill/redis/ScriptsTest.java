package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScriptsTest {
    /** Some hosted kinds of Redis deny these inside a script. */
    @Test
    void noScriptAsksAboutTheServer() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src/main/resources/lua"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .hasSizeGreaterThan(30)
                    .allSatisfy(file -> assertThat(file)
                            .content()
                            .doesNotContainPattern("(?i)call\\('(INFO|CONFIG|ROLE|MEMORY|CLUSTER)'"));
        }
    }
}
