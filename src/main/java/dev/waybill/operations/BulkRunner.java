package dev.waybill.operations;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.waybill.config.Schedules;
import dev.waybill.message.Digest;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.Scope;
import dev.waybill.message.Text;
import dev.waybill.operations.BulkJobs.BulkAction;
import dev.waybill.operations.BulkJobs.ReplaySource;
import dev.waybill.redis.Partitions;
import dev.waybill.redis.Reply;
import dev.waybill.redis.Reply.Fields;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.annotation.Scheduled;

/**
 * Works on running bulk jobs, a step at a time: lease one that is due, act on a page, and note the cursor. A step can be
 * repeated, since what it has replayed or discarded is no longer listed, and what it sends twice is filtered.
 */
final class BulkRunner {

    private static final Script CLAIM = Script.named("operations/claim");
    private static final Script PROGRESS = Script.named("operations/progress");

    private static final Duration LEASE = Duration.ofSeconds(5);
    private static final Duration LONGEST_PASS = Duration.ofSeconds(1);
    private static final long OUTAGE_PAUSE_MILLIS = 500;

    /** A replay has the messages of a step in memory, and a discard does not. */
    private static final int MOST_REPLAYED = 50;

    private static final int MOST_DISCARDED = 500;

    private enum Kind {
        DONE,
        FAILED,
        /** Someone else has dealt with it. */
        GONE,
        TRY_AGAIN
    }

    private record Result(Kind kind, String why) {}

    private final Store store;
    private final FailedMessages failed;
    private final ConfirmedMessages confirmed;

    BulkRunner(Store store, FailedMessages failed, ConfirmedMessages confirmed) {
        this.store = store;
        this.failed = failed;
        this.confirmed = confirmed;
    }

    @Scheduled(fixedDelay = 100, scheduler = Schedules.NAME)
    void runWhatIsDue() {
        long deadline = System.nanoTime() + LONGEST_PASS.toNanos();
        boolean more = true;
        while (more && System.nanoTime() - deadline < 0) {
            more = step();
        }
    }

    private boolean step() {
        String owner = Digest.random();
        Reply claimed = store.ask(CLAIM, Partitions.FIRST, owner, LEASE.toMillis());
        if (claimed.list().isEmpty()) {
            return false;
        }
        String id = claimed.get(0).text();
        Fields job = claimed.get(1).fields();
        Replay replay = Replay.of(id, job, Replay.Counts.NONE, null, Scope.EVERYTHING);
        BulkAction action = BulkAction.of(job);
        int size = (int) Math.max(
                1, Math.min(replay.perSecond() / 10, action == BulkAction.REPLAY ? MOST_REPLAYED : MOST_DISCARDED));
        String cursor = job.optional("cursor");
        Page<CompletableFuture<?>> page = replay.source() == ReplaySource.CONFIRMED
                ? confirmed.sendAgain(id, replay.filters(), BulkJobs.Target.of(job), cursor, size)
                : failed.list(replay.source(), replay.filters(), cursor, size)
                        .map(entry -> failed.act(action, replay.source(), entry.name(), id));
        List<Result> results =
                page.map(acted -> acted.handle((done, failure) -> resultOf(replay.source(), failure))).items().stream()
                        .map(CompletableFuture::join)
                        .toList();

        Map<Kind, List<Result>> byKind = results.stream().collect(groupingBy(Result::kind));
        List<Result> again = byKind.getOrDefault(Kind.TRY_AGAIN, List.of());
        List<Result> failures = byKind.getOrDefault(Kind.FAILED, List.of());
        long pause = (results.size() * 1000L + replay.perSecond() - 1) / replay.perSecond();
        store.ask(
                PROGRESS,
                Partitions.FIRST,
                id,
                owner,
                failures.size(),
                !again.isEmpty() ? "again" : page.next() == null ? "done" : "on",
                requireNonNullElse(page.next(), ""),
                again.isEmpty() ? pause : Math.max(pause, OUTAGE_PAUSE_MILLIS),
                Stream.concat(again.stream(), failures.stream())
                        .map(Result::why)
                        .findFirst()
                        .orElse(""));
        return true;
    }

    private static Result resultOf(ReplaySource source, @Nullable Throwable failure) {
        if (failure == null) {
            return new Result(Kind.DONE, "");
        }
        String why = Text.oneLine(String.valueOf(
                NestedExceptionUtils.getMostSpecificCause(failure).getMessage()));
        if (Refusal.is(Refusal.Reason.WRONG_STATE, failure)) {
            // A dead letter is claimed, perhaps by an instance that has died since.
            return new Result(source == ReplaySource.DEAD_LETTERS ? Kind.TRY_AGAIN : Kind.GONE, why);
        }
        if (Refusal.is(Refusal.Reason.NOT_FOUND, failure)) {
            return new Result(Kind.GONE, why);
        }
        return new Result(Refusal.is(Refusal.Reason.UNAVAILABLE, failure) ? Kind.TRY_AGAIN : Kind.FAILED, why);
    }
}
