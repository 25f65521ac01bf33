package dev.waybill.http.arrival;

import dev.waybill.http.arrival.ArrivalBudget.BodyBuffer;
import dev.waybill.message.Limits;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.Supplier;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.filter.OncePerRequestFilter;

/** Reads a body on the request's thread, within the same limits. In an application, the web server is not Waybill's to change. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class BlockingBodyFilter extends OncePerRequestFilter {

    private final ArrivalBudget budget;
    private final Duration requestTime;

    BlockingBodyFilter(Limits limits) {
        this.requestTime = limits.requestTime();
        this.budget = new ArrivalBudget(limits, -1);
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        // Asked for at once, or the server would read a raw message with a form's content type as parameters.
        InputStream arriving = request.getInputStream();
        try (BodyBuffer buffer = new BodyBuffer(budget, request.getContentLengthLong())) {
            Supplier<InputStream> once = SingletonSupplier.of(() -> {
                budget.checkAnnounced(request.getContentLengthLong());
                fill(buffer, arriving);
                return buffer;
            });
            request.setAttribute(ArrivingBody.ATTRIBUTE, (ArrivingBody) once::get);
            chain.doFilter(request, response);
        }
    }

    private void fill(BodyBuffer buffer, InputStream arriving) {
        long deadline = System.nanoTime() + requestTime.toNanos();
        byte[] block = new byte[8192];
        try {
            for (int count = arriving.read(block); count >= 0; count = arriving.read(block)) {
                if (System.nanoTime() - deadline > 0) {
                    throw budget.tooSlow();
                }
                buffer.append(ByteBuffer.wrap(block, 0, count));
            }
        } catch (IOException e) {
            throw ArrivalBudget.cutOff();
        }
    }
}
