package dev.waybill.http;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.http.access.Callers;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.TextValues;
import dev.waybill.operations.BulkJobs;
import dev.waybill.operations.BulkJobs.BulkAction;
import dev.waybill.operations.BulkJobs.ReplaySource;
import dev.waybill.operations.Replay;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Starts, shows and cancels bulk replays. */
@RestController
@RequestMapping("/api/replays")
@Tag(name = "Replays")
class ReplayController {

    private final BulkJobs jobs;

    ReplayController(BulkJobs jobs) {
        this.jobs = jobs;
    }

    @PostMapping
    @Operation(summary = "Replay all parked messages, dead letters or kept confirmed messages that match")
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = "application/json",
                            schema = @Schema(implementation = NewReplay.class),
                            examples = @ExampleObject("{\"source\": \"dead-letters\", \"dryRun\": true}")))
    @ApiResponse(responseCode = "202", description = "Started")
    @ApiResponse(responseCode = "200", description = "Counted, for a dry run")
    ResponseEntity<Replay> startReplay(@RequestBody NewReplay body) {
        if (body.onlyCounts()) {
            return ResponseEntity.ok(jobs.dryRun(body.wanted()));
        }
        Replay replay = jobs.start(body.wanted());
        AuditLog.record(
                "started replay",
                "%s of %d %s%s: %s"
                        .formatted(
                                replay.id(),
                                replay.matched(),
                                replay.source().label(),
                                replay.toQueue() == null ? "" : " to " + replay.toQueue(),
                                replay.filters().withoutErrorTexts()));
        return ResponseEntity.accepted()
                .header(HttpHeaders.LOCATION, PrefixedLinks.to("/api/replays/" + replay.id()))
                .body(replay);
    }

    @GetMapping
    @Operation(summary = "List bulk replays")
    Page<Replay> listReplays(
            @RequestParam(required = false) @Nullable String since,
            @RequestParam(required = false) @Nullable String until,
            @ParameterObject PageParameters paging) {
        return jobs.list(BulkAction.REPLAY, FilterParameters.between(since, until), paging.cursor(), paging.size());
    }

    @GetMapping("/{id}")
    @Operation(summary = "Get a bulk replay's progress")
    Replay getReplay(@PathVariable String id) {
        return jobs.get(BulkAction.REPLAY, id, Callers.scope());
    }

    @DeleteMapping("/{id}")
    @Operation(summary = "Cancel a bulk replay")
    Replay cancelReplay(@PathVariable String id) {
        Replay replay = jobs.cancel(BulkAction.REPLAY, id, Callers.scope());
        AuditLog.record("cancelled replay", id);
        return replay;
    }

    /** A request for a bulk replay. Every field is read as text, so that a wrong value is refused in the API's own words. */
    record NewReplay(
            @Schema(
                    requiredMode = Schema.RequiredMode.REQUIRED,
                    allowableValues = {"parked", "dead-letters", "confirmed"})
            @Nullable
            String source,

            @Nullable String queue,
            @Nullable String routingKey,
            @Nullable String id,
            @Nullable String error,
            @Nullable String cause,
            @Nullable String since,
            @Nullable String until,
            @Nullable String type,
            @Nullable String exchange,
            @Nullable String header,
            @Nullable String code,
            @Nullable String afterReplay,

            @Schema(description = "Required for the source confirmed") @Nullable
            String toQueue,

            @Schema(type = "boolean", defaultValue = "false", description = "Allows a transactional toQueue") @Nullable
            String repeatEffects,

            @Schema(
                    type = "boolean",
                    defaultValue = "false",
                    description = "Also sends what the bindings of toQueue do not match")
            @Nullable
            String ignoreBindings,

            @Schema(type = "boolean", defaultValue = "false", description = "Also sends what toQueue has yet to finish")
            @Nullable
            String includeUnfinished,

            @Schema(description = "The startedAt of a dry run, so that nothing is sent that toQueue has finished since")
            @Nullable
            String countedAt,

            @Schema(type = "integer", format = "int32", defaultValue = "200") @Nullable
            String perSecond,

            @Schema(type = "boolean", defaultValue = "false") @Nullable
            String dryRun)
            implements Filters {

        BulkJobs.Wanted wanted() {
            return new BulkJobs.Wanted(
                    BulkAction.REPLAY,
                    TextValues.choice("source", source, ReplaySource.class),
                    selection(),
                    rate(perSecond),
                    target());
        }

        private BulkJobs.@Nullable Target target() {
            boolean repeats = TextValues.isTrue("repeatEffects", repeatEffects);
            boolean anyRoute = TextValues.isTrue("ignoreBindings", ignoreBindings);
            boolean anyState = TextValues.isTrue("includeUnfinished", includeUnfinished);
            if (toQueue == null && (repeats || anyRoute || anyState || countedAt != null)) {
                throw Refusal.invalid(
                        "toQueue is missing; repeatEffects, ignoreBindings, includeUnfinished and countedAt go only with it");
            }
            return toQueue == null
                    ? null
                    : new BulkJobs.Target(
                            toQueue,
                            repeats,
                            anyRoute,
                            anyState,
                            countedAt == null ? null : TextValues.time("countedAt", countedAt));
        }

        boolean onlyCounts() {
            return TextValues.isTrue("dryRun", dryRun);
        }

        static int rate(@Nullable String perSecond) {
            return TextValues.number("perSecond", requireNonNullElse(perSecond, "200"), 1, 100_000);
        }
    }
}
