package dev.waybill.http.arrival;

import static java.util.Objects.requireNonNull;

import dev.waybill.message.Refusal;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.InputStream;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;

/** The body of one request, as a route sees it: whole, and within the limits. */
public interface ArrivingBody {

    String ATTRIBUTE = ArrivingBody.class.getName();

    /**
     * Gives the whole body, or throws its {@link Refusal}. If some of it is still on its way, this may end the route's call,
     * and the route is called again later, so <b>a route must change nothing before it calls this</b>.
     */
    static InputStream of(ServletRequest request) {
        return ((ArrivingBody) requireNonNull(request.getAttribute(ATTRIBUTE))).open();
    }

    InputStream open();

    /** Ends the call of a route whose body has not arrived yet. The route is called again when it has. */
    final class BodyPending extends RuntimeException {

        private static final long serialVersionUID = 1L;

        BodyPending() {
            super(null, null, false, false);
        }

        @ControllerAdvice
        static class Advice {

            /** Taking the response as a parameter tells Spring to write nothing to it. */
            @ExceptionHandler(BodyPending.class)
            void leaveUnanswered(HttpServletResponse response) {}
        }
    }
}
