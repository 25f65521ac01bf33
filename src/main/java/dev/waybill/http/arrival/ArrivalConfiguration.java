package dev.waybill.http.arrival;

import dev.waybill.message.Limits;
import jakarta.servlet.ServletException;
import java.io.IOException;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ValveBase;
import org.springframework.boot.tomcat.TomcatProtocolHandlerCustomizer;
import org.springframework.boot.tomcat.autoconfigure.TomcatServerProperties;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Fits this package into Tomcat. */
@Configuration(proxyBeanMethods = false)
class ArrivalConfiguration {

    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> arrivalWithoutThreads(
            Limits limits, TomcatServerProperties tomcat) {
        ArrivalBudget budget =
                new ArrivalBudget(limits, tomcat.getMaxSwallowSize().toBytes());
        TomcatProtocolHandlerCustomizer<RequestDeadlineProtocol> deadline =
                protocol -> protocol.allow(limits.requestTime());
        return factory -> {
            factory.addEngineValves(new ArrivalValve(budget));
            factory.setProtocol(RequestDeadlineProtocol.class.getName());
            factory.addProtocolHandlerCustomizers(deadline);
        };
    }

    /**
     * Gives each request its {@link IncomingBody}, and tells it when the request has been answered. A servlet filter would
     * be too early for that: Tomcat writes an error page, such as that of a 401, after the filters have returned.
     */
    private static final class ArrivalValve extends ValveBase {

        private final ArrivalBudget budget;

        ArrivalValve(ArrivalBudget budget) {
            super(/* asyncSupported= */ true);
            this.budget = budget;
        }

        @Override
        public void invoke(Request request, Response response) throws IOException, ServletException {
            IncomingBody body = (IncomingBody) request.getAttribute(IncomingBody.ATTRIBUTE);
            if (body == null) {
                body = new IncomingBody(request, budget);
                request.setAttribute(IncomingBody.ATTRIBUTE, body);
            }
            getNext().invoke(request, response);
            if (!request.isAsync()) {
                body.discardRest();
            }
        }
    }
}
