package dev.waybill.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.config.Telemetry;
import dev.waybill.message.Limits;
import dev.waybill.message.MessageDraft;
import dev.waybill.message.MessageInput;
import dev.waybill.message.OrderingKey;
import dev.waybill.message.Refusal;
import dev.waybill.message.SeriesInput;
import dev.waybill.message.Submission;
import dev.waybill.message.Text;
import dev.waybill.outbox.Outbox;
import dev.waybill.outbox.Outbox.Acceptance;
import io.micrometer.core.instrument.Counter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves one group of rows into the outbox. A row that is refused stays, and holds back the later ones of its ordering key. */
final class RowMover {

    private static final Logger log = LoggerFactory.getLogger(RowMover.class);

    /**
     * A row that has been read: valid, or with the reason why it is not.
     *
     * @param lines none if it has no ordering key that could be read. Else the line of that key on any exchange, and then
     *     its own if its exchange is known
     */
    private record Read(
            OutboxTable.Row row,
            List<String> lines,
            @Nullable Submission valid,
            String problem) {

        @Nullable
        String ownLine() {
            return lines.isEmpty() ? null : lines.get(lines.size() - 1);
        }

        Optional<String> lineAmong(Set<String> others) {
            return lines.stream().filter(others::contains).findFirst();
        }

        void addTo(Set<String> others) {
            Optional.ofNullable(ownLine()).ifPresent(others::add);
        }
    }

    private final Outbox outbox;
    private final HeldRows heldRows;
    private final SeriesInput input;
    private final long largestRow;
    private final Counter forwarded;

    RowMover(Outbox outbox, HeldRows heldRows, Limits limits, Telemetry telemetry) {
        this.outbox = outbox;
        this.heldRows = heldRows;
        this.input = new SeriesInput(
                new MessageInput(limits, outbox.exchanges(), () -> "give each message a row of its own"));
        this.largestRow = limits.request().toBytes();
        this.forwarded = Counter.builder("waybill.database.forwarded")
                .description("Rows that were moved into the outbox")
                .register(telemetry.meters());
    }

    /**
     * Moves the oldest rows, and says whether there were any. Throws the outbox's refusal if it takes none of them.
     *
     * @param hasLock false once another instance may have released held rows that these would overtake
     */
    boolean moveOldest(OutboxTable table, BooleanSupplier hasLock) {
        List<Read> rows = table.oldest(largestRow).stream().map(this::read).toList();
        Set<String> held = heldRows.among(
                table.session(),
                rows.stream().flatMap(row -> row.lines().stream()).collect(Collectors.toSet()));
        if (hasLock.getAsBoolean()) {
            settle(rows, offer(rows, held), held, table);
        }
        return !rows.isEmpty();
    }

    /** Has the outbox accept the valid rows that no invalid or held one of their key comes before. */
    private Map<Long, CompletableFuture<Acceptance>> offer(List<Read> rows, Set<String> held) {
        Set<String> stopped = new HashSet<>(held);
        List<Read> offered = new ArrayList<>();
        for (Read row : rows) {
            if (row.valid() != null && row.lineAmong(stopped).isEmpty()) {
                offered.add(row);
            } else {
                row.addTo(stopped);
            }
        }
        Iterator<CompletableFuture<Acceptance>> results = outbox.accept(
                        offered.stream().map(row -> requireNonNull(row.valid())).toList())
                .iterator();
        Map<Long, CompletableFuture<Acceptance>> byNumber = new HashMap<>();
        offered.forEach(row -> byNumber.put(row.row().number(), results.next()));
        return byNumber;
    }

    private void settle(
            List<Read> rows, Map<Long, CompletableFuture<Acceptance>> results, Set<String> held, OutboxTable table) {
        List<OutboxTable.Row> accepted = new ArrayList<>();
        List<OutboxTable.Aside> aside = new ArrayList<>();
        Set<String> waiting = new HashSet<>();
        Refusal notNow = null;
        for (Read row : rows) {
            CompletableFuture<Acceptance> result = results.get(row.row().number());
            Refusal refusal = result == null ? Refusal.invalid(row.problem()) : refusalOf(result);
            if (refusal == null) {
                accepted.add(row.row());
            } else if (row.lineAmong(waiting).isPresent()
                    || (row.lineAmong(held).isEmpty() && passes(refusal))) {
                // Set aside now, a later row of its key would hold back this earlier one too.
                waiting.addAll(row.lines());
                notNow = notNow == null ? refusal : notNow;
            } else if (row.lineAmong(held).isPresent() || refusal.reason() == Refusal.Reason.KEY_FULL) {

                aside.add(new OutboxTable.Aside(
                        row.row(), null, row.lineAmong(held).orElse(row.ownLine())));
                held.add(requireNonNull(aside.get(aside.size() - 1).line()));
            } else {
                aside.add(new OutboxTable.Aside(row.row(), Text.oneLine(refusal.detail()), row.ownLine()));
                row.addTo(held);
            }
        }
        // First, or a crash could leave an accepted row held behind a later one.
        table.delete(accepted);
        forwarded.increment(accepted.size());
        table.setAside(aside);
        aside.stream()
                .filter(row -> row.error() != null)
                .forEach(refused -> log.warn(
                        "Refused row {} of waybill_outbox: {}. It stays until its error is set to null or it is deleted",
                        refused.row().number(),
                        refused.error()));
        if (notNow != null && accepted.isEmpty() && aside.isEmpty()) {
            throw notNow;
        }
    }

    /** Whether the same row may be taken later, with nothing else done about it. */
    private static boolean passes(Refusal refusal) {
        return !refusal.isDamaged()
                && Set.of(Refusal.Reason.FULL, Refusal.Reason.UNAVAILABLE, Refusal.Reason.WRONG_STATE)
                        .contains(refusal.reason());
    }

    private static @Nullable Refusal refusalOf(CompletableFuture<Acceptance> result) {
        try {
            Refusal.await(result);
            return null;
        } catch (Refusal refusal) {
            return refusal;
        }
    }

    private Read read(OutboxTable.Row row) {
        if (row.message() == null) {
            return new Read(
                    row,
                    List.of(),
                    null,
                    row.unreadable() != null
                            ? "the row cannot be read: " + row.unreadable()
                            : "the row is larger than %d bytes; send a reference, or raise waybill.limits.request"
                                    .formatted(largestRow));
        }
        MessageDraft draft = new MessageDraft();
        try {
            String text = row.message();
            Submission valid = Submission.fromRow(text)
                    .orElseGet(() -> input.read(draft, text.getBytes(UTF_8), row.defaultId(), row.trace()));
            OrderingKey key = OrderingKey.of(valid.message());
            return new Read(
                    row, key == null ? List.of() : List.of(OrderingKey.term(key.text()), key.line()), valid, "");
        } catch (RuntimeException invalid) {
            List<OrderingKey> keys = input.possibleKeysOf(draft);
            List<String> lines = new ArrayList<>();
            keys.stream().limit(1).forEach(key -> lines.add(OrderingKey.term(key.text())));
            if (keys.size() == 1) {
                lines.add(keys.get(0).line());
            }
            return new Read(
                    row, lines, null, invalid instanceof Refusal refusal ? refusal.detail() : invalid.toString());
        }
    }
}
