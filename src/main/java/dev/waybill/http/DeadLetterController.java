package dev.waybill.http;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.waybill.deadletter.DeadLetter;
import dev.waybill.deadletter.DeadLetterReplay;
import dev.waybill.deadletter.DeadLetters;
import dev.waybill.http.MessageContents.DownloadRouteDocs;
import dev.waybill.http.access.Callers;
import dev.waybill.message.Difference;
import dev.waybill.message.Editable;
import dev.waybill.message.Mending;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.operations.MendedReplays;
import dev.waybill.tracking.Outcomes;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Browses, replays and discards dead letters. */
@RestController
@RequestMapping("/api/dead-letters")
@Tag(name = "Dead letters")
class DeadLetterController {

    /** A page, and how many dead letters still wait on the broker; null while it cannot be asked, and for a limited token. */
    record DeadLetterPage(
            List<DeadLetter> items,
            @Nullable String next,
            @Nullable Long uncollected) {}

    record OpenedDeadLetter(
            @JsonUnwrapped DeadLetter letter,
            @JsonUnwrapped MessageContents contents,

            @Schema(description = "The last failure; null for any role but an operator") @Nullable
            String trace) {}

    private final DeadLetters letters;
    private final DeadLetterReplay replays;
    private final MendedReplays mended;
    private final Outcomes outcomes;

    private final MessageReader reader;

    DeadLetterController(
            DeadLetters letters,
            DeadLetterReplay replays,
            MendedReplays mended,
            Outcomes outcomes,
            MessageReader reader) {
        this.outcomes = outcomes;

        this.mended = mended;

        this.reader = reader;
        this.letters = letters;
        this.replays = replays;
    }

    @GetMapping
    @Operation(summary = "List dead letters")
    DeadLetterPage listDeadLetters(@ParameterObject FilterParameters filters, @ParameterObject PageParameters paging) {
        Page<DeadLetter> page = letters.list(filters.selection(), paging.cursor(), paging.size());
        return new DeadLetterPage(
                page.items(), page.next(), Callers.scope().isLimited() ? null : letters.uncollected());
    }

    @GetMapping("/{key}")
    @Operation(summary = "Get a dead letter, with its properties and headers")
    OpenedDeadLetter getDeadLetter(@PathVariable String key) {
        DeadLetter.Opened opened = open(key);
        return new OpenedDeadLetter(
                opened.letter().shownTo(Callers.scope()),
                MessageContents.of(opened.message()),
                Callers.scope().hidesPayloads() ? null : opened.trace());
    }

    @GetMapping("/{key}/payload")
    @Operation(summary = "Download a dead letter's body")
    @DownloadRouteDocs
    ResponseEntity<byte[]> getDeadLetterPayload(@PathVariable String key) {
        return MessageContents.download(key, open(key).message());
    }

    @GetMapping("/{key}/outcome")
    @Operation(summary = "Get what has become of a dead letter, whoever published it")
    Outcomes.Outcome getOutcome(@PathVariable String key) {
        return outcomes.of(key, Callers.scope());
    }

    @GetMapping("/{key}/editable")
    @Operation(summary = "Get what can be edited in a dead letter")
    Editable getEditableDeadLetter(@PathVariable String key) {
        return Editable.of(open(key).message(), false, reader.limits);
    }

    @PostMapping("/{key}/differences")
    @Operation(summary = "Get how a mended copy would differ from a dead letter, and send nothing")
    @MendDocs
    List<Difference> compareMendedDeadLetter(@PathVariable String key, HttpServletRequest request) {
        return reader.mending(request, false).differencesFrom(open(key).message());
    }

    @PostMapping("/{key}/replay")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @Operation(
            summary = "Send a dead letter back to the queue that failed, with a fresh budget; or a mended copy of it")
    @MendDocs
    DeadLetter replayDeadLetter(@PathVariable String key, HttpServletRequest request) {
        letters.requireIn(Callers.scope(), key);
        Mending mending = reader.mending(request, false);
        if (!mending.isEmpty()) {
            DeadLetter.Opened opened = letters.open(key);
            DeadLetter old = opened.letter();
            String copy = mended.ofDeadLetter(opened, mending, reader.operator());
            AuditLog.record(
                    "mended dead letter", "%s of message %s as %s, in %s".formatted(key, old.id(), copy, mending));
            return new DeadLetter(key, copy, old.queue(), old.routingKey(), old.error(), old.attempts(), old.deadAt());
        }
        DeadLetter letter = Refusal.await(replays.replay(key, ""));
        AuditLog.record("replayed dead letter", key + " of message " + letter.id());
        return letter;
    }

    @DeleteMapping("/{key}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Operation(summary = "Discard a dead letter")
    void discardDeadLetter(@PathVariable String key) {
        DeadLetter letter = open(key).letter();
        Refusal.await(letters.discard(key, ""));
        AuditLog.record("discarded dead letter", key + " of message " + letter.id());
    }

    private DeadLetter.Opened open(String key) {
        letters.requireIn(Callers.scope(), key);
        return letters.open(key);
    }
}
