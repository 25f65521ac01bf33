package dev.waybill.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.topology.TopologySettings.ExchangeSettings;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RoutesTest {
    private final Routes routes = new Routes(new TopologySettings(new TopologySettings.Given(
            true,
            false,
            "waybill",
            List.of(
                    new ExchangeSettings("topic", "topic", null, true),
                    new ExchangeSettings("front", "direct", "topic", true),
                    new ExchangeSettings("theirs", "direct", null, false)),
            List.of(new QueueEntry(
                    "q",
                    List.of(binding("front", "a"), binding("theirs", "a")),
                    true,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    false,
                    QueueSettings.OnDead.HOLD)),
            new QueueEntry.Defaults(0, List.of(), null, 1, 1, false, false))));

    @Test
    void aTopicPatternMatchesAsARegularExpressionOverItsWordsDoes() {
        Random random = new Random(3);
        int matches = 0;
        for (int i = 0; i < 20_000; i++) {
            List<String> pattern = words(random, List.of("a", "b", "*", "#"));
            List<String> key = words(random, List.of("a", "b"));
            boolean expected = String.join("", key)
                    .matches(String.join("", pattern).replace("*", ".").replace("#", ".*"));

            assertThat(routes.mayMatch(binding("topic", String.join(".", pattern)), String.join(".", key)))
                    .as("%s on %s", pattern, key)
                    .isEqualTo(expected);
            matches += expected ? 1 : 0;
        }
        assertThat(matches).isBetween(2000, 18_000);
    }

    @Test
    void onlyAMessageThatNoBindingSurelyMatchesFallsThroughToTheAlternate() {
        assertThat(routes.exchangesOnTheWay("front", "a")).containsExactly("front");
        assertThat(routes.exchangesOnTheWay("front", "b")).containsExactly("front", "topic");
    }

    @Test
    void onAnotherOwnersExchangeAnythingMayMatchAndNothingSurelyDoes() {
        assertThat(routes.mayMatch(binding("theirs", "a"), "b")).isTrue();
        assertThat(routes.surelyRoutes("theirs", "a")).isFalse();
    }

    private static QueueSettings.Binding binding(String exchange, String key) {
        return new QueueSettings.Binding(exchange, key, Map.of(), Map.of());
    }

    private static List<String> words(Random random, List<String> alphabet) {
        return random.ints(random.nextInt(5), 0, alphabet.size())
                .mapToObj(alphabet::get)
                .toList();
    }
}
