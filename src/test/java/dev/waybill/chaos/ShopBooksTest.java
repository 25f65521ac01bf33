package dev.waybill.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The checker of {@code --database} fails for each thing that it is there for. */
class ShopBooksTest {

    private static final List<Long> ALL =
            LongStream.range(0, ShopBooks.FEWEST_ORDERS).boxed().toList();
    private static final Map<String, Long> KINDS = Map.of("rollbacks", 1L, "late commits", 1L, "commits by SQL", 1L);

    @Test
    void eachOrderHasExactlyOneOfEachEffectAndNoOtherHasAny() {
        assertThat(with(ALL, ALL)).isEmpty();
        assertThat(with(ALL.subList(1, ALL.size()), ALL)).containsExactly("lost, with no bill: 1, such as [0]");
        assertThat(with(ALL, plus(7))).containsExactly("a second receipt: 1, such as [7]");
        assertThat(with(plus(-1), ALL)).containsExactly("a bill of no committed order: 1, such as [-1]");
    }

    @Test
    void aRunThatProvesNothingFails() {
        assertThat(new ShopBooks(Set.of(), KINDS, List.of(), List.of(), List.of(), Map.of(), true).violations())
                .singleElement()
                .asString()
                .startsWith("too little");
        assertThat(new ShopBooks(Set.of(), Map.of(), ALL, ALL, ALL, Map.of(), true).violations())
                .singleElement()
                .asString()
                .startsWith("too little");
        assertThat(new ShopBooks(Set.of(), KINDS, ALL, ALL, ALL, Map.of("bills", 1L), true).violations())
                .containsExactly("still under way: {bills=1}");
        assertThat(new ShopBooks(Set.of(-1L), KINDS, ALL, ALL, ALL, Map.of(), true).violations())
                .singleElement()
                .asString()
                .startsWith("a commit was answered");
    }

    private static List<String> with(List<Long> bills, List<Long> receipts) {
        return new ShopBooks(Set.of(0L), KINDS, ALL, bills, receipts, Map.of(), true).violations();
    }

    private static List<Long> plus(long number) {
        return Stream.concat(ALL.stream(), Stream.of(number)).toList();
    }
}
