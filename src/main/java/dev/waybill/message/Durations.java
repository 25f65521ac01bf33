package dev.waybill.message;

import java.time.Duration;

/** Writes durations as people do in settings. */
public final class Durations {

    private Durations() {}

    /** In the largest unit that is exact: 90s, 5m, 24h. Retry queues are named by this, so it never changes. */
    public static String format(Duration duration) {
        long millis = duration.toMillis();
        if (millis == 0 || millis % 1000 != 0) {
            return millis + "ms";
        }
        if (millis % 60_000 != 0) {
            return millis / 1000 + "s";
        }
        return millis % 3_600_000 != 0 ? millis / 60_000 + "m" : millis / 3_600_000 + "h";
    }
}
