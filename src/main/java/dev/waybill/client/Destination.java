package dev.waybill.client;

import dev.waybill.message.Submission;
import dev.waybill.tracking.Waybill;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Where the application's messages go once they are checked: the outbox and its table, or the records of a test. */
public interface Destination {

    /**
     * A valid message, in the form that the outbox takes.
     *
     * @param row gives the form that the table keeps
     */
    record Checked(Submission submission, long bytes, Supplier<String> row) {
        static Checked asItIs(Submission submission, long bytes) {
            return new Checked(submission, bytes, submission::toRow);
        }
    }

    /** Stores them now, and gives their ids or fails with a {@link SendException}. What depends on it must not wait. */
    CompletableFuture<List<String>> accept(List<Checked> messages);

    boolean hasTable();

    /** Makes them a part of the thread's transaction. Throws an {@code IllegalStateException} if they would never be sent. */
    void insert(List<Checked> messages, Map<String, String> trace);

    Optional<Waybill> find(String id);
}
