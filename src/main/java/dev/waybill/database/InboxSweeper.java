package dev.waybill.database;

import dev.waybill.config.Schedules;
import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles;
import dev.waybill.database.Database.Session;
import dev.waybill.database.DatabaseConfiguration.DatabaseSettings;
import java.util.List;
import org.springframework.dao.DataAccessException;
import org.springframework.scheduling.annotation.Scheduled;

/** Deletes the notes in {@code waybill_inbox} that are past {@code inbox-retention}, a few at a time so that no lock is long. */
record InboxSweeper(Database database, Schema schema, DatabaseSettings settings, Troubles troubles) {

    private static final int GROUP = 500;
    private static final int GROUPS_A_PASS = 200;

    @Scheduled(fixedDelay = 2000, scheduler = Schedules.NAME)
    void sweep() {
        try {
            int groups = 0;
            while (schema.isReady() && groups < GROUPS_A_PASS && database.inOwnSession(this::deleteGroup) == GROUP) {
                groups++;
            }
        } catch (DataAccessException e) {
            if (!Outages.isOne(e)) {
                troubles.note(Trouble.Level.NOTABLE.of(
                        Trouble.Subject.DATABASE,
                        "old notes",
                        "Old rows of waybill_inbox cannot be deleted (%s)".formatted(Outages.describe(e)),
                        "The table grows until they can"));
            }
        }
    }

    private int deleteGroup(Session session) {
        String old = "handled_at < "
                + session.dialect().secondsFromNow(-settings.inboxRetention().toSeconds());
        List<String> keys = session.texts(
                "select delivery from waybill_inbox where %s order by handled_at limit %s".formatted(old, GROUP));
        if (!keys.isEmpty()) {
            session.update(
                    session.dialect().deleteFrom("waybill_inbox")
                            + " where delivery in (%s) and %s".formatted(Session.marks(keys.size()), old),
                    keys.toArray());
        }
        return keys.size();
    }
}
