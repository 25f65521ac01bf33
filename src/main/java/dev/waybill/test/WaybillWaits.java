package dev.waybill.test;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.client.Destination;
import dev.waybill.config.Troubles;
import dev.waybill.database.DatabaseWatch;
import dev.waybill.deadletter.DeadLetter;
import dev.waybill.deadletter.DeadLetters;
import dev.waybill.message.Durations;
import dev.waybill.message.Failure;
import dev.waybill.message.Refusal;
import dev.waybill.message.Scope;
import dev.waybill.message.Selection;
import dev.waybill.message.Text;
import dev.waybill.operations.Queues;
import dev.waybill.operations.Waits;
import dev.waybill.outbox.Unsent;
import dev.waybill.topology.ConsumedQueues;
import dev.waybill.tracking.Waybill;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

/**
 * Waits in a test on real servers. Each wait that fails throws an {@code AssertionError} that says where the message is, or
 * what is still under way. Get one by {@link AutoConfigureWaybillWaits}.
 */
public final class WaybillWaits {

    /** A message that is between two places is in neither, but only for a moment. */
    private static final int QUIET_LOOKS = 4;

    private static final Duration PAUSE = Duration.ofMillis(50);

    private final BeanFactory beans;
    private Duration timeout = Duration.ofSeconds(30);

    WaybillWaits(BeanFactory beans) {
        this.beans = beans;
    }

    /** The same waits with another limit than 30 s. */
    public WaybillWaits atMost(Duration limit) {
        WaybillWaits other = new WaybillWaits(beans);
        other.timeout = limit;
        return other;
    }

    /** Until every queue that this application consumes and that gets the message has handled it. */
    public Waybill untilHandled(String id) {
        return until(
                id,
                "handled",
                waybill -> waybill.waitingFor() == null
                        && !waybill.deliveries().isEmpty()
                        && waybill.deliveries().stream()
                                .allMatch(delivery -> delivery.state().equals("handled")));
    }

    /** Until a queue has given up on it and its dead letter is stored. Returns that queue's delivery. */
    public Waybill.Delivery untilDead(String id) {
        Predicate<Waybill.Delivery> dead = delivery -> delivery.deadLetterKey() != null;
        return until(id, "dead", waybill -> waybill.deliveries().stream().anyMatch(dead)).deliveries().stream()
                .filter(dead)
                .findFirst()
                .orElseThrow();
    }

    /**
     * Until the table, the outbox and the consumed queues are empty, and no listener runs. Scheduled and parked messages do not
     * count. Returns the first 500 dead letters, which is how to get at those of a send that gave no id.
     */
    public List<DeadLetter> untilNothingLeft() {
        int[] quiet = {0};
        await("Something is left to do", () -> {
            List<String> left = underWay();
            quiet[0] = left.isEmpty() ? quiet[0] + 1 : 0;
            return quiet[0] >= QUIET_LOOKS
                    ? Optional.empty()
                    : Optional.of(left.isEmpty() ? "it has only just ended" : String.join("; ", left));
        });
        return beans.getBean(DeadLetters.class).list(Selection.ALL, null, 500).items();
    }

    private Waybill until(String id, String state, Predicate<Waybill> reached) {
        await(
                "Message " + id + " is not " + state,
                () -> find(id).map(waybill ->
                                reached.test(waybill) ? Optional.<String>empty() : Optional.of(whereIs(waybill)))
                        .orElseGet(() -> Optional.of(
                                "the outbox does not know it. It may be a row that is not committed or not forwarded: "
                                        + underWay())));
        return find(id).orElseThrow();
    }

    private Optional<Waybill> find(String id) {
        return beans.getBean(Destination.class)
                .find(id)
                .map(beans.getBean(Waits.class).explainer(Scope.EVERYTHING));
    }

    private static String whereIs(Waybill waybill) {
        List<String> facts = new ArrayList<>(List.of("it is " + waybill.state() + lastError(waybill.lastError())));
        waybill.deliveries()
                .forEach(delivery -> facts.add("in %s it is %s after %s%s"
                        .formatted(
                                delivery.queue(),
                                delivery.state(),
                                Text.several(delivery.attempts(), "attempt"),
                                lastError(delivery.lastError()))));
        facts.add(waybill.waitingFor() == null ? "it waits for nothing more" : "it waits for: " + waybill.waitingFor());
        return String.join("; ", facts);
    }

    private static String lastError(@Nullable Failure error) {
        return error == null ? "" : " (" + error.code() + ": " + error.detail() + ")";
    }

    /** In the order of a message's way, so that none slips from a place that is still to be looked at into one that has been. */
    private List<String> underWay() {
        Map<String, Long> counts = new LinkedHashMap<>();
        beans.getBeanProvider(DatabaseWatch.class)
                .ifAvailable(table -> counts.put("in waybill_outbox", table.waitingNow()));
        counts.put("pending in the outbox", beans.getBean(Unsent.class).totals().pending());
        for (Queues.Status queue : beans.getBean(Queues.class)
                .list(Scope.EVERYTHING, null, null, 100_000)
                .items()) {
            if (beans.getBean(ConsumedQueues.class).contains(queue.name())) {
                String why = queue.waitingFor() == null ? "" : ", which waits for " + queue.waitingFor();
                // One that cannot be asked counts.
                counts.put(
                        "in " + queue.name() + why,
                        requireNonNullElse(queue.depth(), 1L) + queue.held() + queue.inLine());
                counts.put("waiting for a retry of " + queue.name(), requireNonNullElse(queue.retrying(), 0L));
            }
        }
        counts.put(
                "dead and not stored yet",
                requireNonNullElse(beans.getBean(DeadLetters.class).uncollected(), 0L));
        return counts.entrySet().stream()
                .filter(count -> count.getValue() > 0)
                .map(count -> count.getValue() + " " + count.getKey())
                .toList();
    }

    /** The look gives what is still wrong. */
    private void await(String failure, Supplier<Optional<String>> look) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (true) {
            Optional<String> wrong;
            try {
                wrong = look.get();
            } catch (Refusal redisIsAway) {
                wrong = Optional.of(redisIsAway.detail());
            }
            if (wrong.isEmpty()) {
                return;
            }
            if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                String troubles = beans.getBean(Troubles.class).shownTo(Scope.EVERYTHING).stream()
                        .map(trouble -> "\n" + trouble.problem())
                        .collect(Collectors.joining());
                throw new AssertionError(
                        "%s after %s: %s%s".formatted(failure, Durations.format(timeout), wrong.get(), troubles));
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }
}
