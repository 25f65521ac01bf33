package dev.waybill.http.arrival;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Keeps Spring's own readers of a body from waiting for it on a thread: they get it as {@link ArrivingBody} gives it. A
 * GET or a HEAD gets none, or the actuator would wait for one even at probes that need no token.
 */
@Component
final class ArrivedBodyFilter extends OncePerRequestFilter {

    @Override
    protected boolean shouldNotFilterAsyncDispatch() {
        return false;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        chain.doFilter(
                new HttpServletRequestWrapper(request) {
                    @Override
                    public ServletInputStream getInputStream() {
                        boolean none = getMethod().equals("GET") || getMethod().equals("HEAD");
                        return new WholeBody(none ? InputStream.nullInputStream() : ArrivingBody.of(request));
                    }
                },
                response);
    }

    private static final class WholeBody extends ServletInputStream {
        private final InputStream bytes;
        private boolean finished;

        WholeBody(InputStream bytes) {
            this.bytes = bytes;
        }

        @Override
        public int read() throws IOException {
            return noting(bytes.read());
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            return noting(bytes.read(target, offset, length));
        }

        @Override
        public boolean isFinished() {
            return finished;
        }

        @Override
        public boolean isReady() {
            return true;
        }

        @Override
        public void setReadListener(ReadListener listener) {
            throw new UnsupportedOperationException("the body has arrived already");
        }

        private int noting(int read) {
            finished = read < 0;
            return read;
        }
    }
}
