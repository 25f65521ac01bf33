package dev.waybill.inbox;

import static dev.waybill.rig.Api.ids;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.inbox.WaitingLine.SetAside;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The rule and the waiting line that obeys it, against a made-up receiver and clock. */
class OutageRuleTest {
    private final ReceiverUnavailableException busy = new ReceiverUnavailableException("502", Duration.ZERO);
    private static final int ATTEMPTS = 3;

    private final AtomicLong now = new AtomicLong();
    private final OutageRule rule = new OutageRule(now::get);
    private final WaitingLine line = new WaitingLine(new SetAside(now::get, rule, delivery -> false), rule);
    private final List<String> calls = new ArrayList<>();
    private final List<String> handled = new ArrayList<>();
    private final Map<String, Integer> spent = new HashMap<>();

    @Test
    void anOutageSpendsNothingIsProbedSlowlyAndEndsWithinSecondsOfTheReceiversReturn() {
        add(ids("m", 100));

        run(ofMinutes(1), id -> ReceiverUnavailableException.unreachable("refused"));
        assertThat(calls).hasSizeBetween(15, 25).doesNotHaveDuplicates();
        assertThat(rule.outage()).contains("refused");
        run(ofSeconds(5), id -> null);

        assertThat(handled).containsExactlyInAnyOrderElementsOf(ids("m", 100));
        assertThat(spent).isEmpty();
        assertThat(rule.outage()).isEmpty();
    }

    @Test
    void whileTheReceiverAnswersOthersAreTriedAtTenASecondOrMoreAndTheRefusedOnesThenSpendTheirAttempts() {
        add(ids("bad", 300));
        add(ids("good", 5));

        run(ofSeconds(30), id -> id.startsWith("bad") ? busy : null);

        assertThat(handled).isEqualTo(ids("good", 5));
        assertThat(spent).hasSize(300);
        assertThat(spent.values()).containsOnly(ATTEMPTS);
    }

    @Test
    void aReceiverThatComesAndGoesCostsNoAttempt() {
        Random random = new Random(4);
        for (int round = 0; round < 50; round++) {
            add(ids("round" + round, 1 + random.nextInt(60)));
            run(ofMillis(random.nextInt(20_000)), id -> busy);
            run(ofSeconds(5), id -> null);
        }

        assertThat(spent).isEmpty();
        assertThat(line.removeIf(delivery -> true)).isEmpty();
    }

    @Test
    void oneRefusedMessageHoldsUpNoOtherAndSpendsNothingWhileItIsAlone() {
        add(List.of("cursed"));
        run(ofMinutes(1), id -> busy);
        assertThat(spent).isEmpty();

        add(List.of("good"));
        run(ofMillis(20), id -> id.equals("cursed") ? busy : null);

        assertThat(handled).containsExactly("good");
        assertThat(spent).isEqualTo(Map.of("cursed", 1));
    }

    @Test
    void retryAfterStopsEverythingForAtMostAQuarterOfAnHour() {
        add(ids("m", 2));
        run(ofMillis(1), id -> new ReceiverUnavailableException("429", Duration.ofSeconds(Long.MAX_VALUE)));
        assertThat(rule.hasStoppedSince(0)).isTrue();

        run(ofSeconds(899), id -> null);
        assertThat(handled).isEmpty();
        run(ofSeconds(2), id -> null);
        assertThat(handled).hasSize(2);
    }

    private void add(List<String> ids) {
        ids.forEach(id -> line.add(SampleDeliveries.of(id)));
    }

    /** One handler, whose calls take 2 ms. The receiver gives null for a success. */
    private void run(Duration time, Function<String, ReceiverUnavailableException> receiver) {
        for (long end = now.get() + time.toNanos(); now.get() < end; ) {
            long startedAt = now.addAndGet(1_000_000);
            List<Delivery> taken = line.takeNow(1);
            now.addAndGet(1_000_000);
            for (Delivery delivery : taken) {
                String id = delivery.identity().id();
                calls.add(id);
                ReceiverUnavailableException answer = receiver.apply(id);
                if (answer == null) {
                    rule.succeeded(delivery.identity().fingerprint(), startedAt);
                    handled.add(id);
                } else if (!rule.blames(delivery.identity().fingerprint(), answer)) {
                    line.addAgain(delivery);
                } else if (spent.merge(id, 1, Integer::sum) < ATTEMPTS) {
                    line.add(delivery);
                }
            }
        }
    }
}
