package dev.waybill.chaos;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The tables at the end of a run with {@code --database}, and what they must show.
 *
 * @param promised the orders whose commit was answered
 * @param answered how many orders of each kind were answered
 * @param unfinished what was still under way, by where
 * @param hasTables whether another program could send by SQL
 */
record ShopBooks(
        Set<Long> promised,
        Map<String, Long> answered,
        List<Long> orders,
        List<Long> bills,
        List<Long> receipts,
        Map<String, Long> unfinished,
        boolean hasTables) {

    static final int FEWEST_ORDERS = 500;

    List<String> violations() {
        List<String> violations = new ArrayList<>();
        note(violations, "a commit was answered and is not there", without(promised, orders));
        Map.of("bill", bills, "receipt", receipts).forEach((effect, numbers) -> {
            note(violations, "lost, with no " + effect, without(orders, numbers));
            note(violations, "a " + effect + " of no committed order", without(numbers, orders));
            Set<Long> seen = new HashSet<>();
            note(
                    violations,
                    "a second " + effect,
                    numbers.stream().filter(number -> !seen.add(number)).toList());
        });
        if (!unfinished.isEmpty()) {
            violations.add("still under way: " + unfinished);
        }
        if (orders.size() < FEWEST_ORDERS
                || !answered.keySet()
                        .containsAll(
                                hasTables
                                        ? List.of("rollbacks", "late commits", "commits by SQL")
                                        : List.of("rollbacks", "late commits"))) {
            violations.add("too little traffic: " + answered);
        }
        return violations;
    }

    int lost() {
        return without(orders, receipts).size();
    }

    private static List<Long> without(Collection<Long> all, List<Long> others) {
        Set<Long> known = new HashSet<>(others);
        return all.stream().filter(number -> !known.contains(number)).toList();
    }

    private static void note(List<String> violations, String what, List<Long> orders) {
        if (!orders.isEmpty()) {
            violations.add("%s: %d, such as %s"
                    .formatted(what, orders.size(), orders.stream().limit(5).toList()));
        }
    }
}
