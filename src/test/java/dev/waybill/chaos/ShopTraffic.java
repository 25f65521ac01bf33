package dev.waybill.chaos;

import dev.waybill.rig.Api;
import dev.waybill.servers.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;

/** Places orders: most commit at once, some roll back, some do either late, and some are another program's, by SQL. */
final class ShopTraffic {

    private static final int CALLERS = 16;
    private static final int PAUSE_MILLIS = 150;

    /** How many of each kind were answered. */
    final Map<String, Long> answered = new ConcurrentSkipListMap<>();

    /** The orders whose commit was answered. */
    final Set<Long> promised = ConcurrentHashMap.newKeySet();

    private final ShopSite site;
    private final AtomicLong numbers = new AtomicLong();
    private final List<Thread> callers;
    private volatile boolean stopped;

    ShopTraffic(ShopSite site, long seed) {
        this.site = site;
        this.callers = new Random(seed)
                .longs(CALLERS)
                .mapToObj(own -> new Thread(() -> call(new Random(own))))
                .toList();
        callers.forEach(Thread::start);
    }

    void stop() {
        stopped = true;
        callers.forEach(caller -> Unchecked.call(() -> {
            caller.join();
            return true;
        }));
    }

    private void call(Random random) {
        while (!stopped) {
            long order = numbers.incrementAndGet();
            boolean commits = random.nextInt(5) > 0;
            boolean bySql = random.nextInt(20) == 0 && site.hasTables;
            long millisOpen = random.nextInt(30) == 0 ? 500 + random.nextInt(2000) : 0;
            Api instance = site.instances.get(random.nextInt(site.instances.size()));
            try {
                if (bySql) {
                    insert(order, millisOpen, commits);
                }
                if (bySql
                        || instance.post("/orders/%s/%s/%s".formatted(order, millisOpen, commits))
                                        .status()
                                == 200) {
                    answered.merge(
                            (millisOpen > 0 ? "late " : "")
                                    + (commits ? "commits" : "rollbacks")
                                    + (bySql ? " by SQL" : ""),
                            1L,
                            Long::sum);
                    if (commits) {
                        promised.add(order);
                    }
                }
            } catch (IllegalStateException | SQLException struck) {
                // It may have committed or not. The table of orders says which.
            }
            Clock.pause(random.nextInt(2 * PAUSE_MILLIS));
        }
    }

    private void insert(long order, long millisOpen, boolean commits) throws SQLException {
        try (Connection connection = site.database.getConnection();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute("insert into orders values (" + order + ")");
            statement.execute("insert into waybill_outbox (message) values ('" + site.rowFor(order) + "')");
            Clock.pause(millisOpen);
            if (commits) {
                connection.commit();
            } else {
                connection.rollback();
            }
        }
    }
}
