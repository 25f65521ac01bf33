package dev.waybill.outbox;

import dev.waybill.config.Schedules;
import dev.waybill.message.OrderingKey;
import dev.waybill.redis.Index;
import dev.waybill.redis.Script;
import dev.waybill.redis.Store;
import org.springframework.scheduling.annotation.Scheduled;

/** The list that finds messages by the caller's own keys: the correlation id, and the ordering key. */
public final class Correlations {

    private static final Script SWEEP = Script.named("outbox/sweep");
    private static final int GROUP = 500;

    private final Store store;

    Correlations(Store store) {
        this.store = store;
    }

    public static String term(String correlationId) {
        return Index.term("correlationId", correlationId);
    }

    /** The records that have had this correlation id. One whose id was used again since may be among them. */
    public Index of(String correlationId) {
        return new Index(store, "correlations", term(correlationId), "record");
    }

    /** The finished or unfinished messages with this ordering key, on any exchange, in their order. */
    public Index ofOrderingKey(String orderingKey, boolean finished) {
        StringBuilder term = new StringBuilder(OrderingKey.term(orderingKey));
        return new Index(store, "correlations", (finished ? term.reverse() : term).toString(), "record");
    }

    @Scheduled(fixedDelay = 1000, scheduler = Schedules.NAME)
    void forgetExpired() {
        for (int round = 0; round < 100; round++) {
            if (store.askAll(SWEEP, GROUP, term("").length()).stream()
                    .allMatch(looked -> looked.get(0).number() < GROUP)) {
                return;
            }
        }
    }
}
