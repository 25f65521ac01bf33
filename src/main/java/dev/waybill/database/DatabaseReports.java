package dev.waybill.database;

import dev.waybill.config.Telemetry;
import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles.TroubleSource;
import dev.waybill.database.DatabaseWatch.TableStatus;
import dev.waybill.message.Text;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What is wrong with the table, and its gauges, which are NaN while it cannot be read. */
final class DatabaseReports implements TroubleSource {

    /** Longer than the lock of a forwarder that has died. */
    private static final Duration STANDSTILL = Duration.ofSeconds(12);

    private static final int SLOW_SECONDS = 60;

    private final DatabaseWatch watch;
    private final MeterRegistry meters;

    DatabaseReports(DatabaseWatch watch, Telemetry telemetry) {
        this.watch = watch;
        this.meters = telemetry.meters();
        gauge("waiting", "Committed rows that are not in the outbox yet", TableStatus::waiting);
        gauge("oldest.seconds", "Age of the oldest row that waits", TableStatus::oldestWaitingSeconds);
        gauge("refused", "Rows that stay in the table with an error", TableStatus::refused);
        Gauge.builder("waybill.database.up", () -> watch.status().problem() == null ? 1 : 0)
                .description("1 while this instance can read the table")
                .register(meters);
    }

    @Override
    public List<Trouble> troubles() {
        TableStatus table = watch.status();
        if (table.problem() != null) {
            // A team is told without the driver's words, which can name a host or a user.
            return List.of(
                    unreadable(" (" + table.problem() + ")"), unreadable("").forEveryone());
        }
        List<Trouble> troubles = new ArrayList<>();
        String waiting = "The table waybill_outbox has %s waiting".formatted(Text.several(table.waiting(), "row"));
        // Where this instance's passes fail, the forwarder itself has said why.
        if (table.waiting() > 0 && table.waitingFor() == null) {
            if (watch.standstill().compareTo(STANDSTILL) > 0) {
                troubles.add(Trouble.Level.DOWN
                        .of(
                                Trouble.Subject.DATABASE,
                                "forwarding",
                                "The table waybill_outbox has rows waiting, and they do not move",
                                "Look at the log of the instance that forwards, and at the row forwarder of waybill_lock, whose expires_at should be seconds ahead")
                        .forEveryone());
            } else if (table.oldestWaitingSeconds() > SLOW_SECONDS) {
                troubles.add(Trouble.Level.STUCK.of(
                        Trouble.Subject.DATABASE,
                        "old rows",
                        waiting + ", the oldest for more than a minute",
                        "Nothing is lost, and the forwarder is at work"));
            }
        }
        if (!table.refusedRows().isEmpty()) {
            troubles.add((table.held() > 0 ? Trouble.Level.STUCK : Trouble.Level.NOTABLE)
                    .of(
                            Trouble.Subject.DATABASE,
                            "refused rows",
                            "The table waybill_outbox has %s%s, the first because %s"
                                    .formatted(
                                            Text.several(table.refused(), "refused row"),
                                            table.held() == 0
                                                    ? ""
                                                    : " and %s held back by ordering key"
                                                            .formatted(Text.several(table.held(), "later row")),
                                            table.refusedRows().get(0).error()),
                            "Mend the message and set its error to null, or delete the row"));
        }
        return troubles;
    }

    private static Trouble unreadable(String why) {
        return Trouble.Level.DOWN.of(
                Trouble.Subject.DATABASE,
                "table",
                "The table waybill_outbox cannot be read" + why,
                "Restore the database. Its rows wait, and so do the messages of transactional queues");
    }

    private void gauge(String name, String description, ToDoubleFunction<TableStatus> value) {
        Gauge.builder("waybill.database." + name, () -> {
                    TableStatus table = watch.status();
                    return table.problem() == null ? value.applyAsDouble(table) : Double.NaN;
                })
                .description(description)
                .register(meters);
    }
}
