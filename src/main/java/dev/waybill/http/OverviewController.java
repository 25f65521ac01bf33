package dev.waybill.http;

import dev.waybill.http.access.Callers;
import dev.waybill.message.Page;
import dev.waybill.message.TextValues;
import dev.waybill.operations.BulkJobs.ReplaySource;
import dev.waybill.operations.FailedMessages;
import dev.waybill.operations.Overviews;
import dev.waybill.operations.Overviews.Overview;
import dev.waybill.operations.Rates;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The summaries behind the console's first pages. */
@RestController
@RequestMapping("/api")
@Tag(name = "Overview")
class OverviewController {

    private final Overviews overviews;
    private final Rates rates;
    private final FailedMessages failed;

    OverviewController(Overviews overviews, Rates rates, FailedMessages failed) {
        this.overviews = overviews;
        this.rates = rates;
        this.failed = failed;
    }

    @GetMapping("/overview")
    @Operation(summary = "Get what is wrong, and how many messages are at each step")
    Overview getOverview() {
        return overviews.get(Callers.scope());
    }

    /** What is wrong, worst first. */
    record Findings(List<Overview.Finding> findings) {}

    @GetMapping("/findings")
    @Operation(summary = "Get what is wrong within the token's limits")
    Findings getFindings() {
        return new Findings(overviews.findings(Callers.scope()));
    }

    @GetMapping("/rates")
    @Operation(summary = "Get the counts of the last hour, in steps of ten seconds")
    Rates.LastHour getRates() {
        return rates.lastHour();
    }

    @GetMapping("/failures")
    @Operation(summary = "Count parked messages or dead letters by queue and cause")
    Page<FailedMessages.Group> countFailures(
            @Parameter(required = true, example = "dead-letters") @RequestParam(required = false) @Nullable
                    String source,
            @ParameterObject FilterParameters filters,
            @RequestParam(required = false) @Nullable String cursor) {
        return failed.groups(
                TextValues.choice("source", source, ReplaySource.class),
                filters.selection(),
                new PageParameters(cursor, null).cursor());
    }
}
