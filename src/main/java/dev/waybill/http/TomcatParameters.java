package dev.waybill.http;

import org.apache.tomcat.util.http.InvalidParameterException;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** What the API needs of Tomcat's reading of parameters. An application may have another server. */
@RestControllerAdvice
@ConditionalOnClass(name = "org.springframework.boot.tomcat.TomcatConnectorCustomizer")
class TomcatParameters {

    /** Or Tomcat would read a raw message with a form's content type as parameters. */
    @Bean
    static TomcatConnectorCustomizer parametersFromTheQueryOnly() {
        return connector -> connector.setParseBodyMethods("");
    }

    /** Leaves an encoded slash or backslash to the access rules, which allow one in a queue's name and nowhere else. */
    @Bean
    static TomcatConnectorCustomizer encodedSlashesStayEncoded() {
        return connector -> {
            connector.setEncodedSolidusHandling("passthrough");
            connector.setEncodedReverseSolidusHandling("passthrough");
        };
    }

    @ExceptionHandler
    ResponseEntity<ProblemDetail> unreadable(InvalidParameterException cause) {
        return ProblemAnswers.unreadable(cause);
    }
}
