package dev.waybill.rig;

import dev.waybill.servers.Unchecked;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Many callers at once. */
public final class Crowd {
    private Crowd() {}

    /** Makes the calls, numbered from 0, on this many threads, and returns their results in order. */
    public static <T> List<T> of(int threads, int calls, IntFunction<T> call) {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<Future<T>> results = IntStream.range(0, calls)
                    .mapToObj(number -> pool.submit(() -> call.apply(number)))
                    .toList();
            return results.stream().map(result -> Unchecked.call(result::get)).toList();
        } finally {
            pool.shutdownNow();
        }
    }
}
