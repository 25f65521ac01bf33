package dev.waybill.http.arrival;

import dev.waybill.http.arrival.ArrivalBudget.BodyBuffer;
import dev.waybill.http.arrival.ArrivingBody.BodyPending;
import dev.waybill.message.Refusal;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ReadListener;
import jakarta.servlet.RequestDispatcher;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.apache.catalina.connector.Request;
import org.apache.coyote.ActionCode;
import org.apache.tomcat.util.net.ApplicationBufferHandler;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * The body of one request. There are two reasons to wait for it, and neither holds a thread: a route needs it, or the
 * request has been answered and its caller is still sending. Tomcat makes one call at a time for a request, so nothing
 * here is locked.
 */
final class IncomingBody implements ArrivingBody {

    private final Request request;
    private final ArrivalBudget budget;
    private final BodyReceiver receiver;
    private final BodyBuffer buffer;

    private @Nullable Wait wait;
    private @Nullable Refusal refusal;
    private boolean opened;
    private boolean answered;
    private boolean closesByHeader;

    /** Nothing more is to be read from the connection: it is broken, or its caller is too slow or sends too much. */
    private boolean abandoned;

    private long discardedBytes;

    IncomingBody(Request request, ArrivalBudget budget) {
        this.request = request;
        this.budget = budget;
        this.receiver = new BodyReceiver(request.getCoyoteRequest());
        this.buffer = new BodyBuffer(budget, request.getContentLengthLong());
    }

    @Override
    public InputStream open() {
        if (!opened) {
            opened = true;
            budget.checkAnnounced(request.getContentLengthLong());
            if (!receive()) {
                if (startWaiting(budget.awaited)) {
                    throw new BodyPending();
                }
                refuse(new Refusal(
                        Refusal.Reason.FULL,
                        "too many requests are still arriving; nothing was stored, so retry later"));
            }
        }
        if (refusal != null) {
            throw refusal;
        }
        return buffer;
    }

    /**
     * Sends the answer, and takes what is left of the body. Closing the connection instead could reset it before the
     * caller has read the answer, and Tomcat would take the rest on a thread.
     */
    void discardRest() throws IOException {
        answered = true;
        buffer.close();
        // HTTP/2 ends the one stream, which needs no thread and leaves the answer whole.
        if (request.getCoyoteRequest().isFinished() || isHttp2()) {
            return;
        }
        request.getResponse().finishResponse();
        // Tomcat has no asynchronous requests outside the context path, and ends one at once that has thrown.
        boolean canWait =
                request.getContext() != null && request.getAttribute(RequestDispatcher.ERROR_EXCEPTION) == null;
        if (!abandoned && !receive()) {
            abandoned = !(canWait && startWaiting(budget.discarded));
        }
        if (abandoned) {
            closeConnection();
        }
    }

    /** Takes what has arrived, and says whether there is no more to wait for. */
    private boolean receive() {
        try {
            return receiver.readArrived(answered ? this::discard : buffer::append);
        } catch (Refusal noRoom) {
            refuse(noRoom);
        } catch (IOException e) {
            abandon(ArrivalBudget.cutOff());
        }
        return true;
    }

    private void discard(ByteBuffer bytes) {
        discardedBytes += bytes.remaining();
        if (discardedBytes > budget.mostDiscarded()) {
            abandoned = true;
            throw ArrivalBudget.cutOff();
        }
    }

    private boolean startWaiting(Semaphore places) {
        if (!places.tryAcquire()) {
            return false;
        }
        wait = new Wait(request.startAsync(), places);
        Events events = new Events();
        wait.async().setTimeout(budget.millisLeft(request.getCoyoteRequest().getStartTimeNanos()));
        wait.async().addListener(events);
        receiver.listen(events);
        return true;
    }

