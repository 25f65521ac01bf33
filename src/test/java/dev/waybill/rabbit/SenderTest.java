package dev.waybill.rabbit;

import static dev.waybill.rig.Amqp.withId;
import static dev.waybill.rig.Api.ids;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.message.Message;
import dev.waybill.message.Verdict;
import dev.waybill.rabbit.AttemptQueue.PublishAttempt;
import dev.waybill.rabbit.ChannelFailures.ChannelEnd;
import dev.waybill.topology.BrokerRequests.ChannelRefusal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a sender sends next, and whom it blames for a failed channel. The test plays the channel and the clock. */
class SenderTest {
    private static final ChannelRefusal REFUSAL = new ChannelRefusal(406, "too large");

    private final Set<String> late = new HashSet<>();
    private final AttemptQueue attempts = new AttemptQueue(this::isOverdue);
    private final ChannelFailures failures = new ChannelFailures(
            attempts,
            this::isOverdue,
            ofSeconds(30),
            connection -> true,
            refusal -> new Verdict(Verdict.Kind.HELD, refusal.words()));
    private final Map<String, Verdict.Kind> verdicts = new HashMap<>();

    @Test
    void groupsKeepTheirOrderAndSizeAndLeaveOutWhatIsHeld() throws InterruptedException {
        ids("m", 250).forEach(this::add);

        List<PublishAttempt> group =
                attempts.nextGroup(message -> message.id().equals("m-0") ? new Verdict(Verdict.Kind.HELD, "") : null);

        assertThat(idsOf(group)).isEqualTo(ids("m", 250).subList(1, 201));
        assertThat(verdicts).isEqualTo(Map.of("m-0", Verdict.Kind.HELD));
        assertThat(next()).hasSize(49);
    }

    @ParameterizedTest
    @EnumSource(names = {"REFUSED", "OWN_FAULT", "GROUP_TIMED_OUT"})
    void onlyTheMessageThatFailsAloneSpendsAnAttempt(ChannelEnd.Kind kind) throws InterruptedException {
        List.of("a", "culprit", "b").forEach(this::add);
        late.addAll(List.of("a", "culprit", "b"));
        next();
        failures.blame(new ChannelEnd(kind, REFUSAL, null), () -> true);
        add("later");
        assertThat(verdicts).isEmpty();

        List<PublishAttempt> first = next();
        assertThat(idsOf(first)).containsExactly("a");
        assertThat(next()).as("while a suspect is unanswered").isEmpty();
        first.get(0).acked();
        assertThat(idsOf(next())).containsExactly("culprit");
        failures.blame(new ChannelEnd(kind, REFUSAL, null), () -> true);
        next().forEach(PublishAttempt::acked);
        next().forEach(PublishAttempt::acked);

        assertThat(verdicts.remove("culprit"))
                .isEqualTo(kind == ChannelEnd.Kind.GROUP_TIMED_OUT ? Verdict.Kind.TIMEOUT : Verdict.Kind.REFUSED);
        assertThat(verdicts).containsOnlyKeys("a", "b", "later");
        assertThat(verdicts.values()).containsOnly(Verdict.Kind.CONFIRMED);
    }

    @ParameterizedTest
    @CsvSource({"true, TIMEOUT", "false, OUTAGE"})
    void aLateConfirmCountsOnlyAgainstABrokerThatAnswers(boolean answers, Verdict.Kind kind)
            throws InterruptedException {
        List.of("old", "young").forEach(this::add);
        next();
        assertThat(attempts.anyIsOverdue()).isFalse();
        late.add("old");
        assertThat(attempts.anyIsOverdue()).isTrue();

        failures.blame(new ChannelEnd(ChannelEnd.Kind.GIVEN_UP, null, null), () -> answers);

        assertThat(verdicts).isEqualTo(Map.of("old", kind, "young", Verdict.Kind.OUTAGE));
    }

    @Test
    void aMessageIsBlamedForAClosedConnectionOnlyTheSecondTime() throws InterruptedException {
        for (Verdict.Kind expected : List.of(Verdict.Kind.OUTAGE, Verdict.Kind.REFUSED)) {
            add("m");
            next();
            failures.blame(new ChannelEnd(ChannelEnd.Kind.BROKER_ERROR, REFUSAL, null), () -> false);

            assertThat(verdicts).isEqualTo(Map.of("m", expected));
        }
    }

    private boolean isOverdue(PublishAttempt attempt) {
        return late.contains(attempt.message().id());
    }

    private void add(String id) {
        Message message = new Message("waybill", "a", withId(id), new byte[0]);
        CompletableFuture<Verdict> verdict = new CompletableFuture<>();
        verdict.thenAccept(given -> verdicts.put(id, given.kind()));
        attempts.add(new PublishAttempt(message, verdict, failures.mayCloseTheConnection(message)));
    }

    private List<PublishAttempt> next() throws InterruptedException {
        attempts.anyIsOverdue();
        return attempts.nextGroup(message -> null);
    }

    private static List<String> idsOf(List<PublishAttempt> group) {
        return group.stream().map(attempt -> attempt.message().id()).toList();
    }
}
