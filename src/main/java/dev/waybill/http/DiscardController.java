package dev.waybill.http;

import dev.waybill.http.ReplayController.NewReplay;
import dev.waybill.http.access.Callers;
import dev.waybill.message.Page;
import dev.waybill.message.Refusal;
import dev.waybill.message.Selection;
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
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** Starts, shows and cancels bulk discards. */
@RestController
@RequestMapping("/api/discards")
@Tag(name = "Discards")
class DiscardController {

    /** A bulk discard and its progress, with the fields of a {@link Replay}. */
    record Discard(
            @Nullable String id,
            String state,
            ReplaySource source,
            Selection filters,
            long perSecond,
            Instant startedAt,
            long matched,
            long discarded,
            long failed,
            @Nullable Long uncollected,
            @Nullable Instant endedAt,
            @Nullable String waitingFor) {
        static Discard of(Replay job) {
            return new Discard(
                    job.id(),
                    job.state(),
                    job.source(),
                    job.filters(),
                    job.perSecond(),
                    job.startedAt(),
                    job.matched(),
                    job.replayed(),
                    job.failed(),
                    job.uncollected(),
                    job.endedAt(),
                    job.waitingFor());
        }
    }

    private final BulkJobs jobs;

    DiscardController(BulkJobs jobs) {
        this.jobs = jobs;
    }

    @PostMapping
    @Operation(summary = "Discard all parked messages or dead letters that match")
    @io.swagger.v3.oas.annotations.parameters.RequestBody(
            required = true,
            content =
                    @Content(
                            mediaType = "application/json",
                            schema = @Schema(implementation = NewDiscard.class),
                            examples =
                                    @ExampleObject(
                                            "{\"source\": \"dead-letters\", \"type\": \"ping\", \"dryRun\": true}")))
    @ApiResponse(responseCode = "202", description = "Started")
    @ApiResponse(responseCode = "200", description = "Counted, for a dry run")
    ResponseEntity<Discard> startDiscard(@RequestBody NewDiscard body) {
        if (body.onlyCounts()) {
            return ResponseEntity.ok(Discard.of(jobs.dryRun(body.wanted())));
        }
        Replay job = jobs.start(body.wanted());
        AuditLog.record(
                "started discard",
                "%s of %d %s: %s"
                        .formatted(
                                job.id(),
                                job.matched(),
                                job.source().label(),
                                job.filters().withoutErrorTexts()));
        return ResponseEntity.accepted()
                .header(HttpHeaders.LOCATION, PrefixedLinks.to("/api/discards/" + job.id()))
                .body(Discard.of(job));
    }

    @GetMapping
    @Operation(summary = "List bulk discards")
    Page<Discard> listDiscards(
            @RequestParam(required = false) @Nullable String since,
            @RequestParam(required = false) @Nullable String until,
            @ParameterObject PageParameters paging) {
        return jobs.list(BulkAction.DISCARD, FilterParameters.between(since, until), paging.cursor(), paging.size())
                .map(Discard::of);
    }

    @GetMapping("/{id}")
    @Operation(summary = "Get a bulk discard's progress")
    Discard getDiscard(@PathVariable String id) {
        return Discard.of(jobs.get(BulkAction.DISCARD, id, Callers.scope()));
    }

    @DeleteMapping("/{id}")
    @Operation(summary = "Cancel a bulk discard")
    Discard cancelDiscard(@PathVariable String id) {
        Replay job = jobs.cancel(BulkAction.DISCARD, id, Callers.scope());
        AuditLog.record("cancelled discard", id);
        return Discard.of(job);
    }

    /** A request for a bulk discard. Every field is read as text, as in {@link NewReplay}. */
    record NewDiscard(
            @Schema(
                    requiredMode = Schema.RequiredMode.REQUIRED,
                    allowableValues = {"parked", "dead-letters"})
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

            @Schema(type = "boolean", defaultValue = "false", description = "Required where there is no filter")
            @Nullable
            String all,

            @Schema(type = "integer", format = "int32", defaultValue = "200") @Nullable
            String perSecond,

            @Schema(type = "boolean", defaultValue = "false") @Nullable
            String dryRun)
            implements Filters {
        NewDiscard {
            // An empty error is a part of every error, as from a variable that was not set.
            error = StringUtils.hasText(error) ? error : null;
        }

        BulkJobs.Wanted wanted() {
            ReplaySource chosen = TextValues.choice("source", source, ReplaySource.class);
            Selection selection = selection();
            if (!TextValues.isTrue("all", all) && selection.equals(Selection.ALL.within(selection.scope()))) {
                throw Refusal.invalid("no filter is given; to discard every one, set \"all\": true");
            }
            return new BulkJobs.Wanted(BulkAction.DISCARD, chosen, selection, NewReplay.rate(perSecond), null);
        }

        boolean onlyCounts() {
            return TextValues.isTrue("dryRun", dryRun);
        }
    }
}
