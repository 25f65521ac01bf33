package dev.waybill;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ManualTest {
    private static final Pattern TARGET =
            Pattern.compile("(?m)(?:]\\(|^\\[[^]]+]: )(?!https?:)([^)#\\s]*)(?:#([\\w-]+))?");

    /** A block of code right after a link to a file and a colon. */
    private static final Pattern EXCERPT = Pattern.compile("(?s)]\\(([^)#]+)\\):\\s+```\\w+\\n(.*?)```");

    /** The code's words for which there are common ones. */
    private static final String NEVER = "(?i)\\b(mend\\w*|cure|away|suspect|stamp|its turn|in line)\\b";

    private static final List<String> EXPLAINED =
            List.of("waybill", "parked", "adopted", "inbox", "lease", "verdict", "partition");

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            return Stream.concat(
                            Stream.of(
                                            "README.md",
                                            "CHANGELOG.md",
                                            "examples/plain/README.md",
                                            "examples/shop/README.md")
                                    .map(Path::of),
                            docs.filter(file -> file.toString().endsWith(".md")))
                    .toList();
        }
    }

    @Test
    void everyLinkOpensAFileAndAHeadingThatExist() throws IOException {
        int links = 0;
        for (Path page : pages()) {
            for (Matcher link = TARGET.matcher(Files.readString(page)); link.find(); links++) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("a link in %s", page).exists();
                if (link.group(2) != null) {
                    assertThat(anchorsOf(target))
                            .as("the headings of %s", target)
                            .contains(link.group(2));
                }
            }
        }
        assertThat(links).isGreaterThan(100);
    }

    /** But for indentation. A line of three dots stands for any lines. */
    @Test
    void everyBlockOfCodeInTheTourAndOnTestingEqualsItsSource() throws IOException {
        for (Path page : List.of(Path.of("docs/tour.md"), Path.of("docs/testing.md"))) {
            String text = Files.readString(page);
            int excerpts = 0;
            for (Matcher excerpt = EXCERPT.matcher(text); excerpt.find(); excerpts++) {
                assertThat(unindented(Files.readString(page.resolveSibling(excerpt.group(1)))))
                        .as("%s in %s", excerpt.group(1), page)
                        .containsSubsequence(unindented(excerpt.group(2)).split("(?m)^\\.\\.\\.$"));
            }
            assertThat(excerpts)
                    .isPositive()
                    .isEqualTo(Pattern.compile("```(java|lua|yaml)")
                            .matcher(text)
                            .results()
                            .count());
        }
    }

    /** A word is in bold where it is explained. */
    @ParameterizedTest
    @MethodSource("pages")
    void aWordOfOursIsExplainedWhereAPageFirstHasIt(Path page) throws IOException {
        String prose = Files.readString(page).replaceAll("(?s)```.*?```|`[^`]*`|]\\([^)]*\\)|(?m:^\\[\\w+]: \\S+)", "");

        assertThat(prose).doesNotContainPattern(NEVER);
        for (String word : EXPLAINED) {
            Matcher first = Pattern.compile("(\\*\\*)?\\b" + word + "[sd]?\\b").matcher(prose);
            assertThat(!first.find() || first.group(1) != null)
                    .as("the first '%s' is explained", word)
                    .isTrue();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void noPageNamesACommit(Path page) {
        assertThat(page)
                .content()
                .doesNotContainPattern("\\b(?=[0-9a-f]*[0-9])([0-9a-f]{7}|[0-9a-f]{40})\\b(?<!1000000)");
    }

    private static String unindented(String code) {
        return code.lines().map(String::strip).collect(joining("\n", "\n", "\n"));
    }

    private static Stream<String> anchorsOf(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'));
    }
}
