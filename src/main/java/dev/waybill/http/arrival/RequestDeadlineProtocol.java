package dev.waybill.http.arrival;

import java.io.IOException;
import java.time.Duration;
import org.apache.coyote.Processor;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.coyote.http11.Http11Processor;
import org.apache.tomcat.util.net.AbstractEndpoint.Handler.SocketState;
import org.apache.tomcat.util.net.SocketWrapperBase;

/**
 * Tomcat's HTTP, but it closes a connection whose request headers take too long. Tomcat's own timeout starts again with
 * each byte, so a caller could keep a connection for days. Public only because Tomcat creates it by name.
 */
public final class RequestDeadlineProtocol extends Http11NioProtocol {

    private volatile Duration allowed = Duration.ofHours(1);

    void allow(Duration time) {
        allowed = time;
    }

    @Override
    protected Processor createProcessor() {
        return new Http11Processor(this, getAdapter()) {
            /** Tomcat calls this each time that more of the headers has come. */
            @Override
            public SocketState service(SocketWrapperBase<?> socket) throws IOException {
                long firstByteAt = getRequest().getStartTimeNanos();
                if (firstByteAt != -1 && System.nanoTime() - firstByteAt > allowed.toNanos()) {
                    return SocketState.CLOSED;
                }
                SocketState state = super.service(socket);
                if (isAsync()) {
                    // Let the wait for the body end first, with an answer. This timeout gives none, and counts as a
                    // 500.
                    socket.setReadTimeout(allowed.toMillis() + getConnectionTimeout());
                }
                return state;
            }
        };
    }
}
