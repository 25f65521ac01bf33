package dev.waybill.operations;

import dev.waybill.deadletter.DeadLetter;
import dev.waybill.deadletter.DeadLetterReplay;
import dev.waybill.deadletter.DeadLetters;
import dev.waybill.message.Page;
import dev.waybill.message.Selection;
import dev.waybill.outbox.Outbox;
import dev.waybill.tracking.Waybill;
import dev.waybill.tracking.Waybills;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Parked messages and dead letters, seen alike: things with a name that can be listed and replayed. */
@Component
final class Failed {

    private static final int PAGE = 500;

    private final Waybills waybills;
    private final Outbox outbox;
    private final DeadLetters letters;
    private final DeadLetterReplay letterReplay;

    Failed(Waybills waybills, Outbox outbox, DeadLetters letters, DeadLetterReplay letterReplay) {
        this.waybills = waybills;
        this.outbox = outbox;
        this.letters = letters;
        this.letterReplay = letterReplay;
    }

    Page<String> names(ReplaySource source, Selection selection, @Nullable String cursor, int limit) {
        return switch (source) {
            case PARKED ->
                waybills.inState(Outbox.Listed.PARKED, selection, cursor, limit).map(Waybill::id);
            case DEAD_LETTERS -> letters.list(selection, cursor, limit).map(DeadLetter::key);
        };
    }

    long count(ReplaySource source, Selection selection) {
        long count = 0;
        String cursor = null;
        do {
            Page<String> page = names(source, selection, cursor, PAGE);
            count += page.items().size();
            cursor = page.next();
        } while (cursor != null);
        return count;
    }

    CompletableFuture<?> replay(ReplaySource source, String name) {
        return switch (source) {
            case PARKED -> outbox.replay(name);
            case DEAD_LETTERS -> letterReplay.replay(name);
        };
    }
}
