package dev.waybill.http;

import dev.waybill.http.access.Callers;
import dev.waybill.message.Refusal;
import dev.waybill.message.Submission;
import dev.waybill.outbox.Outbox;
import dev.waybill.tracking.Waybill;
import dev.waybill.tracking.Waybills;
import io.swagger.v3.oas.annotations.Parameter;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Takes one message: validate, store, answer. No 2xx leaves here before Redis has the message. */
@RestController
@Tag(name = "Publish")
class PublishController {

    private final Outbox outbox;
    private final Waybills waybills;

    PublishController(Outbox outbox, Waybills waybills) {
        this.outbox = outbox;
        this.waybills = waybills;
    }

    /** {@link MessageReader} makes the argument of the JSON body, and answers 400 to all that the broker would refuse. */
    @PostMapping("/api/messages")
    @PublishRouteDocs
    @PublishRouteDocs.JsonMessage
    ResponseEntity<Waybill> publish(@Parameter(hidden = true) Submission message) {
        Outbox.Acceptance acceptance = accept(message);
        return answer(acceptance, waybillOf(message, acceptance));
    }

    /** Waits for Redis, and not for the broker. Throws for a 429 if the outbox is full, and for a 503 if Redis does not answer. */
    Outbox.Acceptance accept(Submission message) {
        try {
            return Refusal.await(outbox.accept(List.of(message)).get(0));
        } catch (Refusal refusal) {
            throw ProblemAnswers.notStored(refusal, message.id());
        }
    }

    /** That of a new message needs no read. */
    Waybill waybillOf(Submission message, Outbox.Acceptance acceptance) {
        try {
            return acceptance instanceof Outbox.Acceptance.Stored stored
                    ? Waybill.of(message, stored)
                    : Refusal.await(waybills.get(message.id(), Callers.scope()));
        } catch (Refusal refusal) {
            throw ProblemAnswers.notStored(refusal, message.id());
        }
    }

    /** 202 for a new message, and 200 for an id that was stored before with the same content. */
    static ResponseEntity<Waybill> answer(Outbox.Acceptance acceptance, Waybill waybill) {
        return ResponseEntity.status(
                        acceptance instanceof Outbox.Acceptance.Known ? HttpStatus.OK : HttpStatus.ACCEPTED)
                .header(HttpHeaders.LOCATION, PrefixedLinks.to("/api/messages/" + waybill.id()))
                // Set here, or an odd Accept header would turn a stored message's answer into a 406.
                .contentType(MediaType.APPLICATION_JSON)
                .body(waybill);
    }
}
