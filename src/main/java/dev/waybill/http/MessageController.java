package dev.waybill.http;

import dev.waybill.http.MessageContents.DownloadRouteDocs;
import dev.waybill.http.access.Callers;
import dev.waybill.message.Difference;
import dev.waybill.message.Editable;
import dev.waybill.message.Mending;
import dev.waybill.message.Message;
import dev.waybill.message.OrderingKey;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.TextValues;
import dev.waybill.operations.MendedReplays;
import dev.waybill.operations.Waits;
import dev.waybill.outbox.Unsent;
import dev.waybill.tracking.Waybill;
import dev.waybill.tracking.Waybills;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Looks up messages, and replays and discards those that the outbox still holds. */
@RestController
@RequestMapping("/api/messages")
@Tag(name = "Messages")
class MessageController {

    private enum State {
        SCHEDULED,
        PENDING,
        CONFIRMED,
        PARKED,
        DISCARDED
    }

    private final Waybills waybills;
    private final Unsent outbox;
    private final Waits waits;
    private final MendedReplays mended;

    private final MessageReader reader;

    MessageController(Waybills waybills, Unsent outbox, Waits waits, MendedReplays mended, MessageReader reader) {

        this.waits = waits;
        this.mended = mended;

        this.reader = reader;
        this.waybills = waybills;
        this.outbox = outbox;
    }

    @GetMapping("/{id}")
    @Operation(summary = "Get a message's waybill")
    Waybill getMessage(@PathVariable String id) {
        return waits.explainer(Callers.scope()).apply(Refusal.await(waybills.get(id, Callers.scope())));
    }

    @GetMapping
    @Operation(summary = "List the messages in a state, or find them by correlation id or ordering key")
    Page<Waybill> listMessages(
            @Parameter(description = "scheduled, pending, parked, or confirmed and kept", example = "parked")
                    @RequestParam(required = false)
                    @Nullable
                    String state,
            @RequestParam(required = false) @Nullable String correlationId,
            @Parameter(description = "Lists this key's unfinished messages, in order")
                    @RequestParam(required = false)
                    @Nullable
                    String orderingKey,
            @Parameter(description = "Lists the ordering key's finished messages", schema = @Schema(type = "boolean"))
                    @RequestParam(required = false)
                    @Nullable
                    String finished,
            @ParameterObject FilterParameters filters,
            @ParameterObject PageParameters paging) {
        if (finished != null && orderingKey == null) {
            throw Refusal.invalid("finished goes only with orderingKey");
        }
        return find(state, correlationId, orderingKey, TextValues.isTrue("finished", finished), filters, paging)
                .map(waits.explainer(Callers.scope()));
    }

    private Page<Waybill> find(
            @Nullable String state,
            @Nullable String correlationId,
            @Nullable String orderingKey,
            boolean finished,
            FilterParameters filters,
            PageParameters paging) {
        if (orderingKey != null) {
            if (correlationId != null) {
                throw Refusal.invalid("give at most one of correlationId and orderingKey");
            }
            return waybills.withOrderingKey(
                    OrderingKey.check(orderingKey),
                    finished,
                    anyState(state),
                    filters.selection(),
                    paging.cursor(),
                    paging.size());
        }
        if (state == null && correlationId == null && filters.id() != null) {
            return waybills.withId(filters.id(), filters.selection());
        }
        if (correlationId != null) {
            return waybills.correlated(
                    correlationId, anyState(state), filters.selection(), paging.cursor(), paging.size());
        }
        if (state == null) {
            throw Refusal.invalid(
                    "give state (scheduled, pending, parked or confirmed), correlationId, orderingKey or id");
        }
        return waybills.inState(
                TextValues.choice("state", state, Unsent.Listed.class),
                filters.selection(),
                paging.cursor(),
                paging.size());
    }

    @GetMapping("/{id}/properties")
    @Operation(summary = "Get a message's properties and headers, while the outbox holds it")
    MessageContents getMessageProperties(@PathVariable String id) {
        return MessageContents.of(stored(id));
    }

    @GetMapping(path = "/{id}/payload")
    @Operation(summary = "Download a message's body, while the outbox holds it")
    @DownloadRouteDocs
    ResponseEntity<byte[]> getMessagePayload(@PathVariable String id) {
        return MessageContents.download(id, stored(id));
    }

    @GetMapping("/{id}/editable")
    @Operation(summary = "Get what can be edited in a parked message")
    Editable getEditableMessage(@PathVariable String id) {
        Message message = stored(id);
        return Editable.of(message, !message.exchange().isEmpty(), reader.limits);
    }

    @PostMapping("/{id}/differences")
    @Operation(summary = "Get how a mended copy would differ from a parked message, and send nothing")
    @MendDocs
    List<Difference> compareMendedMessage(@PathVariable String id, HttpServletRequest request) {
        return reader.mending(request, true).differencesFrom(stored(id));
    }

    @PostMapping("/{id}/replay")
    @ResponseStatus(HttpStatus.ACCEPTED)
    @Operation(summary = "Send a parked message again, with a fresh budget; or a mended copy of it")
    @MendDocs
    Waybill replayMessage(@PathVariable String id, HttpServletRequest request) {
        requireInScope(id);
        Mending mending = reader.mending(request, true);
        if (!mending.isEmpty()) {
            String copy = mended.ofParked(id, mending, reader.operator());
            AuditLog.record("mended message", "%s as %s, in %s".formatted(id, copy, mending));
            return getMessage(copy);
        }
        Refusal.await(outbox.replay(id, ""));
        AuditLog.record("replayed message", id);
        return getMessage(id);
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    @Operation(summary = "Discard a parked or scheduled message")
    void discardMessage(@PathVariable String id) {
        requireInScope(id);
        Refusal.await(outbox.discard(id, ""));
        AuditLog.record("discarded message", id);
    }

    private static @Nullable String anyState(@Nullable String state) {
        return state == null
                ? null
                : TextValues.choice("state", state, State.class).name().toLowerCase(Locale.ROOT);
    }

    private void requireInScope(String id) {
        Refusal.await(waybills.get(id, Callers.scope()));
    }

    private Message stored(String id) {
        requireInScope(id);
        return outbox.message(id)
                .orElseThrow(() -> new Refusal(
                        Refusal.Reason.NOT_FOUND,
                        "message %s is %s, so the outbox no longer holds its bytes; a dead letter has its own, and waybill.payload-retention keeps those of confirmed ones"
                                .formatted(id, getMessage(id).state())));
    }
}
