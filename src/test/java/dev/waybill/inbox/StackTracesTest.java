package dev.waybill.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Collections;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StackTracesTest {
    @Test
    void anyChainFitsTheLimitKeepsBothEndsAndMarksItsCuts() {
        Random random = new Random(4);
        for (int round = 0; round < 200; round++) {
            Throwable thrown = sized(new IOException("the root " + "é".repeat(random.nextInt(4) * 4000)), random);
            int causes = random.nextInt(30);
            for (int i = 0; i < causes; i++) {
                thrown = sized(
                        new IllegalStateException("wrapper " + i + "x".repeat(random.nextInt(3) * 9000), thrown),
                        random);
            }

            String trace = StackTraces.of(thrown);

            assertThat(trace.getBytes(UTF_8)).hasSizeLessThanOrEqualTo(StackTraces.MAX_BYTES);
            assertThat(trace).startsWith(thrown.toString().substring(0, 28)).contains("java.io.IOException: the root");
            assertThat(trace.contains(" cut\n") || trace.length() >= lengthInFull(thrown))
                    .isTrue();
        }
    }

    @Test
    void aCycleOfCausesEnds() {
        Exception first = new Exception("first");
        first.initCause(new Exception("second", first));

        assertThat(StackTraces.of(first))
                .containsOnlyOnce("first")
                .containsOnlyOnce("Caused by: java.lang.Exception: second");
    }

    private static Throwable sized(Throwable thrown, Random random) {
        thrown.setStackTrace(
                Collections.nCopies(random.nextInt(3) * 300, new StackTraceElement("a.B", "c", "B.java", 1))
                        .toArray(StackTraceElement[]::new));
        return thrown;
    }

    private static int lengthInFull(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .mapToInt(cause -> cause.toString().length() + 20 * cause.getStackTrace().length)
                .sum();
    }
}