    private void stopWaiting(boolean callRoute) {
        Wait ended = wait;
        if (ended == null) {
            return;
        }
        wait = null;
        ended.places().release();
        if (callRoute) {
            if (refusal != null && !isHttp2()) {
                request.getResponse().setHeader(HttpHeaders.CONNECTION, "close");
                closesByHeader = true;
            }
            ended.async().dispatch();
            return;
        }
        if (abandoned) {
            closeConnection();
        }
        ended.async().complete();
    }

    private void refuse(Refusal why) {
        refusal = why;
        buffer.close();
    }

    private void abandon(Refusal why) {
        abandoned = true;
        refuse(why);
    }

    private boolean isHttp2() {
        return "HTTP/2.0".equals(request.getProtocol());
    }

    private void closeConnection() {
        // Closing it here as well would have Tomcat complete the request twice, and the metrics count it twice.
        if (closesByHeader) {
            return;
        }
        request.getCoyoteRequest().action(ActionCode.DISABLE_SWALLOW_INPUT, null);
        // Tomcat takes that for an error, and would add an error page to the answer.
        request.getResponse().setErrorReported();
    }

    private record Wait(AsyncContext async, Semaphore places) {}

    /** What Tomcat reports during a wait. */
    private final class Events implements ReadListener, AsyncListener {

        @Override
        public void onDataAvailable() {
            if (wait != null && receive()) {
                stopWaiting(!answered);
            }
        }

        @Override
        public void onAllDataRead() {
            onDataAvailable();
        }

        @Override
        public void onTimeout(AsyncEvent event) {
            abandon(budget.tooSlow());
            stopWaiting(!answered);
        }

        @Override
        public void onError(Throwable connectionLost) {
            if (wait != null) {
                abandon(ArrivalBudget.cutOff());
                stopWaiting(false);
            }
        }

        @Override
        public void onError(AsyncEvent event) {
            onError(event.getThrowable());
        }

        /** The last call, also for a request that Tomcat ends by itself. */
        @Override
        public void onComplete(AsyncEvent event) {
            buffer.close();
            if (wait != null) {
                wait.places().release();
                wait = null;
            }
        }

        @Override
        public void onStartAsync(AsyncEvent event) {
            // A later wait has a listener of its own.
        }
    }

    /**
     * Reads a body from Tomcat's connection, and never blocks. The servlet API's stream would not do: it cannot look at the
     * socket unless the request is asynchronous, and it is closed once the answer is sent.
     */
    private static final class BodyReceiver implements ApplicationBufferHandler {

        private final org.apache.coyote.Request request;
        private ByteBuffer received = ByteBuffer.allocate(0);

        BodyReceiver(org.apache.coyote.Request request) {
            this.request = request;
        }

        /** From now on, a read that finds nothing has the listener called when there is more. */
        void listen(ReadListener listener) {
            if (request.getReadListener() == null) {
                request.setReadListener(listener);
            }
        }

        /** Passes on what has arrived, and says whether the body has ended. */
        boolean readArrived(Consumer<ByteBuffer> sink) throws IOException {
            while (!request.isFinished() && hasArrived()) {
                int count = request.doRead(this);
                if (count > 0) {
                    sink.accept(received);
                } else if (count < 0 && !request.isFinished()) {
                    throw new IOException("the body ended early");
                }
            }
            return request.isFinished();
        }

        private boolean hasArrived() {
            if (request.getReadListener() != null) {
                return request.isReady();
            }
            // With no listener, Tomcat would block on a chunk header that has arrived only in part.
            if (request.getContentLengthLong() < 0) {
                return false;
            }
            request.action(ActionCode.AVAILABLE, true);
            return request.getAvailable() > 0;
        }

        @Override
        public void setByteBuffer(ByteBuffer buffer) {
            received = buffer;
        }

        @Override
        public ByteBuffer getByteBuffer() {
            return received;
        }

        @Override
        public void expand(int size) {
            // Tomcat hands over a buffer of its own for each read.
        }
    }
}
