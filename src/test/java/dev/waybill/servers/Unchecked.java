package dev.waybill.servers;

import java.util.concurrent.Callable;

/** Keeps checked exceptions out of the APIs that tests use. */
public final class Unchecked {

    private Unchecked() {}

    public static <T> T call(Callable<T> action) {
        try {
            return action.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
