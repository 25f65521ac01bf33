package dev.waybill.http;

import static java.util.Objects.requireNonNull;

import dev.waybill.config.Trouble;
import dev.waybill.config.Troubles;
import dev.waybill.message.Refusal;
import dev.waybill.message.Text;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.ErrorResponseException;
import org.springframework.web.HttpMediaTypeNotSupportedException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;
import org.springframework.web.servlet.resource.NoResourceFoundException;

/** Answers every error with an RFC 9457 problem document. */
@RestControllerAdvice
class ProblemAnswers extends ResponseEntityExceptionHandler {

    static final String RETRY_AFTER_SECONDS = "1";

    private final Troubles troubles;

    ProblemAnswers(Troubles troubles) {
        this.troubles = troubles;
    }

    static ProblemDetail of(Refusal refusal) {
        HttpStatus status = switch (refusal.reason()) {
            case INVALID -> HttpStatus.BAD_REQUEST;
            case TOO_LARGE -> HttpStatus.CONTENT_TOO_LARGE;
            case UNSUPPORTED_TYPE -> HttpStatus.UNSUPPORTED_MEDIA_TYPE;
            case NOT_FOUND -> HttpStatus.NOT_FOUND;
            case WRONG_STATE, NOT_TAKEN -> HttpStatus.CONFLICT;
            case OTHER_CONTENT -> HttpStatus.UNPROCESSABLE_CONTENT;
            case FORBIDDEN -> HttpStatus.FORBIDDEN;
            case FULL, KEY_FULL -> HttpStatus.TOO_MANY_REQUESTS;
            case UNAVAILABLE -> HttpStatus.SERVICE_UNAVAILABLE;
        };
        return ProblemDetail.forStatusAndDetail(status, refusal.detail());
    }

    /** For a valid message that the outbox did not take, or may have taken without saying so. */
    static ProblemDetail of(Refusal refusal, String id) {
        // Not found: the id was known, and expired before its waybill was read.
        boolean unsure = refusal.reason() == Refusal.Reason.UNAVAILABLE || refusal.reason() == Refusal.Reason.NOT_FOUND;
        ProblemDetail problem = of(
                unsure
                        ? new Refusal(
                                Refusal.Reason.UNAVAILABLE,
                                refusal.detail() + "; the message may be stored, so retry with the id " + id)
                        : refusal);
        problem.setProperty("id", id);
        return problem;
    }

    /** For a controller to throw. */
    static ErrorResponseException notStored(Refusal refusal, String id) {
        ResponseEntity<ProblemDetail> answer = answer(of(refusal, id));
        ErrorResponseException problem =
                new ErrorResponseException(answer.getStatusCode(), requireNonNull(answer.getBody()), null);
        problem.getHeaders().putAll(answer.getHeaders());
        return problem;
    }

    static ResponseEntity<ProblemDetail> answer(ProblemDetail problem) {
        var answer = ResponseEntity.status(problem.getStatus()).contentType(MediaType.APPLICATION_PROBLEM_JSON);
        if (isWorthRetrying(problem.getStatus())) {
            answer.header(HttpHeaders.RETRY_AFTER, RETRY_AFTER_SECONDS);
        }
        return answer.body(problem);
    }

    static boolean isWorthRetrying(int status) {
        return status == 429 || status == 503;
    }

    @ExceptionHandler
    ResponseEntity<ProblemDetail> refused(Refusal refusal) {
        if (refusal.reason() == Refusal.Reason.FULL) {
            troubles.note(Trouble.Level.STUCK
                    .of(
                            Trouble.Subject.PENDING,
                            "refused requests",
                            "Some requests get 429: " + refusal.detail(),
                            "If that lasts, add an instance or raise the limit")
                    .forEveryone());
        }
        return answer(of(refusal));
    }

    /** Reading the request is the only I/O that a controller does by itself. */
    @ExceptionHandler(IOException.class)
    static ResponseEntity<ProblemDetail> unreadable(Exception cause) {
        return answer(
                of(Refusal.invalid("the request cannot be read: " + Text.oneLine(String.valueOf(cause.getMessage())))));
    }

    @Override
    protected @Nullable ResponseEntity<Object> handleHttpMessageNotReadable(
            HttpMessageNotReadableException e, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        return handleExceptionInternal(e, of(JsonBodies.refusal(e.getCause())), headers, status, request);
    }

    @Override
    protected @Nullable ResponseEntity<Object> handleHttpMediaTypeNotSupported(
            HttpMediaTypeNotSupportedException e, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        Refusal refusal =
                RequestBodies.wrongType(request.getHeader(HttpHeaders.CONTENT_TYPE), MediaType.APPLICATION_JSON);
        return handleExceptionInternal(e, of(refusal), headers, status, request);
    }

    @Override
    protected @Nullable ResponseEntity<Object> handleNoResourceFoundException(
            NoResourceFoundException e, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        ProblemDetail problem = ProblemDetail.forStatusAndDetail(
                status, "there is no such route; " + PrefixedLinks.to("/swagger-ui.html") + " lists them");
        return handleExceptionInternal(e, problem, headers, status, request);
    }
}
