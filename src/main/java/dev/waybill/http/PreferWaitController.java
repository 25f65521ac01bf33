package dev.waybill.http;

import static java.util.Objects.requireNonNull;

import dev.waybill.http.access.Callers;
import dev.waybill.http.arrival.ArrivingBody;
import dev.waybill.message.Submission;
import dev.waybill.outbox.Outbox;
import dev.waybill.outbox.Outbox.Acceptance;
import dev.waybill.tracking.FirstVerdicts;
import dev.waybill.tracking.Waybill;
import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springdoc.core.annotations.ParameterObject;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * The two routes that publish one message, for a request with a {@code Prefer} header. Under {@code wait=N} the answer is
 * held until the first verdict, on no thread. That costs a second dispatch, which other requests are spared.
 */
@RestController
@Hidden
class PreferWaitController {
    private static final Pattern WAIT = Pattern.compile("(?i)(?:^|[,;])\\s*wait\\s*=\\s*\"?(\\d{1,9})");
    private static final int LONGEST_WAIT_SECONDS = 30;

    private final PublishController json;
    private final RawPublishController raw;
    private final FirstVerdicts verdicts;

    PreferWaitController(PublishController json, RawPublishController raw, FirstVerdicts verdicts) {
        this.json = json;
        this.raw = raw;
        this.verdicts = verdicts;
    }

    @PostMapping(path = "/api/messages", headers = "Prefer")
    CompletableFuture<ResponseEntity<Waybill>> publish(Submission message, HttpServletRequest request)
            throws IOException {
        return publishAndHold(message, request);
    }

    @PostMapping(path = RawPublishController.PATH, headers = "Prefer")
    CompletableFuture<ResponseEntity<Waybill>> publishRaw(
            @PathVariable String exchange,
            @ParameterObject RawPublishController.RawQuery query,
            HttpServletRequest request)
            throws IOException {
        return publishAndHold(raw.read(exchange, query, request), request);
    }

    private CompletableFuture<ResponseEntity<Waybill>> publishAndHold(Submission message, HttpServletRequest request)
            throws IOException {
        Outbox.Acceptance acceptance = json.accept(message);
        // Redis has it, so its room is free for others during the wait.
        ArrivingBody.of(request).close();
        ResponseEntity<Waybill> first = PublishController.answer(acceptance, json.waybillOf(message, acceptance));
        Matcher wait = WAIT.matcher(String.join(",", Collections.list(request.getHeaders("Prefer"))));
        if (!wait.find()) {
            return CompletableFuture.completedFuture(first);
        }
        Duration limit = Duration.ofSeconds(Math.min(Integer.parseInt(wait.group(1)), LONGEST_WAIT_SECONDS));
        CompletableFuture<?> settled =
                acceptance instanceof Acceptance.Stored stored ? stored.settled() : new CompletableFuture<>();

        return verdicts.await(requireNonNull(first.getBody()), settled, limit, Callers.scope())
                .thenApply(latest -> new ResponseEntity<>(
                        latest,
                        first.getHeaders(),
                        acceptance instanceof Acceptance.Stored
                                        && latest.state().equals("confirmed")
                                ? HttpStatus.CREATED
                                : first.getStatusCode()));
    }
}
