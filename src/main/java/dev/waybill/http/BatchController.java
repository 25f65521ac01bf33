package dev.waybill.http;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.waybill.http.PublishRouteDocs.NewMessage;
import dev.waybill.http.events.EventDrafts;
import dev.waybill.message.Refusal;
import dev.waybill.message.Submission;
import dev.waybill.outbox.Outbox;
import dev.waybill.outbox.Outbox.Acceptance;
import io.swagger.v3.oas.annotations.Hidden;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.ExampleObject;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Takes many messages in one request. Each has its own result, and one that is refused holds back only later ones with its ordering key. */
@RestController
@Tag(name = "Publish")
class BatchController {

    record BatchResults(long accepted, long rejected, List<BatchResult> results) {}

    /** What a request with this message alone would have been answered. */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record BatchResult(
            int status, @Nullable String id, @Nullable String detail) {

        static BatchResult of(ProblemDetail problem, @Nullable String id) {
            return new BatchResult(problem.getStatus(), id, problem.getDetail());
        }
    }

    private final BatchReader reader;
    private final Outbox outbox;

    BatchController(BatchReader reader, Outbox outbox) {

        this.reader = reader;
        this.outbox = outbox;
    }

    @PostMapping("/api/batches")
    @Operation(summary = "Publish many messages")
    @RequestBody(
            required = true,
            content = {
                @Content(
                        mediaType = "application/json",
                        array = @ArraySchema(schema = @Schema(implementation = NewMessage.class)),
                        examples = @ExampleObject("[" + NewMessage.EXAMPLE + "]")),
                @Content(
                        mediaType = "application/x-ndjson",
                        schema = @Schema(type = "string"),
                        examples = @ExampleObject(NewMessage.EXAMPLE + "\n" + NewMessage.EXAMPLE))
            })
    @ApiResponse(responseCode = "200", description = "All are stored")
    @ApiResponse(responseCode = "207", description = "Some are not stored; see each result")
    ResponseEntity<BatchResults> publishBatch(HttpServletRequest request) throws IOException {
        refuseOneId(request.getHeader(PublishRouteDocs.IDEMPOTENCY_KEY), "Idempotency-Key");
        try (InputStream body = RequestBodies.open(request, MediaType.APPLICATION_JSON, MediaType.APPLICATION_NDJSON)) {
            return answer(store(
                    RequestBodies.typeOf(request).equalsTypeAndSubtype(MediaType.APPLICATION_NDJSON)
                            ? reader.lines(body)
                            : reader.array(body)));
        }
    }

    /** Each event becomes a message in structured mode. The OpenAPI document has this as a part of the raw route. */
    @PostMapping(path = RawPublishController.PATH, consumes = EventDrafts.BATCH, params = "!routingKey")
    @Hidden
    ResponseEntity<BatchResults> publishEvents(
            @PathVariable String exchange, RawPublishController.RawQuery query, HttpServletRequest request)
            throws IOException {
        refuseOneId(request.getHeader(PublishRouteDocs.IDEMPOTENCY_KEY), "Idempotency-Key");
        refuseOneId(query.id(), "id");
        try (InputStream body = RequestBodies.open(request, MediaType.valueOf(EventDrafts.BATCH))) {
            return answer(store(reader.events(body, () -> query.draftFor(exchange))));
        }
    }

    private static void refuseOneId(@Nullable String id, String name) {
        if (id != null) {
            throw Refusal.invalid(name + " names one message; in a batch, give each its own id");
        }
    }

    private static ResponseEntity<BatchResults> answer(List<BatchResult> results) {
        long rejected =
                results.stream().filter(result -> result.status() >= 400).count();
        var answer = ResponseEntity.status(rejected == 0 ? HttpStatus.OK : HttpStatus.MULTI_STATUS)
                .contentType(MediaType.APPLICATION_JSON);
        if (results.stream().anyMatch(result -> ProblemAnswers.isWorthRetrying(result.status()))) {
            answer.header(HttpHeaders.RETRY_AFTER, ProblemAnswers.RETRY_AFTER_SECONDS);
        }
        return answer.body(new BatchResults(results.size() - rejected, rejected, results));
    }

    private List<BatchResult> store(List<BatchReader.Entry> entries) {
        List<Submission> valid = entries.stream()
                .map(BatchReader.Entry::submission)
                .filter(Objects::nonNull)
                .toList();
        Iterator<CompletableFuture<Acceptance>> acceptances =
                outbox.accept(valid).iterator();
        List<BatchResult> results = new ArrayList<>();
        for (BatchReader.Entry entry : entries) {
            Submission submission = entry.submission();
            results.add(
                    submission == null
                            ? BatchResult.of(ProblemAnswers.of(requireNonNull(entry.refusal())), null)
                            : resultOf(submission.id(), acceptances.next()));
        }
        return results;
    }

    private static BatchResult resultOf(String id, CompletableFuture<Acceptance> acceptance) {
        try {
            return new BatchResult(Refusal.await(acceptance) instanceof Acceptance.Known ? 200 : 202, id, null);
        } catch (Refusal refusal) {
            return BatchResult.of(ProblemAnswers.of(refusal, id), id);
        }
    }
}
