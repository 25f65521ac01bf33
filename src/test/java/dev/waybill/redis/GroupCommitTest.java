package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.message.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The test answers each call when it chooses. */
class GroupCommitTest {
    private record Call(int partition, List<Object> arguments, CompletableFuture<Reply> reply) {
        /** Gives each item its own first argument back. */
        void echo() {
            reply.complete(new Reply(arguments.subList(1, arguments.size())));
        }
    }

    private final List<Call> calls = new ArrayList<>();
    private final GroupCommit commit = new GroupCommit(2, List.of("shared"), (partition, arguments) -> {
        calls.add(new Call(partition, arguments, new CompletableFuture<>()));
        return calls.get(calls.size() - 1).reply();
    });

    @Test
    void theFirstGoesAtOnceAndThoseThatComeMeanwhileShareTheNextCall() {
        List<CompletableFuture<Reply>> results =
                LongStream.range(0, 3).mapToObj(n -> commit.submit(0, n)).toList();
        commit.submit(1, 9L);
        assertThat(calls).extracting(Call::arguments).containsExactly(List.of("shared", 0L), List.of("shared", 9L));

        calls.get(0).echo();
        assertThat(calls.get(2).arguments()).containsExactly("shared", 1L, 2L);
        assertThat(results.get(1)).isNotDone();
        calls.get(2).echo();

        assertThat(results.stream().map(result -> result.join().number())).containsExactly(0L, 1L, 2L);
    }

    @Test
    void aCallIsBoundedInItemsAndInBytes() {
        commit.submit(LongStream.range(0, 501)
                .mapToObj(n -> new GroupCommit.Item(0, n))
                .toList());
        commit.submit(Stream.generate(() -> new GroupCommit.Item(1, (Object) new byte[1 << 20]))
                .limit(3)
                .toList());

        assertThat(calls).extracting(call -> call.arguments().size() - 1).containsExactly(500, 2);
    }

    @Test
    void aFailureAlsoEndsThoseThatWaitAndTheNextCallGoesOut() {
        List<CompletableFuture<Reply>> results = List.of(commit.submit(0, 1L), commit.submit(0, 2L));

        calls.get(0).reply().completeExceptionally(new Refusal(Refusal.Reason.UNAVAILABLE, "away"));

        assertThat(results)
                .allSatisfy(result ->
                        assertThatThrownBy(() -> Refusal.await(result)).hasMessage("away"));
        commit.submit(0, 3L);
        assertThat(calls).hasSize(2);
    }

    @Test
    void aReplyThatDoesNotFitFailsItsGroupAndLeavesNobodyWaiting() {
        CompletableFuture<Reply> result = commit.submit(0, 1L);

        calls.get(0).reply().complete(new Reply(List.of()));

        assertThat(result).isCompletedExceptionally();
        commit.submit(0, 2L);
        assertThat(calls).hasSize(2);
    }
}
